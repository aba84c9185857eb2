import pytest

NEEDS = {"rules": ["english_pipeline"], "best": ["parser_model", "wordnet_files"]}


@pytest.fixture(params=NEEDS)
def preset(request):
    """Each preset with a linker of its own, where that linker can run."""
    for fixture in NEEDS[request.param]:
        request.getfixturevalue(fixture)
    return request.param

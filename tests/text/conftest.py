import pytest

from relsvm.errors import MissingResourceError
from relsvm.text.resources import PARSER_MODEL, WORDNET, WORDNET_COUNTS, find_resource


def find_or_skip(resource):
    try:
        return find_resource(resource, None)
    except MissingResourceError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def wordnet_files():
    return find_or_skip(WORDNET), find_or_skip(WORDNET_COUNTS)


@pytest.fixture(scope="session")
def parser_model():
    pytest.importorskip("bllipparser", reason="the extra relsvm[text] is not installed")
    return find_or_skip(PARSER_MODEL)


@pytest.fixture(autouse=True)
def private_parse_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RELSVM_CACHE", str(tmp_path / "cache"))

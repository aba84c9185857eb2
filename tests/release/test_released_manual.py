"""The examples in the last release's manual."""

import pytest
from released import FIXTURES

import pages

PAGES = sorted(FIXTURES.glob("v3/examples/*.md"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_they_run_unchanged(page, request, tmp_path, monkeypatch):
    for fixture in pages.NEEDS.get(page.name, ()):
        request.getfixturevalue(fixture)
    pages.lay_out_a_readers_files(tmp_path, monkeypatch)
    assert list(pages.run_blocks(page))

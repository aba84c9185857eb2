"""Runs the fenced sh and python blocks of each page, in order, in a folder of their own."""

import re
from pathlib import Path

import pytest

import pages

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
WITH_EXAMPLES = [page for page in PAGES if pages.BLOCK.search(page.read_text("utf-8"))]
DECIMAL = re.compile(r"\d+\.\d+")


def assert_shows(printed, shown):
    """Figures may differ by one in their last digit between platforms, and so may a bar."""
    printed, shown = (re.sub(r" *[-+]+$", "", text, flags=re.M) for text in (printed, shown))
    assert DECIMAL.sub("#", printed) == DECIMAL.sub("#", shown)
    for ours, theirs in zip(DECIMAL.findall(printed), DECIMAL.findall(shown), strict=True):
        last_digit = 10 ** -len(theirs.partition(".")[2])
        assert float(ours) == pytest.approx(float(theirs), abs=1.01 * last_digit), printed


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_a_page_works_as_written(page, request, tmp_path, monkeypatch):
    for fixture in pages.NEEDS.get(page.name, ()):
        request.getfixturevalue(fixture)
    pages.lay_out_a_readers_files(tmp_path, monkeypatch)
    for printed, shown in pages.run_blocks(page):
        if shown:
            assert_shows(printed, shown)


def test_a_wrong_figure_would_be_noticed():
    assert_shows("accuracy  0.8201\n", "accuracy  0.8200\n")
    with pytest.raises(AssertionError):
        assert_shows("accuracy  0.8000\n", "accuracy  0.8200\n")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.M | re.S)
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]

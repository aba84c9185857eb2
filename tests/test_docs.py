"""Runs the fenced sh and python blocks of each page, in order, in a folder of their own."""

import re
from pathlib import Path

import pytest

import pages

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
WITH_EXAMPLES = [page for page in PAGES if pages.BLOCK.search(page.read_text("utf-8"))]
DECIMAL = re.compile(r"\d+\.\d+")
SHOWN_DECIMAL = re.compile(r"\d+\.\d+…?")


def name_of(page):
    return page.relative_to(ROOT).as_posix().removeprefix("docs/")


def assert_shows(printed, shown, tolerance=0.0):
    """Figures may differ by one in their last digit between platforms, and so may a bar.

    A line that is only "…" stands for any lines, and a figure that ends with it for more digits.
    """
    printed, shown = (re.sub(r" *[-+]+$", "", text, flags=re.M) for text in (printed, shown))
    pattern = "".join(
        r"(?:.*\n)*?"
        if line.strip() == "…"
        else r"(\d+\.\d+)".join(map(re.escape, SHOWN_DECIMAL.split(line)))
        for line in shown.splitlines(keepends=True)
    )
    found = re.fullmatch(pattern, printed)
    assert found, printed
    for ours, theirs in zip(found.groups(), DECIMAL.findall(shown), strict=True):
        last_digit = 10 ** -len(theirs.partition(".")[2])
        allowed = max(1.01 * last_digit, tolerance)
        assert float(ours) == pytest.approx(float(theirs), abs=allowed), printed


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=name_of)
def test_a_page_works_as_written(page, request, tmp_path, monkeypatch):
    needs = pages.NEEDS.get(page.name, ())
    for fixture in needs:
        request.getfixturevalue(fixture)
    pages.lay_out_a_readers_files(tmp_path, monkeypatch)
    # The encoder's vectors are rounded to bytes, some of which depend on onnxruntime's version.
    tolerance = 0.005 if "english_pipeline" in needs else 0.0
    for printed, shown in pages.run_blocks(page):
        if shown:
            assert_shows(printed, shown, tolerance)


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/guides/*.md")), ids=name_of)
def test_a_guide_shows_nothing_that_is_not_run(page):
    rest = re.sub(r"^```xml.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)
    assert not re.search(r"^(?:```|    )", pages.BLOCK.sub("", rest), re.M)


def test_a_wrong_figure_would_be_noticed():
    assert_shows("accuracy  0.8201\n", "accuracy  0.8200\n")
    assert_shows("a\nb\nscore 0.1234\n", "a\n…\nscore 0.12…\n")
    for printed in ("accuracy  0.8000\n", "recall  0.8200\n", "accuracy  0.8200\nmore\n"):
        with pytest.raises(AssertionError):
            assert_shows(printed, "accuracy  0.8200\n")


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.M | re.S)
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]

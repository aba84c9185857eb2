"""An explanation as HTML. Everything from the data passes through ``as_text``."""

from collections.abc import Mapping

from relsvm.data.drawing import Tag, as_text, draw_trees, tags_for
from relsvm.data.examples import Example, Pair
from relsvm.data.trees import Tree
from relsvm.explain.excerpts import Excerpt
from relsvm.explain.parts import Findings, Support, named_texts, named_trees

_STYLE = """
.relsvm { font: 15px/1.5 system-ui, sans-serif; color: #1c1c1c; background: white;
  max-width: 1100px; margin: auto; padding: 8px 16px; }
.relsvm h1 { font-size: 24px; }
.relsvm h2 { font-size: 18px; margin-top: 28px; }
.relsvm p { margin: 4px 0; }
.relsvm table { border-collapse: collapse; margin: 8px 0; }
.relsvm td, .relsvm th { padding: 2px 14px 2px 0; text-align: left; vertical-align: top; }
.relsvm th, .relsvm .note { color: #666; font-weight: normal; }
.relsvm .number { text-align: right; font-variant-numeric: tabular-nums; }
.relsvm .bar { width: min(320px, 40vw); height: 14px; margin-top: 4px; }
.relsvm .bar div { height: 100%; }
.relsvm .trees { overflow-x: auto; border: 1px solid #ddd; border-radius: 6px; margin: 8px 0; }
.relsvm .trees svg { display: block; }
.relsvm .link { display: inline-block; border-radius: 5px; padding: 0 8px; margin: 2px 6px 2px 0; }
.relsvm mark { background: #ffe9a8; border-radius: 3px; }
.relsvm sup { color: #2b6cb0; }
.relsvm u { text-decoration-color: #2b6cb0; }
.relsvm .count { display: inline-block; min-width: 6.5em; color: #666; }
.relsvm .sentences th { width: 5.5em; }
.relsvm .sentences td, .relsvm summary, .relsvm p { overflow-wrap: anywhere; }
.relsvm .rule { display: flex; align-items: center; gap: 16px; font-size: 24px;
  overflow-x: auto; }
.relsvm details { border-top: 1px solid #ddd; padding: 10px 0; }
.relsvm summary { cursor: pointer; }
"""
_FOR, _AGAINST = "#2b6cb0", "#c05621"


def page_of(title: str, body: str, head: str = "") -> str:
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{as_text(title)}</title>{head}</head><body>{body}</body></html>\n"
    )


def styled(content: str) -> str:
    return f'<style>{_STYLE}</style><div class="relsvm">{content}</div>'


def render_body(findings: Findings) -> str:
    example = findings.example
    trees = named_trees(example, findings.representations)
    tags = tags_for(example.placeholders if isinstance(example, Pair) else ())
    sections = [
        f"<h1>{as_text(findings.headline)}</h1>{_sentences(example, findings)}",
        _evidence(findings),
        _trees(trees, tags),
        f"<h2>Parts of the score</h2>{_parts(findings)}",
    ]
    if findings.shares:
        sections.append(f"<h2>Why</h2>{_reasons(findings)}")
    if findings.supports:
        sections.append(
            "<h2>The training examples that weigh most</h2>"
            '<p class="note">A node has the colour of the node above that it corresponds to.</p>'
        )
    for rank, support in enumerate(findings.supports):
        sections.append(_support(support, findings, tags, rank == 0))
    if findings.note:
        sections.append(f'<p class="note">{as_text(findings.note)}</p>')
    return styled("".join(sections))


def _sentences(example: Example, findings: Findings) -> str:
    return excerpts_html(named_texts(example, findings.representations))


def _evidence(findings: Findings) -> str:
    read = {f"{start}-{end}": Excerpt(own) for (start, end), own in findings.evidence.items()}
    return f"<h2>Read from the passage</h2>{excerpts_html(read)}" if read else ""


def excerpts_html(texts: Mapping[str, Excerpt]) -> str:
    rows = (f"<tr><th>{as_text(n)}</th><td>{own.to_html()}</td></tr>" for n, own in texts.items())
    return f'<table class="sentences">{"".join(rows)}</table>'


def _trees(trees: Mapping[str, Tree], tags: Mapping[str, Tag]) -> str:
    return f'<div class="trees">{draw_trees(trees, tags)}</div>' if trees else ""


def _parts(findings: Findings) -> str:
    parts = [*findings.parts, ("score", findings.score)]
    return _bars([(f"<td>{as_text(name)}</td>", value) for name, value in parts])


def _reasons(findings: Findings) -> str:
    cells = '<td>{} <code class="note">{}</code></td>'
    return _bars(
        [
            (
                cells.format(as_text(r.phrase), as_text(r.name) * (r.name not in r.phrase)),
                r.contribution,
            )
            for r in findings.heaviest_reasons
        ]
    )


def _bars(parts: list[tuple[str, float]]) -> str:
    """A table of each part's cells, its value and a bar."""
    largest = max(abs(value) for _, value in parts) or 1
    rows = []
    for cells, value in parts:
        width = 50 * abs(value) / largest
        start, fill = (50, _FOR) if value > 0 else (50 - width, _AGAINST)
        rows.append(
            f'<tr>{cells}<td class="number">{value:+.4f}</td><td><div class="bar">'
            f'<div style="margin-left:{start:.1f}%;width:{width:.1f}%;background:{fill}"></div>'
            "</div></td></tr>"
        )
    return f"<table>{''.join(rows)}</table>"


def _support(
    support: Support, findings: Findings, example_tags: Mapping[str, Tag], is_open: bool
) -> str:
    tags = {
        link.support_placeholder: Tag(link.name, example_tags[link.placeholder].colour)
        for link in support.links
        if link.placeholder in example_tags
    }
    links = "".join(
        f'<span class="link" style="background:{tags[link.support_placeholder].colour}">'
        f"<b>{link.name}</b> {as_text(link)}</span>"
        for link in support.links
        if link.support_placeholder in tags
    )
    fragments = "".join(
        f'<tr><td class="number">{fragment.weight:.4f}</td>'
        f'<td class="note">{as_text(fragment.tree)}</td>'
        f"<td><code>{as_text(fragment)}</code></td></tr>"
        for fragment in support.fragments
    )
    trees = named_trees(support.example, findings.representations)
    heading = '<tr><th class="number">weight</th><th>in</th><th>shared fragment</th></tr>'
    return (
        f"<details{' open' if is_open else ''}><summary><b>{support.contribution:+.4f}</b> from "
        f'{as_text(support.name)} <span class="note">(coefficient {support.coefficient:+.4f} × '
        f"kernel {support.kernel_value:.4f})</span></summary>"
        f"{_sentences(support.example, findings)}"
        f"<p>{links}</p>{f'<table>{heading}{fragments}</table>' if fragments else ''}"
        f"{_trees(trees, tags)}</details>"
    )

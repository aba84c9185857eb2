"""An explanation as plain text."""

from relsvm.data.examples import Example
from relsvm.explain.parts import Findings, named_trees

_BAR_WIDTH = 24


def render_text(findings: Findings) -> str:
    lines = [findings.headline, *_sentences(findings.example), "", "parts of the score"]
    name_width = max(len(name) for name, _ in findings.parts)
    largest = max(abs(value) for _, value in findings.parts) or 1
    for name, value in findings.parts:
        bar = ("+" if value > 0 else "-") * round(_BAR_WIDTH * abs(value) / largest)
        lines.append(f"  {name:<{name_width}}  {value:+9.4f}  {bar}".rstrip())

    for support in findings.supports:
        lines += [
            "",
            f"{support.name} adds {support.contribution:+.4f} "
            f"(coefficient {support.coefficient:+.4f} × kernel {support.kernel_value:.4f})",
            *_sentences(support.example),
            *(f"  {link.name + ':':<11} {link}" for link in support.links),
            *(f"  {f.weight:<11.4f} {f.brackets}  in the {f.tree}" for f in support.fragments),
        ]
    # Words come from data, and must not be able to drive the terminal.
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)


def _sentences(example: Example) -> list[str]:
    return [f"  {name + ':':<11} {' '.join(t.words())}" for name, t in named_trees(example).items()]

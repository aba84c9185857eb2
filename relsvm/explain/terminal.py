"""An explanation as plain text."""

from relsvm._util.terminal import terminal_safe
from relsvm.data.examples import Example
from relsvm.explain.parts import Findings, named_texts

_BAR_WIDTH = 24


def render_text(findings: Findings) -> str:
    lines = [findings.headline, *_sentences(findings.example, findings)]
    if evidence := findings.evidence:
        lines += ["", "read from the passage, at these characters"]
        lines += [f"  {f'{a}-{b}':<11} {' '.join(own.split())}" for (a, b), own in evidence.items()]
    lines += ["", "parts of the score"]
    name_width = max(len(name) for name, _ in findings.parts)
    largest = max(abs(value) for _, value in findings.parts) or 1
    for name, value in findings.parts:
        bar = ("+" if value > 0 else "-") * round(_BAR_WIDTH * abs(value) / largest)
        lines.append(f"  {name:<{name_width}}  {value:+9.4f}  {bar}".rstrip())

    if reasons := findings.heaviest_reasons:
        lines += ["", f"{'adds':>11}  why"]
        lines += [f"  {reason.contribution:+9.4f}  {reason}" for reason in reasons]

    for support in findings.supports:
        lines += [
            "",
            f"{support.name} adds {support.contribution:+.4f} "
            f"(coefficient {support.coefficient:+.4f} × kernel {support.kernel_value:.4f})",
            *_sentences(support.example, findings),
            *(f"  {link.name + ':':<11} {link}" for link in support.links),
            *(f"  {f.weight:<11.4f} {f.brackets}  in the {f.tree}" for f in support.fragments),
        ]
    if findings.note:
        lines += ["", findings.note]
    return "\n".join(map(terminal_safe, lines))


def _sentences(example: Example, findings: Findings) -> list[str]:
    texts = named_texts(example, findings.representations)
    return [f"  {name + ':':<11} {text}" for name, text in texts.items()]

"""An explanation as plain text."""

from relsvm._util.terminal import terminal_safe
from relsvm.data.examples import Example
from relsvm.explain.parts import Findings, named_texts

_BAR_WIDTH = 24


def render_text(findings: Findings) -> str:
    lines = [findings.headline, *_sentences(findings.example, findings), "", "parts of the score"]
    name_width = max(len(name) for name, _ in findings.parts)
    largest = max(abs(value) for _, value in findings.parts) or 1
    for name, value in findings.parts:
        bar = ("+" if value > 0 else "-") * round(_BAR_WIDTH * abs(value) / largest)
        lines.append(f"  {name:<{name_width}}  {value:+9.4f}  {bar}".rstrip())

    if shares := findings.heaviest_shares:
        width = max(len(share.term) for share in shares)
        lines += ["", f"{'adds':>11}  {'value':>9}  {'part':<{width}}  rule or feature"]
        for share in shares:
            shown = "" if share.value is None else f"{share.value:.4g}"
            lines.append(
                f"  {share.contribution:+9.4f}  {shown:>9}  {share.term:<{width}}  {share.name}"
            )

    for support in findings.supports:
        lines += [
            "",
            f"{support.name} adds {support.contribution:+.4f} "
            f"(coefficient {support.coefficient:+.4f} × kernel {support.kernel_value:.4f})",
            *_sentences(support.example, findings),
            *(f"  {link.name + ':':<11} {link}" for link in support.links),
            *(f"  {f.weight:<11.4f} {f.brackets}  in the {f.tree}" for f in support.fragments),
        ]
    return "\n".join(map(terminal_safe, lines))


def _sentences(example: Example, findings: Findings) -> list[str]:
    texts = named_texts(example, findings.representations)
    return [f"  {name + ':':<11} {text}" for name, text in texts.items()]

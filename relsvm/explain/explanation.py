"""An explanation, and the forms in which it can be shown."""

from dataclasses import asdict
from typing import Any

from relsvm._util.atomic import PathLike, replacing
from relsvm.explain.page import page_of, render_body
from relsvm.explain.parts import Findings
from relsvm.explain.terminal import render_text
from relsvm.formats import to_record


class Explanation(Findings):
    """Why an example got its score. It prints as text, and draws itself in Jupyter.

    Attributes
    ----------
    score, bias : float
    components : dict of str to float
        Each term of the kernel's share. With ``bias`` they add up to ``score``.
    shares : list of Share
        What each rule and feature adds, heaviest first. A term's shares add up to its component.
        A term such as K_max has none.
    reasons : list of Reason
        The same with each feature once, and a ``phrase`` for it. They add up to ``score``.
    supports : list of Support
        The support vectors that weigh most, each with its ``label``, ``links`` and ``fragments``.
        A linear model has none.
    evidence : dict
        Of a passage, the sentences that were read, by their (start, end) in it.
    note : str
        What else a reader should know, such as why no training sentence is shown.
    label, predicted
        The class that a score above 0 speaks for, and the class that was predicted.
    """

    def __str__(self) -> str:
        return render_text(self)

    def to_html(self) -> str:
        """One page that needs no other file and runs no script."""
        return page_of(self.headline, render_body(self))

    def save_html(self, path: PathLike) -> None:
        """Write the page of ``to_html``."""
        with replacing(path) as temporary:
            temporary.write_text(self.to_html(), encoding="utf-8")

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON."""
        supports = [
            {**asdict(s), "example": to_record(s.example), "contribution": s.contribution}
            for s in self.supports
        ]
        found = {
            n: v for n, v in vars(self).items() if n not in ("shares_shown", "representations")
        }
        found |= {name: list(map(asdict, found[name])) for name in ("shares", "reasons")}
        if self.evidence:
            found["evidence"] = list(map(list, self.evidence))
        return {**found, "example": to_record(self.example), "supports": supports}

    def _repr_html_(self) -> str:
        return render_body(self)

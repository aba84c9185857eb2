"""From each term's shares to one list of reasons, in words."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from relsvm.data.examples import Example
from relsvm.explain.parts import Reason, Share
from relsvm.explain.phrases import feature_phrase, term_phrase
from relsvm.explain.readings import Sighted
from relsvm.explain.shares import BASELINE
from relsvm.kernels import Kernel

_QUOTED = re.compile("“(.*?)”")


def reasons_of(
    kernel: Kernel,
    support: Sequence[Example],
    example: Example,
    shares: list[Share],
    components: Mapping[str, float],
    bias: float,
    words_of_all: Collection[str],
) -> list[Reason]:
    """Heaviest first, and the bias last. They add up to the score."""
    terms, means = kernel.terms(), _means(kernel, support, example)
    sighted = {name: Sighted(example, term) for name, term in terms.items()}
    groups = {name: _groups(term, example) for name, term in terms.items()}
    parts: dict[str, list[Share]] = defaultdict(list)
    for share in shares:
        parts[share.name].append(share)
    bias += sum(share.contribution for share in parts.pop(BASELINE, ()))
    reasons = []
    for name, own in parts.items():
        term, value = own[0].term, own[0].value
        if name in groups[term]:
            phrase = sighted[term].reading(name, groups[term][name]) or f"the rule {name}"
        elif name in example.features:
            phrase = feature_phrase(name, example.features[name], means.get(name, 0))
        else:
            phrase = name
        total, quoted = sum(share.contribution for share in own), _QUOTED.findall(phrase)
        if quoted and all(word.lower() in words_of_all for word in quoted):
            bias += total
        else:
            reasons.append(Reason(name, phrase, value, total))
    for term in components.keys() - {share.term for share in shares}:
        reasons.append(Reason(term, term_phrase(term), None, components[term]))
    reasons.sort(key=lambda reason: (-abs(reason.contribution), reason.name))
    return [*reasons, Reason("bias", "what any example starts from", None, bias)]


def _groups(term: Kernel, example: Example) -> dict[str, str]:
    """The group of each of the example's rules."""
    listing = term.feature_listing()
    return listing.grouped(example) if listing and listing.groups else {}


def _means(kernel: Kernel, support: Sequence[Example], example: Example) -> dict[str, float]:
    """Those of the training data, where a term has learnt them; else of the support vectors."""
    for params in (basic.get_params() for basic in kernel.basics() if basic.is_built_in):
        if params.get("means"):
            return dict(zip(params["names"], params["means"], strict=True))
    known = [e.features for e in support if e.features.keys() >= example.features.keys()]
    return {
        name: float(np.mean([own[name] for own in known])) for name in example.features if known
    }

"""``relsvm inspect``: how a file is read, before any sentence is parsed."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from relsvm._util.checks import check_count
from relsvm._util.terminal import terminal_safe
from relsvm.cli import accounts, inputs, output, reading
from relsvm.data.documents import Document
from relsvm.data.examples import AnyExample, Example, Pair, Sentence, SentencePair
from relsvm.data.spans import are_candidates, is_candidate
from relsvm.data.wording import sentences_of
from relsvm.formats.options import positive_for
from relsvm.formats.spellings import listed
from relsvm.formats.tables.mapping import BY_NAME
from relsvm.svm.prepare import choose

_KINDS = {SentencePair: "pairs of sentences", Sentence: "sentences", Pair: "pairs of trees"}
_MOST_CLASSES_SHOWN, _LONGEST_SHOWN = 20, 200
_MOST_PAIRS_SHOWN, _UNTYPED = 4, "(no type)"


def inspect(args: Namespace) -> None:
    check_count("--examples", args.examples, at_least=0)
    X, y = reading.read(args, args.data, regression=args.regression)
    labels = [None] * len(X) if y is None else y.tolist()
    sizes = Counter(example.group for example in X if example.group is not None).values()
    positive = positive_for(reading.classes_of(args, y), X.reading, candidates=are_candidates(X))
    choice = choose(X, inputs.task_of(args), "auto")
    found = {
        **X.account,
        "examples": dict(Counter(map(_kind, X))),
        **_labels(labels, are_scores=args.regression),
        "positive": positive and positive.label,
        "groups": {"count": len(sizes), "least": min(sizes), "most": max(sizes)} if sizes else None,
        "preset": choice.preset,
        **(_corpus(X.documents) if X.documents else {}),
        "first": [_shown(*own) for own in zip(X[: args.examples], labels, strict=False)],
    }
    if args.json:
        output.print_json(found)
        return
    told = {"positive": positive and accounts.described(positive)}
    _print(_lines(found | told | {"preset": f"{choice.preset}: {choice.reason}"}))
    for example in found["first"]:
        print()
        _print((name, _short(str(cell))) for name, cell in example.items())


def _kind(example: AnyExample) -> str:
    if is_candidate(example):
        return "candidates for a relation"
    return _KINDS.get(type(example), "of trees" if getattr(example, "trees", ()) else "of vectors")


def _corpus(documents: Sequence[Document]) -> dict[str, Any]:
    links = [link for document in documents for link in document.relations]
    kinds = Counter((link.label, link.head.type, link.tail.type) for link in links)
    types = Counter(own.type or _UNTYPED for document in documents for own in document.mentions)
    return {
        "documents": len(documents),
        "mentions": dict(types.most_common()),
        "relations": dict(Counter(link.label for link in links).most_common()),
        "relations_by_types": [
            {"label": label, "head": head, "tail": tail, "count": count}
            for (label, head, tail), count in kinds.most_common()
        ],
    }


def _corpus_lines(found: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    yield "documents", f"{found['documents']:,}"
    yield "mentions", f"{sum(found['mentions'].values()):,}: {_counted(found['mentions'])}"
    yield "relations", f"{sum(found['relations'].values()):,}"
    for label, count in found["relations"].items():
        ends = {
            f"{own['head'] or _UNTYPED} → {own['tail'] or _UNTYPED}": own["count"]
            for own in found["relations_by_types"]
            if own["label"] == label
        }
        shown = dict(islice(ends.items(), _MOST_PAIRS_SHOWN))
        more = (
            f" and {len(ends) - len(shown):,} more pairs of types" if len(ends) > len(shown) else ""
        )
        yield "", f"{count:,} {label}: {_counted(shown)}{more}"


def _labels(labels: list[Any], *, are_scores: bool) -> dict[str, Any]:
    counts = Counter(label for label in labels if label is not None)
    if are_scores and counts:
        return {"scores": {"least": min(counts), "most": max(counts)}}
    return {"classes": [{"class": own, "examples": n} for own, n in counts.most_common()]}


def _shown(example: AnyExample, label: Any) -> dict[str, Any]:
    shown = {"id": example.id, "group": example.group, "label": label, **sentences_of(example)}
    if isinstance(example, Example):
        shown |= {"trees": len(example.trees), "vectors": len(example.vectors)}
    shown["features"] = len(example.features or ())
    return {name: cell for name, cell in shown.items() if cell or (name == "label" and cell == 0)}


def _lines(found: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    yield "format", found["format"]
    if "documents" in found:
        yield from _corpus_lines(found)
    yield "examples", _counted(found["examples"])
    for role, names in found["columns"].items():
        if isinstance(names, str):
            reason = found["reasons"][role]
            yield f"{role} column", listed([names]) + ("" if reason == BY_NAME else f", {reason}")
        else:
            yield f"{role.removesuffix('s')} columns", listed(names)
    if scores := found.get("scores"):
        yield "scores", f"from {scores['least']:g} to {scores['most']:g}"
    else:
        yield "classes", _classes(found["classes"])
    if found["positive"]:
        yield "positive class", found["positive"]
    sizes = "{count:,}; the least has {least:,}, the largest {most:,}"
    yield "groups", sizes.format(**found["groups"]) if found["groups"] else "none"
    yield "skipped", _counted(found["skipped"]) or "nothing"
    yield "preset", found["preset"]


def _classes(classes: list[dict[str, Any]]) -> str:
    shown = ", ".join(f"{c['class']} ({c['examples']:,})" for c in classes[:_MOST_CLASSES_SHOWN])
    if (more := len(classes) - _MOST_CLASSES_SHOWN) > 0:
        return f"{shown} and {more:,} more; if they are scores, give --regression"
    return shown or "none: the file has no labels, or --label-column has to name them"


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}…"


def _counted(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {what}" for what, count in counts.items())


def _print(lines: Iterable[tuple[str, str]]) -> None:
    for name, text in lines:
        print(f"{name:<19}{terminal_safe(text)}")

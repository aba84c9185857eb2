"""From texts to trees: split, parse each distinct sentence once, and join under one root."""

import re
import warnings
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from typing import Any

from relsvm._util.atomic import PathLike
from relsvm._util.progress import progress
from relsvm.data.trees import Node, Tree
from relsvm.errors import DataWarning, InputError
from relsvm.text.constituency.charniak import Parse, parse_in_workers, parser_identity
from relsvm.text.constituency.resources import PARSER_MODEL, find_resource
from relsvm.text.constituency.sentences import split_sentences
from relsvm.text.disk_cache import DiskCache

Parser = Callable[[str], Any]

ROOT = "ROOT"
_ROOT_LABELS = {ROOT, "S1", "TOP", ""}
_TOKEN = re.compile(r"\w+(?:[-.,']\w+)*|\S")


def parse_texts(
    texts: Mapping[str, str],
    parser: Parser | None,
    resources: PathLike | None,
    n_workers: int,
    as_treebank: bool = False,
) -> dict[str, Tree]:
    """The tree of each text. ``texts`` maps a text to the name of its place, for warnings."""
    split = {text: split_sentences(text) for text in texts}
    places: dict[str, str] = {}
    for text, sentences in split.items():
        for sentence in sentences:
            places.setdefault(sentence, texts[text])

    distinct = list(places)
    parses = (
        _call(parser, distinct)
        if parser
        else _charniak(distinct, resources, n_workers, as_treebank)
    )
    trees: dict[str, Tree] = {}
    with closing(parses), progress("parsing", len(distinct), "sentences") as advance:
        for parse in parses:
            trees[parse.sentence] = _tree_or_flat(parse, places[parse.sentence])
            advance(1)
    return {text: _join([trees[s] for s in sentences]) for text, sentences in split.items()}


def _charniak(
    sentences: Sequence[str], resources: PathLike | None, n_workers: int, as_treebank: bool
) -> Generator[Parse, None, None]:
    if not sentences:
        return
    model = find_resource(PARSER_MODEL, resources)
    cache = DiskCache[str]("parses", parser_identity(model, as_treebank))
    known = cache.get(sentences)
    for sentence, outcome in known.items():
        yield Parse(sentence, outcome) if outcome[0] == "(" else Parse(sentence, failure=outcome)
    if new := [sentence for sentence in sentences if sentence not in known]:
        with closing(parse_in_workers(new, model, n_workers, as_treebank)) as parses:
            for parse in parses:
                # A failure is kept too: it takes the parser longer than any tree.
                if not parse.crashed:
                    cache.put({parse.sentence: parse.tree or str(parse.failure)})
                yield parse


def _call(parser: Parser, sentences: Sequence[str]) -> Generator[Parse, None, None]:
    for sentence in sentences:
        try:
            parse = Parse(sentence, Tree(parser(sentence), literal_labels=True).brackets)
        except Exception as error:
            parse = Parse(sentence, failure=f"{type(error).__name__}: {error}")
        yield parse


def _tree_or_flat(parse: Parse, place: str) -> Tree:
    failure = parse.failure or "the parser gave an empty tree"
    if parse.tree:
        try:
            return Tree(parse.tree)
        except InputError as error:
            failure = str(error)
    start = parse.sentence if len(parse.sentence) <= 40 else f"{parse.sentence[:40]}…"
    warnings.warn(
        f"{place}: cannot parse {start!r} ({' '.join(failure.split())}); "
        "its words are kept in a flat tree",
        DataWarning,
        stacklevel=2,
    )
    words = _TOKEN.findall(parse.sentence)
    return Tree(Node("X", [Node(_guess_tag(word), [Node(word)]) for word in words]))


def _guess_tag(word: str) -> str:
    if word[0].isdigit():
        return "CD"
    if word[0].isalpha():
        return "NNP" if word[0].isupper() else "NN"
    return "SYM"


def _join(trees: Sequence[Tree]) -> Tree:
    children: list[Node] = []
    for tree in trees:
        if top := tree.to_node():
            children += top.children if top.label in _ROOT_LABELS else [top]
    return Tree(Node(ROOT, children) if children else "")

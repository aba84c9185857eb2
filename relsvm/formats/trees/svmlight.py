"""SVM-light-TK's data format: ``label |BT| tree |BT| tree |ET| 1:0.5 |BV| 3:1 |EV|``."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote, unquote

from relsvm.data.examples import Example
from relsvm.data.labels import as_number
from relsvm.data.trees import Node, Tree
from relsvm.data.vectors import SparseVector
from relsvm.errors import InputError, TreeSyntaxError
from relsvm.formats.limits import check_slots
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import Origin, Row, quoted, reworded
from relsvm.formats.source import Source

MAX_FEATURE_NUMBER = 2**31 - 1
# Feature 0 gets an index of its own. Shifting the others would make them disagree with those of a
# test file that happens to lack it.
FEATURE_ZERO = 2**61 - 1
CANNOT_HOLD = "SVM-light-TK's format cannot hold"
MARKED_LINE = re.compile(r"[^|]*\|(?:B(?:[TVSG]|DV|SQ)(?::[^|\s]*)?|E[TV]|<)\|")
# Lines of an empty vector hold a label alone.
_VECTOR_LINES = re.compile(r"\s*(?:[-+.0-9eE]+\s+){1,1000}(?:qid|[0-9]+):")
_NAME = re.compile(r"(?<!\S)(q?id):(\S+)")
_MARKER = re.compile(r"\|[BE][TV]\|")
# An escape, a possible marker, or a word that has siblings.
_NOT_AS_IT_STANDS = re.compile(r"[\\|\0]|\) [^(]| [^ ()]+ ")
_UNSPELLABLE_WORD = re.compile(r"[()\t\n\v\f\r\0]|^ | $")
_UNSPELLABLE_LABEL = re.compile(r"[() \t\n\v\f\r\0]")


def recognises(source: Source, options: ReadingOptions) -> bool:
    if source.sample.lstrip().startswith("SVM-light Version"):
        raise InputError(f"{source.name} is an SVM-light model, where data is expected")
    return source.shows(MARKED_LINE) or bool(_VECTOR_LINES.match(source.sample))


def rows(source: Source, options: ReadingOptions) -> Iterator[Row]:
    return svmlight_rows(source, source.lines(), options.literal_labels, options.zero_based)


def svmlight_rows(
    source: Origin,
    lines: Iterable[tuple[int, str]],
    literal_labels: bool = False,
    zero_based: bool = False,
) -> Iterator[tuple[int, Example, str]]:
    """The examples on these lines of a data or model file. Each label spells a number."""
    numbers: set[str] = set()
    for number, line in lines:
        head, opened, _ = line.partition("|BT|")
        if "#" in head and _is_comment(head):
            head, opened = line, ""
        fields = head.split(None, 1)
        if not (fields or opened) or (fields and fields[0][0] == "#"):
            continue
        try:
            label = fields[0] if fields else ""
            if label not in numbers:
                if as_number(label) is None:
                    raise InputError(f"a line starts with a number, its label, not {quoted(label)}")
                numbers.add(label)
            rest = fields[1] if len(fields) > 1 else ""
            if opened:
                trees, tail = _forest(line, len(head), literal_labels)
                is_bare = not rest and tail.isspace()
                example = Example(trees) if is_bare else _example(trees, rest, tail, zero_based)
                if rest and _NAME.sub("", rest).strip():
                    source.note(
                        number, "text between the label and |BT| is ignored, as in SVM-light-TK"
                    )
            else:
                example = _example((), "", rest, zero_based)
        except InputError as error:
            source.bad_row(number, error)
            continue
        yield number, example, label


def tree_at(line: str, start: int, end: int, literal_labels: bool) -> Tree:
    """The tree in ``line[start:end]``; an error counts its column from the start of the line."""
    try:
        tree = Tree.from_svmlight(line[start:end])
    except TreeSyntaxError as error:
        raise reworded(error, f"column {start + error.column}: {error.cause}") from None
    return Tree(tree, literal_labels=True) if literal_labels else tree


def sparse_entry(entry: str) -> tuple[str, float]:
    """Read ``name:value``."""
    name, _, spelled = entry.rpartition(":")
    value = as_number(spelled)
    if not name or value is None:
        raise InputError(f"{quoted(entry)} is not a feature and a finite value, as in 3:0.5")
    return name, value


def _vector(text: str, zero_based: bool) -> SparseVector:
    entries: dict[int, float] = {}
    for name, value in map(sparse_entry, text.split()):
        number = int(name) if name.isascii() and name.isdigit() and len(name) < 20 else -1
        if not 0 <= number <= MAX_FEATURE_NUMBER:
            raise InputError(f"feature numbers go up to {MAX_FEATURE_NUMBER}, not {quoted(name)}")
        index = number
        if not zero_based:
            index = number - 1 if number else FEATURE_ZERO
        if index in entries:
            raise InputError(f"the feature {quoted(name)} is given twice in one vector")
        entries[index] = value
    indices = sorted(entries)
    return SparseVector.from_entries(indices, [entries[index] for index in indices])


def _is_comment(head: str) -> bool:
    """Whether a # before the first |BT| makes the rest of the line a comment."""
    before = head.partition("#")[0].split()
    return not before or ":" in before[-1] or before[-1] == "|EV|"


def _forest(line: str, start: int, literal_labels: bool) -> tuple[tuple[Tree, ...], str]:
    close = line.find("|ET|", start)
    if close < 0:
        raise InputError("|BT| is never closed by |ET|")
    trees = []
    while (end := line.find("|BT|", start + 4, close)) >= 0:
        trees.append(tree_at(line, start + 4, end, literal_labels))
        check_slots(len(trees) + 1)
        start = end
    trees.append(tree_at(line, start + 4, close, literal_labels))
    return tuple(trees), line[close + 4 :]


def _example(trees: tuple[Tree, ...], head: str, tail: str, zero_based: bool) -> Example:
    names = {key: unquote(value) for key, value in _NAME.findall(f"{head} {tail}")}
    body, closed, remark = _NAME.sub("", tail.partition("#")[0]).partition("|EV|")
    if _MARKER.search(remark):
        raise InputError("trees or vectors follow |EV|, which ends the example")
    parts = body.split("|BV|") if closed or body.strip() else []
    check_slots(len(parts))
    vectors = [_vector(part, zero_based) for part in parts]
    return Example(trees, vectors, id=names.get("id"), group=names.get("qid"))


def svmlight_line(label: str, example: Example) -> str:
    """A line that both ``svmlight_rows`` and SVM-light-TK read as this example."""
    names = {"qid": example.group, "id": example.id}
    named = [f"{key}:{quote(name, safe='')}" for key, name in names.items() if name]
    parts = [label]
    if example.trees:
        parts += [*named, *(f"|BT| {_spelled_tree(tree)}" for tree in example.trees), "|ET|"]
    if example.vectors:
        parts += [" |BV| ".join(map(_spelled_vector, example.vectors)), "|EV|"]
    if named and not example.trees:
        parts += ["#", *named]
    return " ".join(parts) + " \n"


def _spelled_vector(vector: SparseVector) -> str:
    if FEATURE_ZERO in vector.indices[-1:]:
        raise InputError(f"{CANNOT_HOLD} the feature number 0")
    if len(vector.indices) and vector.indices[-1] >= MAX_FEATURE_NUMBER:
        raise InputError(f"{CANNOT_HOLD} the vector index {vector.indices[-1]}")
    return " ".join(f"{index + 1}:{value!r}" for index, value in vector.items())


def _spelled_tree(tree: Tree) -> str:
    if not _NOT_AS_IT_STANDS.search(tree.brackets):
        return tree.brackets
    parts = []
    stack: list[Node | None] = [tree.to_node()]
    bare = None
    while stack:
        node = stack.pop()
        if node is None:
            parts.append(")")
            continue
        unspellable = _UNSPELLABLE_WORD if node is bare else _UNSPELLABLE_LABEL
        if unspellable.search(node.label) or _MARKER.search(node.label):
            raise InputError(f"{CANNOT_HOLD} {quoted(node.label)} in a tree")
        if node is bare:
            parts.append(node.label)
        elif node.is_word:
            parts.append(f"({node.label})")
        else:
            parts.append(f"({node.label}{f'[{node.placeholder}]' if node.placeholder else ''} ")
            # A bare word runs to the next ')', so only an only child can be one.
            is_alone = node.label and node.is_preterminal and len(node.children) == 1
            bare = node.children[0] if is_alone else None
            stack += [None, *reversed(node.children)]
    return "".join(parts)

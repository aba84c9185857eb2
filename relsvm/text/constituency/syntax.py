"""A tree seen as words: their tags, chunks and dependencies."""

from __future__ import annotations

from dataclasses import dataclass, field

from relsvm.data.trees import Node, Tree
from relsvm.text.constituency.heads import bare_label, head_child
from relsvm.text.constituency.spelling import word_set

_FUNCTION_TAGS = word_set(
    "CC DT EX IN LS MD PDT POS PRP PRP$ RP SYM TO UH WDT WP WP$ WRB AUX AUXG -LRB- -RRB- -NONE- "
    "ADP CCONJ DET PART PRON PUNCT SCONJ"
)
_CATEGORIES = {"VB": "v", "VE": "v", "JJ": "a", "RB": "r", "ADJ": "a", "ADV": "r"}
_BE = word_set("be am is are was were been being 's 're 'm")
_AUXILIARIES = _BE | word_set("have has had having 've 'd do does did")
_INSIDE_CHUNK = frozenset({"NML", "NX", "QP", "ADJP", "NAC"})
_LONGEST_CLIMB = 6
_CLAUSES = frozenset({"S", "SQ", "SINV"})


@dataclass(slots=True, eq=False)
class Leaf:
    """A word of a tree. ``category`` is WordNet's, and None for function words and punctuation."""

    position: int
    spelling: str
    form: str  # in lower case
    tag: str
    node: Node  # the one above the leaf
    category: str | None
    chunk: int = 0
    governor: Leaf | None = None
    role: str = ""  # "subject", "object", "apposition" or "other"
    dependents: list[Leaf] = field(default_factory=list)

    @property
    def is_name(self) -> bool:
        capitalised = self.position > 0 and self.spelling[:1].isupper()
        return self.category is not None and (capitalised or self.tag.startswith(("NNP", "PROPN")))

    @property
    def is_copula(self) -> bool:
        return self.form in _BE and self.tag != "POS"

    def lineage(self, steps: int) -> list[Leaf]:
        """The word, its governor, and so on up, for at most this many steps."""
        words = [self]
        while len(words) <= steps and (governor := words[-1].governor):
            words.append(governor)
        return words

    def distance(self, other: Leaf) -> int:
        """The number of dependencies between two words, up to a limit."""
        climbs = {word: steps for steps, word in enumerate(self.lineage(_LONGEST_CLIMB))}
        for steps, word in enumerate(other.lineage(_LONGEST_CLIMB)):
            if word in climbs:
                return climbs[word] + steps
        return 2 * _LONGEST_CLIMB


class Syntax:
    """An editable copy of a tree, with its words, and each phrase's head child."""

    def __init__(self, tree: Tree) -> None:
        self.root = tree.to_node()
        self.nodes = list(self.root.walk()) if self.root else []
        self.parents = {child: node for node in self.nodes for child in node.children}
        self.heads = {node: head_child(node) for node in self.nodes if node.children}
        leaves = [node for node in self.nodes if node.is_word and node in self.parents]
        self.words = [_word(i, leaf, self.parents[leaf]) for i, leaf in enumerate(leaves)]
        self.content = [word for word in self.words if word.category]
        if self.words:
            self._number_chunks()
            self._attach(dict(zip(leaves, self.words, strict=True)))

    def _number_chunks(self) -> None:
        """A chunk is a run of words directly under one phrase, up to a comma or conjunction."""
        phrases: dict[Node, Node] = {}
        for node in self.nodes:
            parent = self.parents.get(node)
            inside = node.is_preterminal or bare_label(node) in _INSIDE_CHUNK
            joins = parent and inside and (node.is_preterminal or parent.label[:1] in "NQ")
            phrases[node] = phrases[parent] if parent and joins else node
        chunk, previous = 0, None
        for word in self.words:
            chunk += phrases[word.node] is not previous or word.tag in (",", "CC", ":")
            word.chunk, previous = chunk, phrases[word.node]

    def _attach(self, head_words: dict[Node, Leaf]) -> None:
        """Give each word its governor. A preposition hangs from its object, not the reverse."""
        for node in reversed(self.nodes):
            if node.is_word:
                continue
            head = self.heads[node]
            if bare_label(node) in ("PP", "WHPP") and len(node.children) > 1:
                head = node.children[-1]
            governor = head_words[node] = head_words[head]
            before_head = True
            for child in node.children:
                if child is head:
                    before_head = False
                    continue
                word = head_words[child]
                word.governor, word.role = governor, _role(node, child, head, before_head)
                governor.dependents.append(word)
        for word in self.words:
            if word.tag == "VBN":
                _undo_passive(word)


def _word(position: int, leaf: Node, above: Node) -> Leaf:
    form, tag = leaf.label.lower(), bare_label(above)
    category: str | None = _CATEGORIES.get(tag) or _CATEGORIES.get(tag[:2], "n")
    if tag in _FUNCTION_TAGS or form in _AUXILIARIES or not any(map(str.isalnum, form)):
        category = None
    if form == "%":
        category = "n"
    return Leaf(position, leaf.label, form, tag, above, category)


def _role(phrase: Node, child: Node, head: Node, before_head: bool) -> str:
    label = bare_label(phrase)
    if bare_label(child) == "NP":
        if label in _CLAUSES and before_head:
            return "subject"
        if label == "VP" and not before_head:
            return "object"
        if label == "NP" and bare_label(head) == "NP":
            return "apposition"
    return "other"


def _undo_passive(participle: Leaf) -> None:
    """Give the arguments of a passive verb the roles that they have in the active voice."""
    helpers = [word for word in participle.dependents if word.form in _AUXILIARIES]
    if helpers and not any(word.is_copula for word in helpers):
        return
    for word in participle.dependents:
        if word.role == "subject":
            word.role = "object"
        elif any(marker.form == "by" for marker in word.dependents):
            word.role = "subject"

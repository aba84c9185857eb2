"""Which child is the head of a Penn Treebank phrase.

The priorities are Collins' (1999), except that content words win: the head of "has been sold" is
"sold", of "that it rained" is "rained", and of "the dog's" is "dog".
"""

import re

from relsvm.data.trees import Node

_FROM_LEFT = {
    "ADJP": "NNS QP NN $ ADVP JJ VBN VBG ADJP JJR NP JJS DT FW RBR RBS SBAR RB",
    "NAC": "NN NNS NNP NNPS NP NAC EX $ CD QP PRP VBG JJ JJS JJR ADJP FW",
    "PP": "IN TO VBG VBN RP FW PP",
    "PRN": "S VP NP SINV SBAR PP ADJP ADVP",
    "QP": "CD $ NNS NN JJ RB DT QP JJR JJS",
    "S": "VP S SBAR ADJP UCP NP",
    "SBAR": "S SQ SINV SBAR FRAG",
    "SBARQ": "SQ S SINV SBARQ FRAG",
    "SINV": "VP VBZ VBD VBP VB MD S SINV ADJP NP",
    "SQ": "VP VBZ VBD VBP VB MD SQ",
    "VP": "VP VBD VBN VBZ VB VBG VBP AUX AUXG MD TO ADJP NN NNS NP",
    "WHADJP": "WRB JJ ADJP",
    "WHPP": "IN TO FW",
}
_FROM_RIGHT = {
    "ADVP": "RB RBR RBS FW ADVP TO CD JJR JJ IN NP JJS NN",
    "CONJP": "CC RB IN",
    "PRT": "RP",
    "RRC": "VP NP ADVP ADJP PP",
    "WHADVP": "WRB",
}
_NOUN_PHRASES = {"NP", "NML", "NX", "WHNP"}
_NOUNS = "NN NNP NNPS NNS NX NML JJR"

# For each phrase, the searches in order: from the right or not, and for any of which labels.
_SEARCHES: dict[str, list[tuple[bool, list[str]]]] = {
    **{phrase: [(False, [c]) for c in order.split()] for phrase, order in _FROM_LEFT.items()},
    **{phrase: [(True, [c]) for c in order.split()] for phrase, order in _FROM_RIGHT.items()},
    **{
        phrase: [
            (True, _NOUNS.split()),
            (False, ["NP", "WHNP"]),
            (True, ["CD", "QP"]),
            (True, ["$", "ADJP", "PRN"]),
            (True, ["JJ", "JJS", "RB"]),
        ]
        for phrase in _NOUN_PHRASES
    },
}
_FUNCTION_SUFFIX = re.compile(r"(?<=[A-Z])[-=].+")


def bare_label(node: Node) -> str:
    """The label without function tags: ``NP`` for ``NP-SBJ-1``."""
    return node.label if node.label.isalpha() else _FUNCTION_SUFFIX.sub("", node.label)


def head_child(phrase: Node) -> Node:
    children = phrase.children
    if len(children) == 1:
        return children[0]
    label = bare_label(phrase)
    labelled = [(bare_label(child), child) for child in children]
    for from_right, wanted in _SEARCHES.get(label, ()):
        for child_label, child in reversed(labelled) if from_right else labelled:
            if child_label in wanted:
                return child
    candidates = [child for child in children if child.label[:1].isalpha()] or children
    return candidates[-1] if label in _NOUN_PHRASES or label in _FROM_RIGHT else candidates[0]

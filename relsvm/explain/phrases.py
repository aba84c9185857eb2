"""What a pair feature says, in plain words, when it is high and when it is not."""

_OF_A_SIDE = {
    "words": "the {side} is {long|short}",
    "negations": "the {side} has {a|no} negation",
    "punctuated": "the {side} {ends|does not end} in punctuation",
    "similarity": "the {side}'s words are {close to|far from} the {other}'s",
    "rare_similarity": "the {side}'s rare words are {close to|far from} the {other}'s",
    "least_similarity": "{every|not every} word of the {side} has its like in the {other}",
    "main_similarity": "the {side}'s main word {has its|has no} like in the {other}",
    "anchored": "{more|fewer} of the {side}'s words than usual are linked",
    "same_words": "the {other} repeats {more|fewer} of the {side}'s words than usual",
    "missing": "the {side} says {much|little} that the {other} does not",
    "rarest_missing": "the {side} has {a|no} rare word that the {other} lacks",
    "lone_numbers": "the {side} has {a|no} number that the {other} lacks",
    "lone_names": "the {side} has {a|no} name that the {other} lacks",
    "lone_nouns": "the {side} has {|few or no }nouns that the {other} lacks",
    "lone_verbs": "the {side} has {|few or no }verbs that the {other} lacks",
    "lone_modifiers": "the {side} has {|few or no }modifiers that the {other} lacks",
    "lemmas": "the {other} has {more|fewer} of the {side}'s lemmas than usual, small words too",
    "lone_lemmas": "the {side} has {many|few} lemmas of its own, small words included",
    "bigrams": "the {other} has {many|few} of the {side}'s pairs of adjacent words",
    "letters": "the {other} has {much|little} of the {side}'s spelling",
    "left_out": "{much|little} of the {side} does not bear on the {other}",
    "contained": "the {side} {is|is not} a part of the {other}, word for word",
}
_OF_THE_PAIR = {
    "one_negated": "{only one side is negated|the sides are alike in negation}",
    "both_negated": "{both sides are|at most one side is} negated",
    "anchor_negated": "{a|no} linked word is negated on one side only",
    "change_direction": "{words change|little changes} outside the reach of “no” or “every”",
    "added_alternative": "the hypothesis adds {an|no} “or”",
    "commoner_words": "the hypothesis's own words {are|are not} commoner than the text's",
    "weaker_statement": "by its length and its logic, the hypothesis says {less|no less}",
    "weaker_words": "by its words' rarity and its logic, the hypothesis says {less|no less}",
    "anchors": "{many|few} words are linked",
    "loose_anchors": "{some|few or no} words are linked by their meaning alone",
    "kept_edges": "the text has {many|few} of the hypothesis's dependencies",
    "near_edges": "words that the hypothesis joins are {close|far apart} in the text's tree",
    "broken_edges": "{some|few or no} words that the hypothesis joins are unrelated in the text",
    "kept_relations": "{more|fewer} linked words than usual keep their grammatical roles",
    "anchor_depth": "the linked words lie {deep in|at the top of} the text's tree",
    "crossed_anchors": "the linked words {change|keep} their order",
    "anchor_proximity": "successive linked words are {close|far apart} in the text",
    "anchor_density": "{few|many} other words stand between the text's linked ones",
    "first_anchor": "the links begin {early|late} in the text",
    "sentence_cosine": "the two sentences are {close|far apart} in meaning",
    "roles_reversed": "the roles are {reversed: who does what to whom|not reversed}",
    "role_replaced": "{in the text, someone or something else has that role|no role is replaced}",
    "role_missing": "the hypothesis has {a|no} subject or object that the text's verb lacks",
    "under_condition": "the text {says this only under a condition|sets no condition}",
    "under_report": "the text {only reports this|does not merely report this}",
    "under_doubt": "the text {leaves this in doubt|casts no doubt on this}",
    "number_changed": "{the text has another number in that place|no number is changed}",
    "name_changed": "{the text has another name in that place|no name is changed}",
    "order_changed": "{the text has that the other way round|no order is reversed}",
    # Those of ``Linker`` whose names do not tell.
    "lexical": "the hypothesis's words are {close to|far from} the text's",
    "same_words": "the text repeats {more|fewer} of the hypothesis's words than usual",
    "missing": "the hypothesis says {much|little} that the text does not",
    "rarest_missing": "the hypothesis has {a|no} rare word that the text lacks",
    "missing_name": "the hypothesis has {a|no} name that the text lacks",
    "missing_number": "the hypothesis has {a|no} number that the text lacks",
}
# Their phrases state a fact, which holds above 0 whatever the mean is.
_FACTS = frozenset(
    "negations punctuated lone_numbers lone_names contained one_negated both_negated "
    "anchor_negated added_alternative commoner_words weaker_statement weaker_words crossed_anchors "
    "roles_reversed role_replaced role_missing under_condition under_report under_doubt "
    "number_changed name_changed order_changed missing_name missing_number".split()
)
_TERMS = {
    "changes": "what the changed words mean",
    "sentences": "what the two sentences mean",
    "meaning": "what the text means",
    "vectors": "its vectors",
    "tree": "the pieces of its tree",
    "pair": "the rewrite rules between its trees",
}


def feature_phrase(name: str, value: float, mean: float) -> str:
    side, _, rest = name.partition("_")
    others = {"text": "hypothesis", "hypothesis": "text"}
    phrase = _OF_A_SIDE.get(rest) if side in others else _OF_THE_PAIR.get(name)
    is_high = value > (0 if (rest if side in others else name) in _FACTS else mean)
    if phrase is None:
        return f"{name} is {'high' if is_high else 'low'}"
    phrase = phrase.replace("{side}", side).replace("{other}", others.get(side, ""))
    before, _, rest = phrase.partition("{")
    choices, _, after = rest.partition("}")
    return before + choices.split("|")[not is_high] + after


def term_phrase(name: str) -> str:
    """Of a term of the kernel that has no features to name."""
    return _TERMS.get(name, f"its likeness to the training examples, by the term {name}")

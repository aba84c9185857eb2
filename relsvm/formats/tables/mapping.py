"""Which column is what: one decision, from the names, a sample of records and the options."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from relsvm.data.coercion import looks_like_tree
from relsvm.data.examples import is_tree
from relsvm.data.labels import polarity
from relsvm.errors import InputError
from relsvm.formats.columns import ROLES, Columns
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import option, quoted
from relsvm.formats.records import RIDERS, Record, is_prepared
from relsvm.formats.spellings import Spellings, plain, spelled_as_in
from relsvm.formats.tables.ignored import check_no_longer_text, check_no_spans
from relsvm.formats.tables.names import (
    DOCUMENTS,
    LABELS,
    find_columns,
    named_roles,
    no_examples_in,
    wanted_columns,
)
from relsvm.formats.tables.passages import holds_sentences, joined, length_of
from relsvm.formats.tables.positions import frame_roles, numbered_roles
from relsvm.formats.tables.sides import (
    asking_side,
    holds_trees,
    is_prose,
    is_worded,
    looser_sides,
    names_only_a_place,
    names_questions,
    passage_sides,
)
from relsvm.formats.tables.span_cells import literal
from relsvm.formats.tables.span_columns import RELATION_LABELS, SpanColumns, span_columns

SAMPLED_RECORDS = 100
BY_NAME, _BY_POSITION, _BY_CELLS = "by its name", "by its position", "by its cells"
# Where the names come from: a file's header or keys, the numbers from 1, or a DataFrame.
Naming = Literal["header", "numbers", "frame"]

_TAGGED_WORD = re.compile(r"\s*\(\s*(?:[^\s()a-z\[]+(?:\[\w+\])?\s+[^\s()]+\s*)?\)\s*")
_AS_TREES = f"if they are trees, {option('content', 'trees')} reads them"
_NAME_THE_SIDES = "text_column and hypothesis_column (--text-column, --hypothesis-column) settle it"
_SWAPPED = (
    "the text asks a question and the hypothesis does not, but the presets expect the answer as "
    "the text and the question as the hypothesis"
)


@dataclass(frozen=True)
class ColumnMap:
    """The ``roles`` of a table's columns, each with its reason.

    ``content`` is "trees", "sentences" or "spans". With ``has_lists``, a text may be several.
    ``features`` gives each feature's column its name. ``doubts`` are warnings, each with its
    advice. ``hypothesis_first`` and ``questions_in`` tell a model how to read a later table that
    has no header.
    """

    roles: Columns
    reasons: Mapping[str, str]
    naming: Naming
    content: str
    content_is_guess: bool
    has_lists: bool
    spans: SpanColumns | None
    features: Mapping[str, str]
    others: tuple[str, ...]
    hypothesis_first: bool | None
    questions_in: str | None
    doubts: tuple[tuple[str, str], ...]

    def needed(self) -> list[str]:
        """The columns without which a row is no example."""
        ends = self.spans.ends if self.spans else ()
        return [*self.roles.names(), *(n for end in ends for n in (end.start, end.end) if n)]

    def for_a_model(self, *, has_order: bool) -> dict[str, Any]:
        """What it keeps in its ``reading``, by which it reads other tables alike."""
        roles = {role: name for role in ROLES if (name := getattr(self.roles, role))}
        if self.roles.forest:
            roles["forest"] = list(self.roles.forest)
        found = {
            "column_map": self.naming != "numbers" and roles,
            "hypothesis_first": has_order and self.hypothesis_first,
            "questions_in": self.questions_in,
            "by_document": Spellings([self.roles.group or ""]).find(None, DOCUMENTS) is not None,
        }
        return {name: value for name, value in found.items() if value}

    def account(self) -> dict[str, Any]:
        """The columns by their roles, for a reader."""
        found = {role: getattr(self.roles, role) for role in self.reasons}
        found |= {"features": self.roles.features, "spans": self.spans and [*self.spans.taken]}
        return {role: own for role, own in (found | {"others": [*self.others]}).items() if own}


def map_columns(
    names: Sequence[str],
    sample: Sequence[Record],
    options: ReadingOptions,
    naming: Naming = "header",
    fixed: Columns | None = None,
    checks: bool = True,
) -> ColumnMap:
    """``fixed`` are the roles, where a format knows them better than their names tell.

    If it ``checks``, columns that look like the point of the data may not be ignored.
    """
    # A model's columns were chosen when it was trained, and a prepared file's when it was written.
    checks &= not (options.is_for_a_model or any(map(is_prepared, sample[:1])))
    ignored = set(map(plain, options.ignore_columns or ()))
    names = [name for name in names if plain(name) not in ignored]
    draft = _Draft(names, sample, options, naming)
    if fixed:
        draft.take(fixed, "as the format has it")
    elif naming == "numbers":
        draft.take(numbered_roles(names, sample, options), _BY_POSITION)
    else:
        draft.take_by_names()
        draft.take_a_passage()
    if naming == "frame":
        draft.group_by_document()
        draft.take(frame_roles(names, sample, draft.roles, options), _BY_POSITION)
    is_placed = fixed is not None or naming == "numbers"
    if is_placed or options.hypothesis_column or options.remembered.hypothesis_column:
        draft.group_by_question()
    if spans := span_columns(names, sample, draft.roles, options):
        draft.take(spans.columns, BY_NAME)
        draft.keep_to_the_files_label(RELATION_LABELS)
        draft.doubts += spans.doubts
        return draft.finished("spans", False, spans)
    if checks and not draft.roles.hypothesis:
        draft.check_for_spans()
    if not (draft.roles.text or draft.roles.forest) and (draft.others() or "vectors" not in names):
        raise InputError(no_examples_in(names, options.columns))
    draft.keep_to_the_files_label(())
    content, is_guess = draft.content()
    is_alone = content == "sentences" and draft.roles.hypothesis is None
    if is_alone and not is_placed and draft.take_its_partner():
        content, is_guess = draft.content()
    if checks and content == "sentences" and draft.roles.hypothesis:
        draft.check_for_a_passage()
    return draft.finished(content, is_guess, None)


@dataclass
class _Draft:
    names: Sequence[str]
    sample: Sequence[Record]
    options: ReadingOptions
    naming: Naming
    roles: Columns = field(default_factory=Columns)
    reasons: dict[str, str] = field(default_factory=dict)
    doubts: list[tuple[str, str]] = field(default_factory=list)

    def take(self, roles: Columns, reason: str) -> None:
        changed = [role for role in ROLES if getattr(roles, role) != getattr(self.roles, role)]
        self.reasons |= dict.fromkeys(changed, reason)
        self.roles = roles

    def take_by_names(self) -> None:
        names, options = self.names, self.options
        wanted = wanted_columns(names, options)
        self.take(find_columns(names, wanted), BY_NAME)
        if not (options.text_column or self.roles.label) and self._answers_yes_or_no():
            self.take(find_columns(names, replace(wanted, label=self.roles.text)), _BY_CELLS)
        trees = self.roles.text or ""
        if options.text_column or not holds_trees(trees) or options.content == "trees":
            return
        unparsed = named_roles([name for name in names if not holds_trees(name)], options)
        if not unparsed.text or bool(unparsed.hypothesis) != bool(self.roles.hypothesis):
            return
        # A linker makes an empty tree of "?", and those sentences must not be linked again.
        records = [record for record in self.sample if trees in record]
        if options.content == "sentences":
            self.take(unparsed, BY_NAME)
        elif records and not any(self._side_cells()) and not any(map(is_prepared, records)):
            self.doubts.append((f"{quoted(trees)} is empty, so the sentences are read", ""))
            self.take(unparsed, _BY_CELLS)

    def take_a_passage(self) -> None:
        """Beside a passage, an answer is a claim about it. To a model of answers it is not."""
        wanted, roles = wanted_columns(self.names, self.options), self.roles
        if wanted.text or wanted.hypothesis or self.options.remembered.questions_in:
            return
        if roles.hypothesis and not names_questions(roles.hypothesis):
            return
        free = Spellings([name for name in self.names if name != roles.label])
        for text, hypothesis in passage_sides(free):
            is_longer = length_of(self._cells(text)) > length_of(self._cells(hypothesis))
            if is_longer and is_prose(map(joined, self._cells(text)), words=6):
                wanted = replace(wanted, text=text, hypothesis=hypothesis, label=roles.label)
                self.take(find_columns(self.names, wanted), BY_NAME)
                return

    def check_for_spans(self) -> None:
        options, text = self.options, self.roles.text
        # To name a text that would have been found anyway is to ask for it alone.
        is_settled = options.text_column and text == find_columns(self.names).text
        if not (is_settled or holds_trees(text or "")):
            check_no_spans([*self.others(), self.roles.label or ""], self.sample, text)

    def check_for_a_passage(self) -> None:
        if not self.options.text_column:
            sides = self.roles.text or "", self.roles.hypothesis or ""
            check_no_longer_text(self.others(), self.sample, sides)

    def keep_to_the_files_label(self, preferred: Sequence[str]) -> None:
        """A record that lacks the key of the others' labels has none, whatever else it has."""
        keys = {plain(key): key for own in (*{*map(tuple, self.sample)}, self.names) for key in own}
        if keys.keys() <= set(map(plain, self.names)):
            return
        names = list(keys.values())
        wanted = wanted_columns(names, self.options).label
        label = Spellings(names).find(wanted, [*preferred, *LABELS])
        if label and Spellings(self.names).find(label) is None:
            self.take(replace(self.roles, label=None), BY_NAME)

    def group_by_question(self) -> None:
        """Under names that say nothing, questions are known by their wording."""
        if not self.roles.group:
            self.take(replace(self.roles, group=self._asking_side()), _BY_CELLS)

    def group_by_document(self) -> None:
        """By a column that names it, where one called doc may as well hold its text."""
        if self.roles.group or wanted_columns(self.names, self.options).group:
            return
        name = Spellings(self.others()).find(None, DOCUMENTS)
        cells = self._cells(name)
        are_names = all(isinstance(cell, str | int | float | None) for cell in cells)
        if name and are_names and not (plain(name) == "doc" and is_prose(cells, words=2)):
            self.take(replace(self.roles, group=name), BY_NAME)

    def take_its_partner(self) -> bool:
        """Of a lone sentence that is half of a pair. One under an unknown name is an error."""
        wanted, alone = wanted_columns(self.names, self.options), self.roles.text or ""
        if wanted.text:
            return False
        prose = [
            name for name in self.others() if is_prose(map(joined, self._cells(name)), words=3)
        ]
        # Under a name such as query, one word is enough. Ids and numbers are none.
        # A model without a map is from a version that read such a text alone.
        worded = [name for name in self.others() if is_worded(self._cells(name))]
        is_earlier = self.options.is_for_a_model and not self.options.remembered.column_map
        partners = prose if is_earlier else dict.fromkeys([*prose, *worded])
        if sides := next(looser_sides(Spellings([alone, *partners])), None):
            wanted = replace(wanted, text=sides[0], hypothesis=sides[1], label=self.roles.label)
            self.take(find_columns(self.names, wanted), BY_NAME)
            return True
        if not prose:
            return False
        role = "text" if names_questions(alone) else "hypothesis"
        raise InputError(
            f"if {quoted(prose[0])} is the {role}, name it with {role}_column (--{role}-column); "
            f"to read {quoted(alone)} alone, name that with text_column (--text-column)"
        )

    def content(self) -> tuple[str, bool]:
        """Whether the sides hold trees or sentences, and whether that is a guess."""
        roles, remembered, cells = self.roles, self.options.remembered, self._side_cells()
        if roles.text is None:
            return "trees", False
        if self.options.content:
            return self.options.content, False
        if holds_trees(roles.text) or holds_trees(roles.hypothesis or ""):
            return "trees", False
        is_forest = not roles.hypothesis and any(
            isinstance(cell, list) and not holds_sentences(cell) for cell in cells
        )
        if is_forest or any(is_tree(cell) and not isinstance(cell, str) for cell in cells):
            return "trees", False
        # By majority: "(Applause)" among sentences is a sentence, and a broken tree is an error.
        texts = [" ".join(cell.split()) for cell in cells if isinstance(cell, str) and cell.strip()]
        bracketed = list(filter(looks_like_tree, texts))
        if 2 * len(bracketed) <= len(texts):
            return "sentences", remembered.content != "sentences"
        is_nested = any(text.count("(") > 1 for text in bracketed)
        if is_nested or all(map(_TAGGED_WORD.fullmatch, bracketed)):
            return "trees", True
        if remembered.content:
            return remembered.content, False
        self.doubts.append(("cells in one pair of brackets are read as sentences", _AS_TREES))
        return "sentences", True

    def others(self, spans: SpanColumns | None = None) -> tuple[str, ...]:
        taken = {*self.roles.names(), *RIDERS, *(spans.taken if spans else ())}
        return tuple(name for name in self.names if name not in taken)

    def finished(self, content: str, is_guess: bool, spans: SpanColumns | None) -> ColumnMap:
        self.group_by_document()
        roles, options, names = self.roles, self.options, list(self.names)
        reasons = {role: self._reason(role) for role in ROLES if getattr(roles, role)}
        if all(cell is None for cell in self._cells(roles.id)):
            reasons.pop("id", None)
        asked = options.feature_columns or options.remembered.feature_columns or ()
        features = {n: n if n in asked else spelled_as_in(asked, n) for n in roles.features}
        is_reversed = questions_in = None
        if roles.text in names and roles.hypothesis in names:
            is_reversed = names.index(roles.hypothesis) < names.index(roles.text) or None
            if asking := self._asking_side():
                questions_in = "text" if asking == roles.text else "hypothesis"
        if questions_in == "text" and self._has_chance_sides():
            self.doubts.append((_SWAPPED, _NAME_THE_SIDES))
        order, doubts = (is_reversed, questions_in), tuple(dict.fromkeys(self.doubts))
        others = self.others(spans)
        has_lists = any(holds_sentences(literal(cell)) for cell in self._cells(roles.text))
        kinds = self.naming, content, is_guess, has_lists
        return ColumnMap(roles, reasons, *kinds, spans, features, others, *order, doubts)

    def _reason(self, role: str) -> str:
        options = self.options
        if getattr(options.columns, role):
            return "as given"
        model = options.remembered
        remembered = getattr(model.columns, role) or getattr(model.trained_columns, role)
        is_the_models = remembered and plain(remembered) == plain(getattr(self.roles, role))
        return "as in training" if is_the_models and options.is_for_a_model else self.reasons[role]

    def _has_chance_sides(self) -> bool:
        """Whether nothing but their order has made the one a text and the other a hypothesis."""
        options, text = self.options, self.roles.text or ""
        if options.text_column or options.hypothesis_column:
            return False
        if text == options.remembered.text_column or options.remembered.questions_in == "text":
            return False
        return names_only_a_place(text) or self.reasons["text"] == _BY_POSITION

    def _answers_yes_or_no(self) -> bool:
        """Whether the "answer" is the label of a question about a passage, as in BoolQ."""
        text = self.roles.text
        others = Spellings([name for name in self.names if name != text])
        if not (text and self.roles.hypothesis and any(looser_sides(others))):
            return False
        cells = (record[text] for record in self.sample if text in record)
        return all(isinstance(cell, str | int) and polarity(cell) is not None for cell in cells)

    def _asking_side(self) -> str | None:
        sides = self.roles.text, self.roles.hypothesis
        at = asking_side(*map(self._cells, sides)) if all(sides) else None
        return None if at is None else sides[at]

    def _cells(self, column: str | None) -> list[Any]:
        return [record.get(column) for record in self.sample] if column else []

    def _side_cells(self) -> list[Any]:
        return self._cells(self.roles.text) + self._cells(self.roles.hypothesis)

"""What the names of columns say of their roles."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from relsvm.formats.columns import Columns
from relsvm.formats.options import ReadingOptions
from relsvm.formats.spellings import Spellings, listed, plain
from relsvm.formats.tables.sides import names_questions, sides_by_name

SCORES = ("score", "relatedness_score", "similarity")
# Earlier names win.
LABELS = (
    *("label", "gold_label", "entailment_judgment", "entailment_label", "entailment", "quality"),
    *("is_duplicate", "class", "gold", "target", "labels", "value", "y", *SCORES),
)
_IDS = ("id", "pair_id", "sentence_id", "uid", "guid", "idx", "index")
_GROUPS = ("group", "question_id", "qid", "query_id")
# They are the group where no question is.
DOCUMENTS = (
    *("doc", "doc_id", "document_id", "pmid", "pubmed_id", "pmcid", "article_id", "paper_id"),
    *("abstract_id", "story_id", "dialogue_id", "dialog_id", "conversation_id", "thread_id"),
)
NO_COLUMNS = Columns()


def named_roles(names: Sequence[str], options: ReadingOptions) -> Columns:
    """Give each role the column that the user wants, else a model's, else one with a known name."""
    return find_columns(names, wanted_columns(names, options))


def wanted_columns(names: Sequence[str], options: ReadingOptions) -> Columns:
    """Those that the user names, and a model's where this data has them."""
    spellings, trained = Spellings(names), options.remembered.trained_columns
    wanted = with_remembered(spellings, options.columns, options.remembered.columns)
    # What relsvm has written holds trees beside the sentences, and these are not parsed again.
    if wanted.text or wanted.hypothesis or spellings.find(None, ["text_tree", "trees"]):
        trained = replace(trained, text=None, hypothesis=None)
    # A column that is wanted for another role is not the label too.
    if trained.label in wanted.names():
        trained = replace(trained, label=None)
    return with_remembered(spellings, wanted, trained)


def find_columns(names: Sequence[str], wanted: Columns = NO_COLUMNS) -> Columns:
    """A role without a wanted column, or one with a known name, is None."""
    spellings = Spellings(names)
    is_apart = wanted.label not in (None, wanted.text, wanted.hypothesis)
    label = spellings.find(wanted.label) if is_apart else None
    free = Spellings([name for name in names if name != label]) if label else spellings
    text, hypothesis = sides_by_name(free, wanted.text, wanted.hypothesis)
    questions = [side for side in (text, hypothesis) if names_questions(side or "")]
    group = spellings.find(wanted.group, _GROUPS)
    if group is None and wanted.group is None and hypothesis and len(questions) == 1:
        group = spellings.find(None, ["question"]) or questions[0]
    label, id = spellings.find(wanted.label, LABELS), spellings.find(wanted.id, _IDS)
    features = tuple(filter(None, map(spellings.find, wanted.features)))
    if wanted.label is None and label in features:
        label = spellings.find(None, [n for n in LABELS if spellings.find(n) not in features])
    return Columns(text, hypothesis, label, id, group, features)


def absent_columns(names: Sequence[str], wanted: Iterable[str | None]) -> str | None:
    """A message if a column that the user named is not among ``names``."""
    spellings = Spellings(names)
    for name in wanted:
        if name is not None and spellings.find(name) is None:
            return f"no column {name!r} among {listed(names)}"
    return None


def no_examples_in(names: Sequence[str], wanted: Columns) -> str:
    """Why these columns make no example."""
    if absent := absent_columns(names, [wanted.text, wanted.hypothesis]):
        return absent
    if any(plain(name).startswith(("relation", "entit", "head", "subj", "e1")) for name in names):
        return (
            f"the columns {listed(names)} look like relations, but none is a sentence with two "
            "spans: name the sentence with text_column (--text-column), and give the spans as "
            "head and tail, as e1_start, e1_end and so on, or as <e1>…</e1> and <e2>…</e2>"
        )
    return (
        f"no text and hypothesis among the columns {listed(names)}; call them text and "
        "hypothesis, or name them with text_column and hypothesis_column (--text-column, "
        "--hypothesis-column); for one text a row, name only that"
    )


def two_label_columns(first: str, second: str) -> str:
    return (
        f"the labels are in {first!r} earlier, and here they would be in {second!r}: name their "
        "column with label_column (--label-column)"
    )


def with_remembered(spellings: Spellings, wanted: Columns, remembered: Columns) -> Columns:
    """Add a model's columns where this file has them, and the user names no others."""
    for roles in (("text", "hypothesis"), ("label",), ("id",), ("group",)):
        names = {role: getattr(remembered, role) for role in roles if not getattr(wanted, role)}
        if all(name is None or spellings.find(name) for name in names.values()):
            wanted = replace(wanted, **names)
    return replace(wanted, features=wanted.features or remembered.features)

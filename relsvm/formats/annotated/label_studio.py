"""Label Studio's export "JSON": tasks, each with its data and its annotations."""

import re
from typing import Any

from relsvm.errors import InputError
from relsvm.formats.annotated.drafts import Draft
from relsvm.formats.annotated.fields import field, has, items, offset, optional_text, text_of
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import quoted
from relsvm.formats.records import Record
from relsvm.formats.spellings import listed

_A_LABELLED_RELATION = re.compile(r'\{(?=[^{}]*"from_id")[^{}]*"labels":\s*\[\s*"')
_ADDRESS = re.compile(r"(?:\w+://|/data/)\S*")
_CHECKED = ("annotations", "completions")


def holds(record: Record) -> bool:
    return isinstance(field(record, "data"), dict) and has(record, *_CHECKED, "predictions")


def fill(draft: Draft, record: Record, options: ReadingOptions) -> bool:
    data = field(record, "data")
    name = field(data, "relsvm_id")
    draft.id = name if isinstance(name, str) else optional_text(record, "id") or draft.id
    if (annotation := _chosen(draft, record)) is None:
        draft.source.count(draft.line, "skipped or unannotated task{s}")
        return False
    results, draft.is_checked = items(annotation, "result"), has(record, *_CHECKED)
    values = [(own, field(own, "value")) for own in results]
    regions = [(own, value) for own, value in values if has(value, "labels", "hypertextlabels")]
    if len({optional_text(own, "to_name") for own, _ in regions}) > 1:
        raise InputError("its spans lie in several texts, and a document has one")
    draft.text = _text(data, options, [optional_text(value, "text") for _, value in regions])
    draft.take_sentences(field(data, "relsvm_sentences"))
    for at, (region, value) in enumerate(regions):
        # A region has a result for each control that labels it.
        if not draft.has(name := optional_text(region, "id") or at):
            _add_mention(draft, name, value)
    for result in (own for own in results if has(own, "from_id")):
        ends = [text_of(result, "from_id"), text_of(result, "to_id")]
        direction = (optional_text(result, "direction") or "right").lower()
        if direction not in ("right", "left", "bi"):
            raise InputError(f"a relation's direction is {direction!r}, not right, left or bi")
        head, tail = reversed(ends) if direction == "left" else ends
        labels = items(result, "labels")
        if not labels:  # a project need not name its relations, but an annotator may forget to
            labels = [None if draft.source.corpus_has(_A_LABELLED_RELATION) else "relation"]
        for label in labels:
            draft.relation(head, tail, label, is_directed=direction != "bi")
    return True


def _chosen(draft: Draft, task: Record) -> Any:
    """The ground truth, or else the latest. A task that was never imported has only predictions."""
    if not has(task, *_CHECKED):
        draft.source.note(draft.line, "tasks have a model's predictions, which nobody has checked")
        return next(iter(items(task, "predictions")), None)
    done = [own for own in items(task, *_CHECKED) if not field(own, "was_cancelled", "skipped")]
    done.sort(key=lambda own: (bool(field(own, "ground_truth")), str(field(own, "updated_at"))))
    for _ in done[1:]:
        draft.source.count(draft.line, "further annotation{s} of a task, which keeps its best")
    return done[-1] if done else None


def _text(data: Any, options: ReadingOptions, words: list[str | None]) -> str:
    """The project's configuration names the key, and the export does not."""
    if options.text_column:
        return text_of(data, options.text_column, options.text_column.lower())
    texts = {key: own for key, own in data.items() if isinstance(own, str) and key[:7] != "relsvm_"}
    if not texts:
        raise InputError(f"its data has no text among {listed(list(data))}")

    def likelihood(key: str) -> tuple[int, bool, bool, int]:
        found = sum(own in texts[key] for own in words[:20] if own)
        return found, not _ADDRESS.fullmatch(texts[key]), key.lower() == "text", len(texts[key])

    if _ADDRESS.fullmatch(text := text_of(texts, max(texts, key=likelihood))):
        raise InputError(f"the export has only its text's address, {quoted(text)}")
    return text


def _add_mention(draft: Draft, name: Any, value: Any) -> None:
    start, end, words = offset(value, "start"), offset(value, "end"), optional_text(value, "text")
    kind = next(iter(items(value, "labels")), None)
    pieces = [(offset(own, "start"), offset(own, "end")) for own in items(value, "pieces")]
    if pieces and (pieces[0][0], pieces[-1][1]) == (start, end):  # as relsvm writes them
        draft.mention(name, pieces, kind)
    elif words and "\\n" not in draft.text[start : end + 1]:
        # That is how it spells a line break in a span.
        draft.mention(name, [(start, end)], kind, words.replace("\\n", " ").replace("\\r", " "))
    else:
        draft.mention(name, [(start, end)], kind, words)

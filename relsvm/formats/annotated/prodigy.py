"""What Prodigy's ``db-out`` writes of the recipe ``rel.manual``."""

from typing import Any

from relsvm.formats.annotated.drafts import Draft
from relsvm.formats.annotated.fields import field, has, items, offset, optional_text, text_of
from relsvm.formats.options import ReadingOptions
from relsvm.formats.records import Record


def holds(record: Record) -> bool:
    relations = field(record, "relations")
    is_of_relations = isinstance(relations, list) and (
        has(record, "_input_hash") or any(has(own, "head_span") for own in relations)
    )
    return has(record, "text") and (is_of_relations or field(record, "_view_id") == "relations")


def fill(draft: Draft, record: Record, options: ReadingOptions) -> bool:
    draft.id = optional_text(record, "id", "_input_hash") or draft.id
    draft.text = text_of(record, "text")
    if (optional_text(record, "answer") or "accept").strip().lower() != "accept":
        draft.source.count(draft.line, "ignored or rejected task{s}")
        return False
    if draft.source.has_met((draft.id, hash(draft.text))):
        draft.source.count(draft.line, "further annotation{s} of a task, which keeps its first")
        return False

    def named(span: Any) -> tuple[int, int]:
        """A relation may end in a word that is no span."""
        name = offset(span, "start"), offset(span, "end")
        if not draft.has(name):
            draft.mention(name, [name], field(span, "label"), optional_text(span, "text"))
        return name

    draft.is_checked = has(record, "answer")
    for span in items(record, "spans"):
        named(span)
    for relation in items(record, "relations"):
        ends = named(field(relation, "head_span")), named(field(relation, "child_span"))
        draft.relation(*ends, field(relation, "label"))
    return True

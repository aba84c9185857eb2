"""doccano's export "JSONL(relation)", and other records of a text, entities and relations."""

from relsvm.formats.annotated.drafts import Draft
from relsvm.formats.annotated.fields import field, has, items, offset, optional_text, text_of
from relsvm.formats.options import ReadingOptions
from relsvm.formats.records import Record


def holds(record: Record) -> bool:
    are_lists = all(isinstance(field(record, key), list) for key in ("entities", "relations"))
    return are_lists and has(record, "text", "data") and not has(record, "tokens")


def fill(draft: Draft, record: Record, options: ReadingOptions) -> bool:
    draft.id = optional_text(record, "id") or draft.id
    draft.text, entities = text_of(record, "text", "data"), items(record, "entities")
    # doccano's offsets come from the browser, unless the annotations were imported.
    draft.prefers_utf16 = any(has(entity, "start_offset") for entity in entities)
    for at, entity in enumerate(entities):
        start, end = offset(entity, "start_offset", "start"), offset(entity, "end_offset", "end")
        name, words = optional_text(entity, "id") or str(at), optional_text(entity, "text")
        span = start, end + (options.span_ends == "included")
        draft.mention(name, [span], field(entity, "label", "type"), words)
    for relation in items(record, "relations"):
        ends = text_of(relation, "from_id", "head"), text_of(relation, "to_id", "tail")
        draft.relation(*ends, field(relation, "type", "label"))
    return True

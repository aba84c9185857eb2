"""Records of tokens, with mentions and relations over them: SpERT's, DyGIE's and their kin."""

from typing import Any

from relsvm.errors import InputError
from relsvm.formats.annotated.drafts import Draft
from relsvm.formats.annotated.fields import field, has, items, offset, optional_text, whole_number
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import quoted
from relsvm.formats.records import Record

_TOKENS = ("sentences", "tokens", "sentence", "words")
_MENTIONS = ("entities", "ner", "tags", "ner_tags")
_RELATIONS = ("relations", "relation")


def holds(record: Record) -> bool:
    has_lists = all(isinstance(field(record, *own), list | dict) for own in (_MENTIONS, _RELATIONS))
    return has_lists and isinstance(field(record, *_TOKENS), list | str)


def fill(draft: Draft, record: Record, options: ReadingOptions) -> bool:
    draft.id = optional_text(record, "doc_key", "orig_id", "doc_id", "id") or draft.id
    cell = field(record, *_TOKENS)
    tokens = cell.split() if isinstance(cell, str) else items(record, *_TOKENS)
    is_nested = bool(tokens) and all(isinstance(own, list) for own in tokens)
    places = draft.take_tokens(tokens if is_nested else [tokens])
    # DyGIE, whose key is ner, includes the end.
    usual = "excluded" if has(record, "entities") or not has(record, "ner") else "included"
    includes_end = (options.span_ends or usual) == "included"

    def span_of(start: Any, end: Any, includes_end: bool = includes_end) -> tuple[int, int]:
        first, last = whole_number(start, "start"), whole_number(end, "end") - (not includes_end)
        if not first <= last < len(places):
            raise InputError(
                f"the tokens {start} to {end} are no span among {len(places)}, counted from 0 and "
                f"{'with' if includes_end else 'without'} the end (span_ends, --span-ends)"
            )
        return places[first][0], places[last][1]

    mentions, spans = _flat(items(record, *_MENTIONS)), dict[Any, Any]()
    if mentions and all(isinstance(own, str) for own in mentions):
        if len(mentions) != len(places):
            raise InputError(f"there are {len(mentions)} tags for {len(places)} tokens")
        found = [(span_of(first, last, True), kind) for first, last, kind in _tagged(mentions)]
    else:
        parts = (_parts(own, ("start", "end", "type")) for own in mentions)
        found = [(span_of(start, end), kind) for start, end, kind in parts]
    for at, (span, kind) in enumerate(found):
        spans.setdefault(span, at)
        draft.mention(at, [span], kind)

    def named(span: tuple[int, int]) -> Any:
        if span not in spans:  # an end that is not among the mentions
            draft.mention(spans.setdefault(span, span), [span], None)
        return spans[span]

    for relation in _flat(items(record, *_RELATIONS)):
        if isinstance(relation, dict):
            ends = offset(relation, "head"), offset(relation, "tail")
            draft.relation(*ends, field(relation, "type", "label"))
        else:
            a, b, c, d, label = _parts(relation, ("start", "end", "start", "end", "type"))
            draft.relation(named(span_of(a, b)), named(span_of(c, d)), label)
    return True


def _flat(found: list[Any]) -> list[Any]:
    """DyGIE has a list for each sentence."""
    is_nested = all(isinstance(own, list) and isinstance((own or [[]])[0], list) for own in found)
    return [item for own in found for item in own] if is_nested else found


def _parts(item: Any, names: tuple[str, ...]) -> list[Any]:
    if isinstance(item, dict):
        return [field(item, name, "label" if name == "type" else name) for name in names]
    if not (isinstance(item, list) and len(item) >= len(names)):
        raise InputError(f"{quoted(item)} is not [{', '.join(names)}]")
    return item[: len(names)]


def _tagged(tags: list[str]) -> list[list[Any]]:
    """The first token, last token and type of each mention that tags such as B-PER mark."""
    found: list[list[Any]] = []
    is_open = False
    for at, tag in enumerate(tags):
        letter, kind = (tag[0].upper(), tag[2:]) if tag[1:2] in ("-", "_") else ("I", tag)
        if tag.upper() in ("O", ""):
            letter = "O"
        elif is_open and letter in "ILE" and found[-1][2] == kind:
            found[-1][1] = at
        else:
            found.append([at, at, kind])
        is_open = letter in "BI"
    return found

"""The readers' stated limits; docs/reference/limits.md lists them."""

from relsvm.errors import LimitError

MIB = 2**20

MAX_FILE_BYTES = 64 * 1024 * MIB
MAX_LINE_BYTES = 16 * MIB
MAX_LINES = 50_000_000
# Corpora pack to a twentieth at best. Small files may pack better, and do no harm.
MAX_COMPRESSION_RATIO = 250
ANY_RATIO_BYTES = 256 * MIB
MAX_LABEL_CHARACTERS = 200
MAX_XML_DEPTH = 100
MAX_COLUMNS = 10_000
MAX_SLOTS = 20_000
MAX_SHEET_ROWS, MAX_SHEET_COLUMNS = 2**20, 2**14  # as in Excel
# A query is repeated for each of its passages.
MAX_QUERY_PASSAGES, MAX_QUERY_CHARACTERS = 100_000, 100_000_000
# Lower, since every example of a KeLP file gets every slot that any of them has.
MAX_KELP_SLOTS = 100


def check_slots(count: int, limit: int = MAX_SLOTS) -> None:
    if count > limit:
        raise LimitError(f"more trees or vectors in one example than the limit of {limit:,}")


def check_size(name: str, packed: int, unpacked: int, any_ratio: int | None = None) -> None:
    """Up to ``any_ratio`` bytes, it may pack as well as it likes."""
    if max(packed, unpacked) > MAX_FILE_BYTES:
        raise LimitError(f"{name}: larger than the limit of {MAX_FILE_BYTES // MIB // 1024} GiB")
    if unpacked > max(any_ratio or ANY_RATIO_BYTES, MAX_COMPRESSION_RATIO * packed):
        raise LimitError(
            f"{name}, unpacked: larger than the limit of {MAX_COMPRESSION_RATIO} times its "
            "packed size; if it is real data, unpack it first"
        )


def too_long(what: str) -> LimitError:
    return LimitError(f"{what} is longer than the limit of {MAX_LINE_BYTES // MIB} MiB")

"""The readers' stated limits; docs/limits.md explains each one."""

from relsvm.errors import LimitError

MIB = 2**20

MAX_FILE_BYTES = 512 * MIB
MAX_UNPACKED_BYTES = 256 * MIB
MAX_LINE_BYTES = 16 * MIB
MAX_LINES = 5_000_000
MAX_LABEL_CHARACTERS = 200
MAX_XML_DEPTH = 100
MAX_COLUMNS = 10_000
MAX_SLOTS = 20_000
# Lower, since every example of a KeLP file gets every slot that any of them has.
MAX_KELP_SLOTS = 100


def check_slots(count: int, limit: int = MAX_SLOTS) -> None:
    if count > limit:
        raise LimitError(f"more trees or vectors in one example than the limit of {limit:,}")

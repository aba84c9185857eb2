"""One scratch file, since the readers take paths."""

import tempfile
from pathlib import Path

_FOLDER = tempfile.TemporaryDirectory(prefix="relsvm-fuzz-")
FILE = Path(_FOLDER.name, "input")


def holding(data: bytes) -> Path:
    FILE.write_bytes(data)
    return FILE

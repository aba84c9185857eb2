"""How much memory a solver can count on."""

import math
import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_PROC, _GROUPS = Path("/proc"), Path("/sys/fs/cgroup")
# For each version of Linux's control groups: its folder, its limit, its use, and the part of that
# which is only files' pages.
_VERSIONS = (
    ("", "memory.max", "memory.current", "inactive_file"),
    ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)


def usable_memory() -> float:
    """In bytes: the least of the machine's, the container's and this process's limit."""
    return min((limit for limit, _ in _limits()), default=math.inf)


def free_memory() -> float:
    """In bytes: the least that is left under any of those. Only Linux tells what is in use."""
    return max(0, min((limit - used for limit, used in _limits()), default=math.inf))


def _limits() -> Iterator[tuple[float, float]]:
    """Each with what is used of it."""
    if os.name != "posix":
        return
    import resource

    total = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    available = _number(_PROC / "meminfo", "MemAvailable:")
    yield total, 0 if available is None else total - 1024 * available
    for kind, key in ((resource.RLIMIT_AS, "VmSize:"), (resource.RLIMIT_DATA, "VmData:")):
        if (own := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
            yield own, 1024 * (_number(_PROC / "self/status", key) or 0)
    for folder, limit_file, use_file, files in _limiting_groups(_PROC, _GROUPS, total):
        if (limit := _number(folder / limit_file)) is not None:
            used = _number(folder / use_file) or 0
            yield limit, used - (_number(folder / "memory.stat", files) or 0)


@cache
def _limiting_groups(proc: Path, groups: Path, total: int) -> list[tuple[Path, str, str, str]]:
    """A container sees its own group at the top, and any other process further down."""
    found = []
    for controller, limit_file, use_file, files in _VERSIONS:
        own = re.search(rf"^\d+:{controller}:/(.*)", _text(proc / "self/cgroup"), re.MULTILINE)
        group = Path(own[1] if own else "")
        for folder in (groups / controller / part for part in (group, *group.parents)):
            if (_number(folder / limit_file) or total) < total:
                found.append((folder, limit_file, use_file, files))
    return found


def _number(path: Path, key: str = "") -> int | None:
    found = re.search(rf"^{key}\s*(\d+)", _text(path), re.MULTILINE)
    return int(found[1]) if found else None


def _text(path: Path) -> str:
    return path.read_text(errors="replace") if os.access(path, os.R_OK) else ""

"""Printing text that came from a user's file."""

import re

# Control characters, and the marks that reorder or break what a terminal shows.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def terminal_safe(text: object, keep: str = "") -> str:
    r"""``text`` as it is, but with an escape character spelled ``\x1b``, and so on.

    ``keep`` lists those that may stay, such as ``"\n\t"`` for text of several lines.
    """
    return _UNSAFE.sub(lambda m: m[0] if m[0] in keep else ascii(m[0])[1:-1], str(text))

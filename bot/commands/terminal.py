"""Writing outside text where a terminal may read it."""

import re
import sys
from typing import TextIO

from bot.core import values

# What commands a terminal or reorders a line. Tabs and line feeds stay.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def inert(text: str) -> str:
    """A mark stands for each control character, since dropping one could join two figures."""
    return _CONTROL.sub("\ufffd", values.clean(text).replace("\r\n", "\n"))


def show(text: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    print(
        inert(text).encode(stream.encoding, "backslashreplace").decode(stream.encoding),
        file=stream,
        flush=True,
    )


def json_line(document: object) -> bytes:
    """UTF-8 in any locale, with every digit as it came and every control character escaped."""
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", values.dumps(document)).encode() + b"\n"

"""Reading what a source sent, without trusting its shape."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import httpx

from bot.core.values import Number, clean, loads

UNREADABLE = object()
# Padding ragged rows multiplies the widest by the number of them.
MAX_CELLS = 1_000_000
_LABEL = re.compile(r"[\w.-]{1,40}", re.ASCII)


@dataclass(frozen=True, slots=True)
class Reply:
    """A whole reply that is not a stream. `body` is `UNREADABLE` when `text` is not JSON."""

    request: httpx.Request
    status: int
    headers: httpx.Headers
    text: str
    body: Any


def parse(text: str) -> Any:
    try:
        return loads(text)
    except (ValueError, RecursionError):
        return UNREADABLE


def field(value: Any, path: str) -> Any:
    """The value at a dotted path such as `detail.message`, or None."""
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: Any, *paths: str) -> str:
    """The first text that is not blank."""
    found = (field(value, path) for path in paths)
    return next((clean(text) for text in found if isinstance(text, str) and text.strip()), "")


def list_at(value: Any, path: str) -> list[Any]:
    found = field(value, path)
    return found if isinstance(found, list) else []


def count_at(value: Any, path: str) -> int | None:
    """A whole number, sent as a number or as text."""
    found = field(value, path)
    text = found.text if isinstance(found, Number) else found
    whole = re.fullmatch(r"([0-9]{1,30})(?:\.0*)?", text) if isinstance(text, str) else None
    return int(whole[1]) if whole else None


def label(text: str) -> str:
    """A source's code word as it may go into the log, where prose must not."""
    return text if _LABEL.fullmatch(text) else "unnamed"


def distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(text.strip() for text in texts if text.strip()))


def shorten(text: str, limit: int, *, in_bytes: bool = False) -> str:
    """Cut between words, so that no figure loses its last digits."""
    if len(text.encode() if in_bytes else text) <= limit:
        return text
    head = (
        text.encode()[: limit - len("…".encode())].decode(errors="ignore") if in_bytes else text[: limit - 1]
    )
    space = max(head.rfind(" "), head.rfind("\n"))
    return (head[:space] if space > len(head) // 2 else head.rstrip("0123456789.,")).rstrip() + "…"


def duration(seconds: float) -> str:
    size, unit = (3600, "hour") if seconds > 7200 else (60, "minute") if seconds >= 60 else (1, "second")
    count = max(1, math.ceil(seconds / size))
    return f"{count:,} {unit}{'' if count == 1 else 's'}"

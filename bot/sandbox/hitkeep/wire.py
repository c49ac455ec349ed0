"""How HitKeep reads JSON bodies and words its refusals."""

import json
from collections.abc import Mapping
from typing import Any

from bot.sandbox.streaming import Failure


class Refusal(Exception):
    def __init__(self, status: int, body: str | dict[str, Any]) -> None:
        self.failure = Failure(status, f"{body}\n" if isinstance(body, str) else body)


def read_object(raw: bytes, *, limit: int, fields: Mapping[str, type], closed: bool) -> dict[str, Any] | None:
    """The body without its nulls, or None if HitKeep would not take it. `closed` forbids other fields."""
    if len(raw) > limit:
        return None
    try:
        body = json.loads(raw.decode(), object_pairs_hook=_without_repeats)
        json.dumps(body, ensure_ascii=False, allow_nan=False).encode()  # half a surrogate pair is refused
    except ValueError:
        return None
    if not has_shape(body, fields) or (closed and body.keys() - fields.keys()):
        return None
    return {name: value for name, value in body.items() if value is not None}


def has_shape(value: Any, fields: Mapping[str, type]) -> bool:
    return isinstance(value, dict) and all(
        isinstance(value.get(name), kind | None) for name, kind in fields.items()
    )


def write_json(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.replace("<", "\\u003c").replace(">", "\\u003e").replace("&", "\\u0026")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError("A name is repeated")
    return members

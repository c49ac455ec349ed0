"""Values exactly as a source sent them: numbers keep their digits, and text is always safe to store."""

import json
import re
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Number:
    """A JSON number as it was written. Neither a float nor a Decimal prints every number back unchanged."""

    text: str

    @property
    def value(self) -> Decimal | None:
        """None for NaN, the infinities and exponents past a Decimal's range: none has a place on a scale."""
        try:
            value = Decimal(self.text)
        except InvalidOperation:
            return None
        return value if value.is_finite() else None


Cell = str | Number | bool | None


def clean(text: str) -> str:
    """Put a visible mark in place of NUL and half surrogate pairs, which databases and UTF-8 refuse."""
    return _UNSTORABLE.sub(lambda found: "␀" if found[0] == "\x00" else "\ufffd", text)


def loads(text: str | bytes) -> Any:
    """Parse JSON with every number as a `Number`."""
    return json.loads(text, parse_int=Number, parse_float=Number, parse_constant=Number)


def dumps(value: Any) -> str:
    """The inverse of `loads`."""
    if isinstance(value, Number):
        return value.text
    if isinstance(value, dict):
        return "{" + ", ".join(f"{dumps(key)}: {dumps(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(dumps, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def to_cell(value: Any) -> Cell:
    """A value from `loads` as a cell; nested values become their JSON text."""
    if value is None or isinstance(value, Number | bool):
        return value
    return clean(value if isinstance(value, str) else dumps(value))

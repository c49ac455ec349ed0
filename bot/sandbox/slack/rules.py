"""A small vocabulary for shapes of JSON, with faults worded as Slack words them."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from typing import Any

Json = dict[str, Any]
Problem = tuple[str, str]  # The complaint and its JSON pointer.
Rule = Callable[[Any], list[Problem]]

counting_utf16 = ContextVar("counting_utf16", default=True)


def length(text: str) -> int:
    if text.isascii() or not counting_utf16.get():
        return len(text)
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def complain(complaint: str, pointer: str = "") -> list[Problem]:
    return [(complaint, pointer)]


def _under(key: str | int, problems: list[Problem]) -> list[Problem]:
    return [(complaint, f"/{key}{pointer}") for complaint, pointer in problems]


def string(most: float = math.inf, *, least: int = 1, pattern: str | None = None) -> Rule:
    def check(value: Any) -> list[Problem]:
        if not isinstance(value, str):
            return complain("must provide a string")
        if len(value) < least:
            return complain(f"must be more than {least - 1} characters")
        if length(value) > most:
            return complain(f"must be less than {most + 1} characters")
        if pattern and not re.fullmatch(pattern, value):
            return complain(f"input must match regex pattern: {pattern}")
        return []

    return check


def number(least: float = -math.inf, most: float = math.inf, *, whole: bool = False) -> Rule:
    def check(value: Any) -> list[Problem]:
        if not (type(value) is int or (type(value) is float and not whole and math.isfinite(value))):
            return complain("must provide an integer" if whole else "must provide a number")
        return [] if least <= value <= most else complain(f"must be between {least} and {most}")

    return check


def boolean(value: Any) -> list[Problem]:
    return [] if isinstance(value, bool) else complain("must provide a boolean")


def enum(*allowed: str) -> Rule:
    return lambda value: [] if value in allowed else complain("must be a valid enum value")


def nullable(rule: Rule) -> Rule:
    return lambda value: [] if value is None else rule(value)


def array(item: Rule, most: float = math.inf, *, least: int = 1) -> Rule:
    def check(value: Any) -> list[Problem]:
        if not isinstance(value, list):
            return complain("must provide an array")
        if len(value) < least:
            return complain(f"must provide at least {least} items")
        if len(value) > most:
            return complain(f"no more than {most} items allowed")
        problems = []
        for index, each in enumerate(value):
            if found := item(each):
                problems += _under(index, found)
        return problems

    return check


def shape(
    required: Mapping[str, Rule],
    optional: Mapping[str, Rule] | None = None,
    then: Callable[[Json], Iterable[str]] | None = None,
) -> Rule:
    """An object with these fields and no others. `then` relates the fields, once each is sound."""
    fields = {**required, **(optional or {})}

    def check(value: Any) -> list[Problem]:
        if not isinstance(value, dict):
            return complain("must provide an object")
        problems = [(f"missing required field: {key}", "") for key in required if key not in value]
        for key, each in value.items():
            if key in fields:
                if found := fields[key](each):
                    problems += _under(key, found)
            elif key != "type":
                problems += complain(f"invalid additional property: {key}")
        if then and not problems:
            return [(complaint, "") for complaint in then(value)]
        return problems

    return check


def typed(kinds: Mapping[str, Rule], only: Iterable[str] | None = None) -> Rule:
    """An object whose `type` picks its rule."""
    allowed = kinds if only is None else set(only)

    def check(value: Any) -> list[Problem]:
        if not isinstance(value, dict):
            return complain("must provide an object")
        kind = value.get("type")
        if not isinstance(kind, str) or kind not in allowed:
            return complain(f"unsupported type: {kind}", "/type")
        return kinds[kind](value)

    return check


def any_of(*keys: str) -> Callable[[Json], list[str]]:
    return lambda value: [] if any(key in value for key in keys) else [f"must define {' or '.join(keys)}"]


def one_of(*keys: str) -> Callable[[Json], list[str]]:
    complaint = f"must define exactly one of {', '.join(keys)}"
    return lambda value: [] if sum(key in value for key in keys) == 1 else [complaint]


def repeats(values: Iterable[Any]) -> bool:
    listed = list(values)
    return len(set(listed)) < len(listed)

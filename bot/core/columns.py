"""Which columns hold figures, and which only name the row."""

import re
from collections.abc import Sequence

from bot.core.table import Table
from bot.core.values import Number

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+|[%#]")
_DIGITS = re.compile(r"[0-9]{1,16}")

# What follows one of these qualifies the figure ("revenue per month") and does not name it.
_QUALIFIERS = frozenset({"per", "by", "of", "in", "for", "since", "to", "vs", "with", "from"})
_AGGREGATES = frozenset(
    {"count", "cnt", "n", "sum", "total", "avg", "average", "mean", "median", "distinct", "unique", "pct"}
)
_RELATIVE = frozenset({"this", "last", "previous", "prev", "prior", "next", "current"})
_IDENTIFIERS = frozenset(
    {"id", "uuid", "pk", "fk", "key", "code", "zip", "zipcode", "postcode", "plz", "sku", "ean", "upc"}
    | {"isbn", "gtin", "phone", "ref", "version", "status", "port", "timestamp", "ts", "epoch", "at"}
    | {"orderid", "userid", "customerid", "productid", "accountid", "siteid"}
)
_NUMBERINGS = frozenset({"number", "num", "no", "nr", "#"})
_YEARS = range(1800, 2200)
_CALENDAR: dict[str, Sequence[int]] = {
    **dict.fromkeys(("year", "yr", "fy", "cohort", "period", "date", "yearmonth"), _YEARS),
    **dict.fromkeys(("quarter", "qtr"), range(1, 5)),
    "month": range(13),
    **dict.fromkeys(("week", "wk", "isoweek"), range(54)),
    **dict.fromkeys(("day", "doy"), range(367)),
    **dict.fromkeys(("weekday", "dow", "isodow", "dayofweek"), range(8)),
    **dict.fromkeys(("hour", "hr"), range(25)),
    "minute": range(60),
}


def measure_columns(table: Table) -> tuple[int, ...]:
    """The positions of the columns that hold figures. Each has a number, and nothing else but nulls."""
    if table.plot and table.plot.series:
        return tuple(at for at in table.plot.series if _numbers(table, at))
    axis = table.plot.x if table.plot else None
    return tuple(
        at
        for at, name in enumerate(table.columns)
        if at != axis and (numbers := _numbers(table, at)) and not _is_label(name, numbers)
    )


def _numbers(table: Table, at: int) -> list[Number]:
    """Empty when the column holds anything but numbers and nulls."""
    cells = [row[at] for row in table.rows if row[at] is not None]
    numbers = [cell for cell in cells if isinstance(cell, Number)]
    return numbers if len(numbers) == len(cells) else []


def _is_label(name: str, numbers: list[Number]) -> bool:
    words = [word.lower() for word in _WORD.findall(name)]
    cut = next((at for at, word in enumerate(words) if at and word in _QUALIFIERS), len(words))
    subject = words[:cut]
    if not subject or subject[0] in _AGGREGATES:
        return False
    # EXTRACT gives 2026.0 on some databases.
    wholes = [whole for whole, _, rest in (n.text.partition(".") for n in numbers) if not rest.strip("0")]
    if len(wholes) < len(numbers):
        return False
    noun = subject[-1]
    if noun in _IDENTIFIERS or subject[0] == "id":
        return True
    if noun in _NUMBERINGS:
        return words[cut : cut + 1] != ["of"]
    if noun in _CALENDAR and _RELATIVE.isdisjoint(subject):
        # The bare word names a period whatever it holds; "revenue_month" does only if its values could.
        return len(subject) == 1 or all(_is_period(whole, _CALENDAR[noun]) for whole in wholes)
    return False


def _is_period(digits: str, span: Sequence[int]) -> bool:
    """Within the unit's span, or written after its year as in 202601."""
    if not _DIGITS.fullmatch(digits):
        return False
    return int(digits) in span or (len(digits) in (6, 8) and int(digits[:4]) in _YEARS)

"""From what is being asked to SQL, its rows, and an explanation worked out from those rows."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from bot.sandbox.factql.grammar import Intent
from bot.sandbox.factql.periods import UNITS, Period
from bot.sandbox.factql.shop import Shop
from bot.sandbox.phrases import NOTE

INLINE_ROWS = 10
SUGGESTIONS = ("Top 5 customers by spend", "Revenue by region", "How many orders today?")

_MEASURES = {
    "revenue": ("COALESCE(SUM(o.total_cents), 0) / 100.0", "revenue"),
    "orders": ("COUNT(*)", "the number of orders"),
    "units": ("COALESCE(SUM(o.quantity), 0)", "the number of units sold"),
    "customers": ("COUNT(DISTINCT o.customer_id)", "the number of customers who ordered"),
    "average_order": ("ROUND(AVG(o.total_cents)) / 100.0", "the average order"),
}
_DIMENSIONS = {
    "customer": "c.name",
    "region": "c.region",
    "country": "c.country",
    "product": "p.name",
    "category": "p.category",
    "day": "o.ordered_on",
    "week": "date(o.ordered_on, '-6 days', 'weekday 1')",
    "month": "strftime('%Y-%m', o.ordered_on)",
    "quarter": "strftime('%Y-Q', o.ordered_on) || ((strftime('%m', o.ordered_on) + 2) / 3)",
    "year": "strftime('%Y', o.ordered_on)",
}
_JOINS = {"c.": "JOIN customers c ON c.id = o.customer_id", "p.": "JOIN products p ON p.id = o.product_id"}


@dataclass(frozen=True)
class Answer:
    sql: str
    columns: list[str]
    rows: list[list[Any]]
    explanation: str


def answer(intent: Intent, shop: Shop, *, match_nothing: bool = False) -> Answer:
    intent = _with_window(intent, shop.today)
    sql = _sql(intent, shop.today, match_nothing)
    columns, rows = shop.table(sql)
    return Answer(sql, columns, rows, f"{_explain(intent, rows)}\n\n{NOTE.format(service='FactQL')}")


def _is_series(intent: Intent) -> bool:
    return bool(intent.groups) and intent.groups[0] in UNITS and not intent.top


def _with_window(intent: Intent, today: date) -> Intent:
    """A series with no period covers the latest stretch, as an analyst's would."""
    if intent.period or not _is_series(intent) or intent.groups[0] == "year":
        return intent
    unit = intent.groups[0]
    length = 3 if len(intent.groups) > 1 else 6 if unit == "quarter" else INLINE_ROWS
    return replace(intent, period=Period.latest(unit, length, today))


def _filter_values(intent: Intent) -> dict[str, list[str]]:
    return {name: [value for of, value in intent.filters if of == name] for name, _ in intent.filters}


def _sql(intent: Intent, today: date, match_nothing: bool) -> str:
    assert intent.measure
    filters = _filter_values(intent)
    selected = [f"{_DIMENSIONS[name]} AS {name}" for name in intent.groups]
    selected.append(f"{_MEASURES[intent.measure][0]} AS {intent.measure}")
    tables = {_DIMENSIONS[name][:2] for name in (*intent.groups, *filters)}
    conditions = intent.period.conditions("o.ordered_on", today) if intent.period else []
    for name, values in filters.items():
        listed = ", ".join(f"'{value}'" for value in values)
        conditions.append(_DIMENSIONS[name] + (f" IN ({listed})" if len(values) > 1 else f" = {listed}"))

    lines = ["SELECT " + ",\n       ".join(selected), "FROM orders o"]
    lines += [join for alias, join in _JOINS.items() if alias in tables]
    if conditions:
        lines.append("WHERE " + "\n  AND ".join(conditions))
    if intent.groups:
        groups = ", ".join(intent.groups)
        ranking = f"{intent.measure}{'' if intent.lowest_first else ' DESC'}, "
        lines += [f"GROUP BY {groups}", f"ORDER BY {'' if _is_series(intent) else ranking}{groups}"]
    if match_nothing or (intent.top and intent.groups):
        lines.append(f"LIMIT {0 if match_nothing else intent.top}")
    return "\n".join(lines)


def _explain(intent: Intent, rows: list[list[Any]]) -> str:
    assert intent.measure
    scope = "".join(f" for {' and '.join(values)}" for values in _filter_values(intent).values())
    scope += f" {intent.period or 'to date'}"
    if not rows or rows[0][-1] is None:
        return f"No orders were found{scope}."
    subject = _MEASURES[intent.measure][1].capitalize() + scope
    if not intent.groups:
        return f"{subject} was **{rows[0][0]:,}**."

    def label(row: list[Any]) -> str:
        return ", ".join(row[:-1])

    first, last = rows[0], rows[-1]
    if len(rows) == 1 and not intent.top:
        return f"{subject} was **{first[-1]:,}**, all of it under **{label(first)}**."
    if _is_series(intent):
        high, low = max(rows, key=lambda row: row[-1]), min(rows, key=lambda row: row[-1])
        return (
            f"{subject} was highest in **{label(high)}** at **{high[-1]:,}**, "
            f"and lowest in {label(low)} at {low[-1]:,}."
        )
    end = "lowest" if intent.lowest_first else "highest"
    text = f"{subject} is {end} for **{label(first)}**, at **{first[-1]:,}**."
    if len(rows) > 1:
        text += f" Next is {label(rows[1])} at {rows[1][-1]:,}"
        text += (
            f", and the last of these {len(rows)} is {label(last)} at {last[-1]:,}." * (len(rows) > 2) or "."
        )
    return text

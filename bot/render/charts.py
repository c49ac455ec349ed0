"""Slack's native charts: the one that a source asked for, or one chosen from the rows if none misleads."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from bot.core.columns import measure_columns
from bot.core.table import Table
from bot.core.values import Cell, Number
from bot.render import limits
from bot.render.blocks import Block
from bot.render.budget import size
from bot.render.limits import shorten
from bot.render.periods import moment, unbroken
from bot.render.text import portion, short_cell

MOST_TABLES = 6  # in one message; the rest are named
_ROOM = 3_000  # for a message's charts together, since a chart can't be shortened
_MOST_CHOSEN_SERIES = 6
_WIDEST_SCALE = 10  # how many times one measure's peak may be another's on a shared axis
_FEWEST_LINE_POINTS = 3
_LONGEST_LABEL = 200
_LONGEST_NUMBER = 40
_YEARLY = re.compile("year|yr|fy|period|date|cohort", re.IGNORECASE)
_MIDNIGHT = ("T00:00:00Z", "T00:00:00", " 00:00:00", "T00:00:00+00:00", " 00:00:00+00:00")


@dataclass(frozen=True, slots=True)
class Series:
    name: str
    cells: Sequence[Cell]


@dataclass(frozen=True, slots=True)
class Chart:
    kind: str
    title: str
    labels: Sequence[str]
    series: Sequence[Series]


def native_charts(tables: Sequence[Table]) -> dict[int, Block]:
    """The charts that one message has room for, by their table's position."""
    blocks: dict[int, Block] = {}
    room = _ROOM
    for position, table in enumerate(tables[:MOST_TABLES]):
        chart = requested(table, limits.CHART_POINTS) if table.plot else _chosen(table)
        block = _block(chart, table) if chart else None
        if block and len(blocks) < limits.CHARTS and size(block) <= room:
            blocks[position] = block
            room -= size(block)
    return blocks


def requested(table: Table, most_points: int) -> Chart | None:
    plot = table.plot
    if not plot or plot.kind == "table" or plot.x is None or not plot.series:
        return None
    if not 0 < len(table.rows) <= most_points or len(plot.series) > limits.CHART_SERIES:
        return None
    series = _series(table, plot.series)
    title = table.title if table.title.strip() else _title(table, plot.series, plot.x)
    return Chart(plot.kind, title, _labels(table, plot.x), series)


def full_title(chart: Chart, table: Table, limit: int) -> str:
    part = f" ({portion(table)})" if table.partial else ""
    return shorten(shorten(chart.title, limit - len(part)) + part, limit)


def point(cell: Cell) -> float | None:
    """A cell's place on an axis. None too for a number so large that a float would change its whole part."""
    if not isinstance(cell, Number) or len(cell.text) > _LONGEST_NUMBER or (value := cell.value) is None:
        return None
    nearest = float(value)
    if abs(nearest) >= 2**53:
        return None
    return int(nearest) if nearest.is_integer() else nearest


def drawn_exactly(cell: Cell) -> bool:
    """Whether a chart, which holds floats, says all that this cell does."""
    if isinstance(cell, Number) and (place := point(cell)) is not None:
        return Decimal(repr(place)) == cell.value
    return cell is None


def _labels(table: Table, column: int) -> list[str]:
    labels = [short_cell(row[column], _LONGEST_LABEL) for row in table.rows]
    for midnight in _MIDNIGHT:
        if all(label.endswith(midnight) and moment(label) for label in labels):
            return [label.removesuffix(midnight) for label in labels]
    return labels


def _name(table: Table, column: int) -> str:
    return short_cell(table.columns[column], _LONGEST_LABEL)


def _series(table: Table, columns: Sequence[int]) -> list[Series]:
    return [Series(_name(table, column), [row[column] for row in table.rows]) for column in columns]


def _title(table: Table, measures: Sequence[int], *by: int) -> str:
    what, how = (" and ".join(_name(table, column) for column in columns) for columns in (measures, by))
    title = f"{what} by {how}".replace("_", " ")
    return title[0].upper() + title[1:]


def _chosen(table: Table) -> Chart | None:
    if not 2 <= len(table.rows) <= limits.CHART_POINTS * _MOST_CHOSEN_SERIES:
        return None
    if len(table.columns) > limits.TABLE_COLUMNS:
        return None
    measures = measure_columns(table)
    labels = {
        column: _labels(table, column) for column in range(len(table.columns)) if column not in measures
    }
    labels = {column: texts for column, texts in labels.items() if len(set(texts)) > 1}
    if not 0 < len(measures) <= _MOST_CHOSEN_SERIES:
        return None
    timed = [column for column, texts in labels.items() if _is_time(table, column, texts)]
    unique = [column for column, texts in labels.items() if len(set(texts)) == len(texts)]
    # A name makes a better axis than the id or date beside it.
    named = [column for column in unique if column not in timed and isinstance(table.rows[0][column], str)]
    if axes := named or (unique if len(labels) == 1 else []):
        axis = axes[0]
        chart = Chart("bar", _title(table, measures, axis), labels[axis], _series(table, measures))
        if not _one_scale(chart.series):
            return None
    elif len(labels) == 2 and len(measures) == 1:
        axis, split = sorted(labels, key=lambda column: (column not in timed, -len(set(labels[column]))))
        chart = _pivoted(
            table, labels[axis], labels[split], measures[0], _title(table, measures, axis, split)
        )
        if len(chart.series) > _MOST_CHOSEN_SERIES or len(chart.labels) * len(chart.series) != len(
            table.rows
        ):
            return None
    else:
        return None
    return _over_time(chart) if axis in timed else chart


def _is_time(table: Table, column: int, labels: list[str]) -> bool:
    # Order numbers 2001 to 2005 are not years.
    could_be = isinstance(table.rows[0][column], str) or _YEARLY.search(_name(table, column))
    return bool(could_be) and all(map(moment, labels))


def _pivoted(table: Table, axis: list[str], split: list[str], measure: int, title: str) -> Chart:
    cells = {(label, name): row[measure] for label, name, row in zip(axis, split, table.rows, strict=True)}
    labels = list(dict.fromkeys(axis))
    series = [Series(name, [cells.get((label, name)) for label in labels]) for name in dict.fromkeys(split)]
    return Chart("bar", title, labels, series)


def _one_scale(series: Sequence[Series]) -> bool:
    peaks = [max(abs(point(cell) or 0) for cell in each.cells) for each in series]
    return 0 < max(peaks) <= _WIDEST_SCALE * min(peaks)


def _over_time(chart: Chart) -> Chart | None:
    timeline = sorted((start, at) for at, label in enumerate(chart.labels) if (start := moment(label)))
    order = [at for _, at in timeline]
    is_line = len(order) >= _FEWEST_LINE_POINTS
    if is_line and not unbroken([start for start, _ in timeline]):
        return None
    return replace(
        chart,
        kind="line" if is_line else "bar",
        labels=[chart.labels[at] for at in order],
        series=[Series(each.name, [each.cells[at] for at in order]) for each in chart.series],
    )


def _block(chart: Chart, table: Table) -> Block | None:
    """None where Slack's chart can't hold it: too many points, a gap, or labels that become the same."""
    labels = [shorten(label, limits.CHART_LABEL) for label in chart.labels]
    names = [shorten(each.name, limits.CHART_LABEL) for each in chart.series]
    if len(labels) > limits.CHART_POINTS or any(len(set(texts)) < len(texts) for texts in (labels, names)):
        return None
    points = [[point(cell) for cell in each.cells] for each in chart.series]
    if any(None in values for values in points):
        return None
    series = [
        {
            "name": name,
            "data": [{"label": label, "value": value} for label, value in zip(labels, values, strict=True)],
        }
        for name, values in zip(names, points, strict=True)
    ]
    return {
        "type": "data_visualization",
        "title": full_title(chart, table, limits.CHART_TITLE),
        "chart": {"type": chart.kind, "series": series, "axis_config": {"categories": labels}},
    }

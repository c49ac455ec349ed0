"""What changed since the run before, in words."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from bot.core.changes import Changes, Move, TableChanges
from bot.core.values import Cell
from bot.render.blocks import bullets, context, paragraph, rich_text, section, span
from bot.render.budget import Shown, cost
from bot.render.text import cell_text, count, short_cell

_MOST_LINES = 10
_LONGEST_VALUE = 80


def verdict(changes: Changes) -> str:
    """One line on the query and on how far the comparison holds."""
    if changes.changed:
        rows = "The result changed since the last run:"
    elif any(table.partial for table in changes.tables):
        rows = "No change in the rows compared."
    elif not changes.tables:
        rows = ""
    else:
        rows = "The result is the same." if changes.query_changed else "No change since the last run."
    query = {
        None: "",
        False: "Same query.",
        True: "Query changed, so the figures may not be comparable.",
    }[changes.query_changed]
    return f"{query} {rows}".strip()


def caveat(changes: Changes) -> str:
    partial = changes.changed and any(table.partial for table in changes.tables)
    return "Only part of the result could be compared." if partial else ""


def differences(changes: Changes, show: Callable[[Cell], str] = cell_text) -> Iterator[str]:
    for table in changes.tables:
        title = f"{show(table.title)}: " if table.title and len(changes.tables) > 1 else ""
        if table.changed:
            yield from (title + line for line in _lines(table, show))


def comparison_shown(changes: Changes, room: int) -> Shown:
    cut = False

    def show(cell: Cell) -> str:
        nonlocal cut
        text = short_cell(cell, _LONGEST_VALUE)
        cut |= text != cell_text(cell)
        return text

    lines = []
    for line in islice(differences(changes, show), _MOST_LINES):
        room -= cost(line)
        if room < 0:
            break
        lines.append(line)
    more = sum(_line_count(table) for table in changes.tables if table.changed) - len(lines)
    blocks = [paragraph(verdict(changes), bold=True)] if verdict(changes) else []
    if lines:
        blocks.append(rich_text(bullets(*(section(span(line)) for line in lines))))
    rest = f"And {count(more, 'more change')}." if more else ""
    if after := f"{rest} {caveat(changes)}".strip():
        blocks.append(context(after))
    return Shown(blocks, cut or more > 0)


def _summary(table: TableChanges) -> list[str]:
    """What can be said of a table as a whole."""
    lines = []
    grown = table.total_after - table.total_before
    if grown and (table.partial or not table.matched):
        lines.append(f"Rows in all: {table.total_before} → {table.total_after} ({grown:+})")
    if not table.matched:
        lines.append("The rows differ, and can't be matched one to one.")
    elif not (lines or table.moves or table.new_rows or table.gone_rows):
        lines.append("The rows shown differ.")
    return lines


def _line_count(table: TableChanges) -> int:
    return len(_summary(table)) + len(table.moves) + len(table.new_rows) + len(table.gone_rows)


def _lines(table: TableChanges, show: Callable[[Cell], str]) -> Iterator[str]:
    yield from _summary(table)
    # Ahead of the moves, which are many and would leave these unnamed.
    yield from (f"New: {_row(row, show)}" for row in table.new_rows)
    yield from (f"Gone: {_row(row, show)}" for row in table.gone_rows)
    yield from (_move(move, show) for move in table.moves)


def _row(cells: Sequence[Cell], show: Callable[[Cell], str]) -> str:
    return " · ".join(map(show, cells))


def _move(move: Move, show: Callable[[Cell], str]) -> str:
    line = f"{_row((*move.row, move.column), show)}: {show(move.before)} → {show(move.after)}"
    if move.difference is None:
        return line
    sign = "" if move.difference.text.startswith(("+", "-")) else "+"
    return f"{line} ({sign}{show(move.difference)})"

"""A table's rows as a headline, a list of fields or a grid."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from bot.core.table import Table
from bot.core.values import Cell, Number
from bot.render import limits
from bot.render.blocks import Block, context, header, paragraph, preformatted, rich_text, section, span
from bot.render.budget import Shown, cost, fair_share
from bot.render.card import Style
from bot.render.limits import shorten
from bot.render.text import aligned, cell_text, count, numeric_columns, portion, rows_note, short_cell

_FIELDS_FROM_COLUMNS = 4
_MOST_FIELDS = 40
_LONGEST_HEADLINE = 60
_LONGEST_CELL = 300
_SHORTEST_CUT = 24  # text cut shorter than this says nothing, so rows go instead
_FEWEST_ROWS = 5  # with room for fewer, columns go instead
_CODE_ROWS = 25  # nothing pages a code block
_PAGE = 10
_HIDDEN_NAMES = 300
_EXACT_INTEGER_DIGITS = 18


@dataclass(frozen=True, slots=True)
class _Grid:
    """The top left corner of a table, as much as there is room for."""

    lines: list[list[str]]  # the header, then the rows
    rows: Sequence[Sequence[Cell]]
    shortened: bool


def is_grid(table: Table) -> bool:
    one_row = len(table.rows) == 1 and not table.partial
    return bool(table.rows and table.columns) and not (
        one_row and not 1 < len(table.columns) < _FIELDS_FROM_COLUMNS
    )


def rows_shown(table: Table, style: Style, titled: bool, room: int) -> Shown:
    """`titled` is False where a chart above already carries the title."""
    title = shorten(table.title, limits.CAPTION) if titled else ""
    heading = [paragraph(title, bold=True)] if title.strip() else []
    if not table.rows or not table.columns:
        return Shown([*heading, context(rows_note(table) if table.partial else "No rows.")])
    if len(table.columns) == 1 and not is_grid(table):
        value = _single_value(table, room)
        return Shown(heading + value.blocks, value.cut)
    if not is_grid(table):
        grid = _corner(table, 1, _MOST_FIELDS, room)
        blocks = [*heading, _fields(grid)]
    elif style is Style.NATIVE:
        grid = _corner(table, limits.DATA_TABLE_ROWS, limits.TABLE_COLUMNS, room)
        blocks = [_data_table(grid, title.strip() or _row_count(table, len(grid.rows)))]
    elif style is Style.TABLE:
        grid = _corner(table, limits.TABLE_ROWS, limits.TABLE_COLUMNS, room)
        blocks = [*heading, _plain_table(grid)]
    else:
        grid = _corner(table, _CODE_ROWS, limits.TABLE_COLUMNS, room)
        blocks = [*heading, rich_text(preformatted(aligned(grid.lines, numeric_columns(grid.rows))))]
    notes = _notes(table, grid, room)
    whole = len(grid.rows) == len(table.rows) and len(grid.lines[0]) == len(table.columns)
    return Shown([*blocks, context(" ".join(notes))] if notes else blocks, grid.shortened or not whole)


def _row_count(table: Table, shown: int) -> str:
    whole = shown == len(table.rows) and not table.partial
    return count(shown, "row") if whole else f"{portion(table, shown).capitalize()} rows"


def _single_value(table: Table, room: int) -> Shown:
    name, cell = table.columns[0], table.rows[0][0]
    text = short_cell(cell, min(room, limits.TEXT))
    label = [context(shorten(name, limits.HEADER))] if name.strip() else []
    value = header(text) if len(text) <= _LONGEST_HEADLINE and text.isprintable() else paragraph(text)
    return Shown([*label, value], text != cell_text(cell) or not limits.fits(name, limits.HEADER))


def _corner(table: Table, most_rows: int, most_columns: int, room: int) -> _Grid:
    """Shorten long text first, then leave out rows, then columns. Numbers stay whole."""
    cells = [line[:most_columns] for line in (table.columns, *table.rows[:most_rows])]
    costs = [[cost(short_cell(cell, _LONGEST_CELL)) for cell in line] for line in cells]
    least = [
        [
            each if isinstance(cell, Number) else min(each, _SHORTEST_CUT)
            for cell, each in zip(*pair, strict=True)
        ]
        for pair in zip(cells, costs, strict=True)
    ]
    width, height = len(cells[0]), len(cells)
    while width > 1 and sum(sum(line[:width]) for line in least[: _FEWEST_ROWS + 1]) > room:
        width -= 1
    needed = sum(sum(line[:width]) for line in least)
    while height > 2 and needed > room:
        height -= 1
        needed -= sum(least[height][:width])
    cells = [line[:width] for line in cells[:height]]

    kept = [pair for line, each in zip(cells, costs, strict=False) for pair in zip(line, each, strict=False)]
    for_text = room - sum(each for cell, each in kept if isinstance(cell, Number))
    share = fair_share((each for cell, each in kept if not isinstance(cell, Number)), for_text)
    longest = min(_LONGEST_CELL, max(share, _SHORTEST_CUT) - cost(""))
    lines = [
        [short_cell(cell, _LONGEST_CELL if isinstance(cell, Number) else longest) for cell in line]
        for line in cells
    ]
    return _Grid(lines, cells[1:], lines != [[cell_text(cell) for cell in line] for line in cells])


def _notes(table: Table, grid: _Grid, room: int) -> list[str]:
    notes = []
    if table.partial or len(grid.rows) < len(table.rows):
        notes.append(rows_note(table, len(grid.rows)))
    if hidden := table.columns[len(grid.lines[0]) :]:
        longest = min(room, _HIDDEN_NAMES)
        names = ", ".join(short_cell(name, limits.HEADER) for name in hidden[:longest])
        notes.append(f"{count(len(hidden), 'column')} not shown: {shorten(names, longest)}")
    return notes


def _fields(grid: _Grid) -> Block:
    names, values = grid.lines
    spans = [
        part
        for name, value in zip(names, values, strict=True)
        for part in (span(f"{name}: ", "bold"), span(f"{value}\n"))
    ]
    spans[-1] = span(values[-1])
    return rich_text(section(*spans))


def _raw_rows(grid: _Grid) -> list[list[Block]]:
    return [[{"type": "raw_text", "text": text} for text in line] for line in grid.lines]


def _plain_table(grid: _Grid) -> Block:
    settings = [
        {"align": "right"} if numeric else {"is_wrapped": True} for numeric in numeric_columns(grid.rows)
    ]
    return {"type": "table", "column_settings": settings, "rows": _raw_rows(grid)}


def _data_table(grid: _Grid, caption: str) -> Block:
    rows = _raw_rows(grid)
    for position, numeric in enumerate(numeric_columns(grid.rows)):
        keys = _sort_keys([row[position] for row in grid.rows]) if numeric else []
        for row, key in zip(rows[1:], keys, strict=False):
            row[position].update(type="raw_number", value=key)
    return {"type": "data_table", "caption": caption, "page_size": _PAGE, "rows": rows}


def _sort_keys(column: list[Cell]) -> list[float]:
    """Slack sorts a column as numbers only if every cell has a value, so a null gets one below the rest."""
    numbers = {cell: _sort_key(cell) for cell in column if isinstance(cell, Number)}
    lowest = 2 * min(0, *numbers.values()) - 1
    if not all(map(math.isfinite, (lowest, *numbers.values()))):
        return []
    return [numbers[cell] if isinstance(cell, Number) else lowest for cell in column]


def _sort_key(number: Number) -> float:
    if len(number.text) > _LONGEST_CELL:
        return math.nan
    exact = len(number.text) <= _EXACT_INTEGER_DIGITS and number.text.removeprefix("-").isdecimal()
    return int(number.text) if exact else float(number.text)

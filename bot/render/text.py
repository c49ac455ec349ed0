"""Values and tables as plain text."""

from collections.abc import Sequence

from tabulate import tabulate

from bot.core.table import Table
from bot.core.values import Cell, Number
from bot.render.limits import shorten

NULL = "(null)"
EMPTY = "(empty)"
LONG_NUMBER = "(long number)"

# Anything that would break a line, shift a column or command a terminal gets a visible mark.
_MARKS = {
    **{code: 0x2400 + code for code in range(0x20)},
    **dict.fromkeys(range(0x7F, 0xA0), 0xFFFD),
    **dict.fromkeys(map(ord, "\n\u2028\u2029"), ord("↵")),
    ord("\t"): ord("⇥"),
}
# One very long cell would pad every other row to its width.
_MOST_PADDING = 50


def cell_text(cell: Cell) -> str:
    """Text that could be taken for null, for empty or for nothing at all is put in quotes."""
    if isinstance(cell, Number):
        return cell.text
    if cell is None:
        return NULL
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if cell in (NULL, EMPTY) or cell.isspace():
        return f'"{cell}"'
    return cell or EMPTY


def short_cell(cell: Cell, limit: int) -> str:
    """A number is shown whole or not at all."""
    if isinstance(cell, Number):
        return cell.text if len(cell.text) <= limit else LONG_NUMBER
    return shorten(cell_text(cell), limit)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def portion(table: Table, shown: int | None = None) -> str:
    """Such as "10 of 140", or "first 10" where the source said only that there are more."""
    shown = len(table.rows) if shown is None else shown
    if table.truncated and table.total_rows <= len(table.rows):
        return f"first {shown}"
    return f"{shown} of {max(table.total_rows, len(table.rows))}"


def rows_note(table: Table, shown: int | None = None) -> str:
    advice = shorten(table.partial_advice, 300) if table.partial else ""
    return f"{portion(table, shown).capitalize()} rows. {advice}".strip()


def numeric_columns(rows: Sequence[Sequence[Cell]]) -> list[bool]:
    """For each column, whether it holds numbers and nothing else but nulls."""
    return [set(map(type, column)) - {type(None)} == {Number} for column in zip(*rows, strict=True)]


def aligned(lines: Sequence[Sequence[str]], right: Sequence[bool]) -> str:
    """Lay out a header and its rows, a line each. `right` says which columns are set flush right."""
    cells = [[text.replace("\r\n", "\n").translate(_MARKS) for text in line] for line in lines]
    widths = [[len(text) + 2 for text in column] for column in zip(*cells, strict=True)]
    if sum(map(max, widths)) * len(cells) > _MOST_PADDING * sum(map(sum, widths)):
        return "\n".join(" | ".join(line) for line in cells)
    return tabulate(
        cells[1:],
        headers=cells[0],
        disable_numparse=True,
        preserve_whitespace=True,
        colalign=["right" if flush else "left" for flush in right] if cells[1:] else None,
    )


def text_table(table: Table) -> str:
    if not table.columns:
        return ""
    lines = [[cell_text(cell) for cell in line] for line in (table.columns, *table.rows)]
    return aligned(lines, numeric_columns(table.rows))

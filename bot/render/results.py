"""An answer's tables, each as its chart, its rows or both."""

from functools import partial

from bot.core.table import Table
from bot.render import limits
from bot.render.blocks import Block, context, picture
from bot.render.budget import Part, Shown, size, text_part
from bot.render.card import Card, Style
from bot.render.charts import MOST_TABLES, drawn_exactly, native_charts
from bot.render.limits import shorten
from bot.render.tables import is_grid, rows_shown
from bot.render.text import count, rows_note

_NAMES = 300


def result_parts(card: Card, style: Style) -> list[Part]:
    tables = card.answer.tables
    charts = _charts(card, style) if card.answer.outcome else {}
    parts: list[Part] = []
    grid_style = style
    # Among several results, a chart that holds every value stands for its rows.
    alone = [position for position in charts if len(tables) > 1 and _all_drawn(tables[position])]
    for position, table in enumerate(tables[:MOST_TABLES]):
        if position in alone:
            parts.append(partial(_chart_alone, charts[position], table))
            continue
        parts.append(partial(_with_rows, charts.get(position), table, grid_style))
        if is_grid(table):
            grid_style = max(style, Style.CODE)  # Slack may take only one table block in a message
    if alone:
        parts.append(text_part("Show all has the rows behind each chart.", context))
    if len(tables) > MOST_TABLES:
        parts.append(partial(_named, tables[MOST_TABLES:]))
    return parts


def _charts(card: Card, style: Style) -> dict[int, Block]:
    tables = card.answer.tables
    pictures = {
        position: picture(tables[position].title, file_id)
        for position, file_id in card.pictures
        if style <= Style.TABLE and position < len(tables)
    }
    return pictures | (native_charts(tables) if style is Style.NATIVE else {})


def _all_drawn(table: Table) -> bool:
    plot = table.plot
    if not plot or len({plot.x, *plot.series}) < len(table.columns):
        return False
    return all(drawn_exactly(row[column]) for row in table.rows for column in plot.series)


def _chart_alone(chart: Block, table: Table, room: int) -> Shown:
    if size(chart) > room:
        return rows_shown(table, Style.CODE, True, room)
    return Shown([chart, context(rows_note(table))] if table.partial else [chart], cut=True)


def _with_rows(chart: Block | None, table: Table, style: Style, room: int) -> Shown:
    """A chart can't be shortened, so it goes once it would take most of the room."""
    if not chart or 2 * size(chart) > room:
        return rows_shown(table, style, True, room)
    rows = rows_shown(table, style, False, room - size(chart))
    return Shown([chart, *rows.blocks], rows.cut)


def _named(tables: tuple[Table, ...], room: int) -> Shown:
    titles = ", ".join(shorten(table.title, limits.CAPTION) or "untitled" for table in tables[:_NAMES])
    note = f"{count(len(tables), 'more result')} in Download CSV: {shorten(titles, min(room, _NAMES))}"
    return Shown([context(note)], cut=True)

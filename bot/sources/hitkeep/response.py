"""HitKeep's finished answer: its text, charts, citations and actions."""

import re
from typing import Any

from bot.core.events import Answered, Event, Explanation, Interrupted, Link, References, Rows
from bot.core.table import Plot, Table
from bot.core.values import clean, to_cell
from bot.sources.hitkeep.server import Server
from bot.sources.wire import MAX_CELLS, distinct, field, list_at, text_at

_PAGE = re.compile(r"(?:/[\w-]+)+/?", re.ASCII)
_EXPORT = re.compile(r"/api/sites/[\w-]+/takeout\?format=(xlsx|json|csv|ndjson)", re.ASCII)
_UNREADABLE = Interrupted("HitKeep's answer could not be read. Retry to ask again.", "unreadable final")


def final_events(response: Any, server: Server) -> list[Event]:
    text = text_at(response, "answer_markdown")
    charts = [chart for chart in list_at(response, "charts") if isinstance(chart, dict)]
    tables = tuple(table for chart in charts if (table := _table(chart)))
    if not (text or tables) or len(tables) < len(charts):
        return [_UNREADABLE]
    citations = distinct(text_at(citation, "label") for citation in list_at(response, "citations"))
    links = {link.url: link for action in list_at(response, "actions") if (link := _link(action, server))}
    return [Explanation(text), Rows(tables), References(citations, tuple(links.values())), Answered()]


def _table(chart: dict[str, Any]) -> Table | None:
    """Keys arrive sorted, so the axis and the series go first. What can't be drawn is shown as a table."""
    rows = [row for row in list_at(chart, "rows") if isinstance(row, dict)]
    present = dict.fromkeys(key for row in rows for key in row)

    def has(key: Any) -> bool:
        return isinstance(key, str) and key != "" and (key in present or not rows)

    axis = [chart["x_key"]] if has(chart.get("x_key")) else []
    labels = {
        key: text_at(series, "label") or key
        for series in list_at(chart, "series")
        if has(key := field(series, "key")) and key not in axis
    }
    keys = list(dict.fromkeys([*axis, *labels, *present]))
    if len(keys) * len(rows) > MAX_CELLS:
        return None
    kind = chart.get("type")
    drawn = axis and labels and kind in ("line", "bar")
    return Table(
        columns=tuple(clean(labels.get(key, key)) for key in keys),
        rows=tuple(tuple(to_cell(row.get(key)) for key in keys) for row in rows),
        total_rows=len(rows),
        title=text_at(chart, "title"),
        plot=Plot(chart["type"], 0, tuple(range(1, 1 + len(labels)))) if drawn else Plot("table"),
    )


def _link(action: Any, server: Server) -> Link | None:
    kind, target = text_at(action, "type"), text_at(action, "target")
    if kind == "navigate" and _PAGE.fullmatch(target) and not target.startswith("/api/"):
        return Link(text_at(action, "label") or "Open in HitKeep", server.base_url + target)
    if kind == "download_export" and (export := _EXPORT.fullmatch(target)):
        # The model's label may promise this answer's rows, but the file is always everything.
        label = f"Export all site data ({export[1].upper()})"
        return Link(label, server.base_url + ("/import-export" if server.is_old else target))
    return None

"""Pictures of the charts that a source asked for and Slack can't draw."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from bot.core.answer import Answer
from bot.core.table import Table
from bot.render.charts import MOST_TABLES, Chart, full_title, native_charts, point, requested
from bot.render.limits import shorten
from bot.render.periods import moment

MOST_POINTS = 1_000  # in a series; a longer one is shown as rows, never thinned
_WIDTH = 440  # narrow, so that labels can be read once a phone has shrunk it
_AXIS_CHARACTERS = 56  # what fits side by side under a chart
_LONGEST_TITLE = 80
_LONGEST_LABEL = 40
_BAR_HEIGHT = 18
_MOST_NAMED_BARS = 120


def picture_specs(answer: Answer) -> list[tuple[int, dict[str, Any]]]:
    """A Vega-Lite spec for each such chart, with its table's position."""
    native = native_charts(answer.tables)
    specs = []
    for position, table in enumerate(answer.tables[:MOST_TABLES]):
        chart = None if position in native else requested(table, MOST_POINTS)
        if chart and any(point(cell) is not None for each in chart.series for cell in each.cells):
            specs.append((position, _spec(chart, table)))
    return specs


def draw(spec: dict[str, Any]) -> bytes:
    """A PNG. It blocks for a while, so call it off the event loop."""
    import vl_convert  # 100 MB of memory that most deployments never need

    return vl_convert.vegalite_to_png(spec, scale=2, allowed_base_urls=[])


def _distinct(texts: Sequence[str]) -> list[str]:
    """Points or series with the same label would be drawn as one."""
    seen: Counter[str] = Counter()
    labels = []
    for text in texts:
        label = shorten(text, _LONGEST_LABEL)
        seen[label] += 1
        labels.append(label if seen[label] == 1 else f"{label} ({seen[label]})")
    return labels


def _spec(chart: Chart, table: Table) -> dict[str, Any]:
    """Outside text appears only as data and title, never as a field name or in an expression."""
    labels, names = _distinct(chart.labels), _distinct([each.name for each in chart.series])
    values = [
        {"label": label, "series": name, "value": point(cell)}
        for name, each in zip(names, chart.series, strict=True)
        for label, cell in zip(labels, each.cells, strict=True)
    ]
    along: dict[str, Any] = {"field": "label", "type": "ordinal", "sort": None, "title": None}
    amount = {"field": "value", "type": "quantitative", "title": names[0] if len(names) == 1 else None}
    series = {"field": "series", "type": "nominal", "sort": None}
    legend = {"orient": "top", "title": None, "columns": 3} if len(names) > 1 else None
    colours = {"scheme": "tableau10" if len(names) <= 10 else "tableau20"}
    encoding: dict[str, Any] = {"color": {**series, "legend": legend, "scale": colours}}
    height = 260
    if chart.kind == "bar" and len(values) <= _MOST_NAMED_BARS and not all(map(moment, labels)):
        # On its side, every bar has room for its name.
        encoding |= {"y": along, "x": amount, "yOffset": series}
        height = max(height // 2, len(values) * _BAR_HEIGHT)
    else:
        step = math.ceil(len(labels) * (max(map(len, labels)) + 4) / _AXIS_CHARACTERS)
        shown = f"indexof(domain('x'), datum.value) % {step} == 0"
        axis = {
            "labelAngle": 0,
            "ticks": False,
            "labelPadding": 6,
            "labelExpr": f"{shown} ? datum.label : ''",
        }
        encoding |= {"x": {**along, "axis": axis}, "y": amount}
        if chart.kind == "bar":
            encoding["xOffset"] = series
    # Without its dot, a value between two gaps would not be drawn at all.
    line = {"type": "line", "point": {"size": 14}, "invalid": "break-paths-show-domains"}
    # Vega's own shortening would cut through a number.
    text = {"labelFontSize": 14, "titleFontSize": 14, "labelLimit": 0}
    return {
        "title": {"text": full_title(chart, table, _LONGEST_TITLE), "anchor": "start", "fontSize": 16},
        "width": _WIDTH,
        "height": height,
        "padding": 16,
        "data": {"values": values},
        "mark": line if chart.kind == "line" else {"type": "bar"},
        "encoding": encoding,
        "config": {
            "axis": text,
            "legend": text,
            "axisQuantitative": {"tickCount": 6},
            "view": {"stroke": None},
        },
    }

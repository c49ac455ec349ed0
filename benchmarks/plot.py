"""Each question's added wait in the rush, for the bot and for the baseline."""

from pathlib import Path

import vl_convert

from benchmarks.figures import Result

_NAMES = {"factbot": "factbot", "baseline": "plain Bolt"}
_CAVEAT = (
    "Against stand-ins, at Slack's published limits. An answer that never came counts as the time waited."
)


def draw(rush: Result, path: Path) -> None:
    points = [
        {"bot": name, "asked": asked, "wait": wait}
        for key, name in _NAMES.items()
        for asked, wait in rush.series[key]
    ]
    legend = {"field": "bot", "type": "nominal", "title": None}
    spec = {
        "title": {
            "text": "Added wait for each question",
            "subtitle": [rush.load, _CAVEAT],
            "anchor": "start",
        },
        "width": 640,
        "height": 300,
        "data": {"values": points},
        "mark": {"type": "point", "filled": True, "size": 40},
        "encoding": {
            "x": {"field": "asked", "type": "quantitative", "title": "Asked at (s)"},
            "y": {
                "field": "wait",
                "type": "quantitative",
                "title": "Added wait (s, log scale)",
                "scale": {"type": "log"},
                "axis": {"values": [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100], "format": "~g"},
            },
            "color": legend | {"scale": {"range": ["#0072b2", "#d55e00"]}},
            "shape": legend,
        },
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(vl_convert.vegalite_to_png(spec, scale=2))

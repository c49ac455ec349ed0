"""Slack's limits on a message. Text is counted in UTF-16 units, the stricter reading of "character"."""

import re

from bot.core.values import clean

# Undocumented: refusals have been reported from 11,341 characters, and structure counts towards them.
MESSAGE_TEXT = 11_000
TEXT_ARGUMENT_BYTES = 4_000

TEXT = 3_000
HEADER = 150
CONTEXT_ELEMENTS = 10
ACTION_ELEMENTS = 25
ACTION_ID = 255
BUTTON_LABEL = 75
BUTTON_LABEL_UNCLIPPED = 30
BUTTON_VALUE = 2_000
URL = 3_000
CONFIRM_TITLE = 100
CONFIRM_TEXT = 300
CONFIRM_LABEL = 30

TABLE_COLUMNS = 20
TABLE_ROWS = 99  # below the header
DATA_TABLE_ROWS = 200  # below the header
CAPTION = 150  # undocumented; a header's limit

CHARTS = 2
CHART_SERIES = 12
CHART_POINTS = 20
CHART_LABEL = 20
CHART_TITLE = 50

OPTIONS = 100
OPTION_LABEL = 75
VIEW_BLOCKS = 100

ELLIPSIS = "…"

# A figure read backwards: digits with their separators or exponent, then any sign or currency.
_FIGURE_REVERSED = re.compile(r"(?:(?:[ \u00a0\u202f.,:/_'’+-]|[+-]?[eE])?\d)+[-+−.$€£¥]*")


def units(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def fits(text: str, limit: int) -> bool:
    return len(text) <= limit and units(text) <= limit


def without_last_figure(text: str) -> str:
    """Drop a figure at the very end, since what followed it may have been part of it."""
    figure = _FIGURE_REVERSED.match(text[::-1])
    return text[: -figure.end()] if figure else text


def shorten(text: str, limit: int) -> str:
    """At most `limit` units. A cut is marked, and never leaves part of a number to be read as another."""
    if fits(text, limit):
        return clean(text)
    if limit < 1:
        return ""
    head = clean(text[:limit]).encode("utf-16-le")[: 2 * (limit - 1)].decode("utf-16-le", "ignore")
    return without_last_figure(head).rstrip("\u200d") + ELLIPSIS

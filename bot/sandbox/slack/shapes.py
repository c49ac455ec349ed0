"""The shape of each block, and where it is allowed. A kind that is not modelled here is refused."""

from collections.abc import Callable, Iterable, Iterator

from bot.sandbox.slack.elements import (
    COUNT,
    ELEMENTS,
    ID,
    IMAGE_SOURCE,
    PICKERS,
    RICH_TEXT,
    any_text,
    plain_text,
)
from bot.sandbox.slack.rules import (
    Json,
    Rule,
    any_of,
    array,
    boolean,
    enum,
    nullable,
    number,
    one_of,
    repeats,
    shape,
    string,
    typed,
)

_EVERYWHERE = ("section", "context", "actions", "header", "divider", "image", "input", "rich_text")
_WIDE = ("table", "data_table", "container")
_MESSAGE_ONLY = ("markdown", "data_visualization", "context_actions")
_FOLDABLE = ("actions", "context", "divider", "header", "image", "input", "rich_text", "section", "table")


def _block(
    required: dict[str, Rule],
    optional: dict[str, Rule] | None = None,
    then: Callable[[Json], Iterable[str]] | None = None,
) -> Rule:
    return shape(required, {**(optional or {}), "block_id": ID}, then)


def _element(*kinds: str) -> Rule:
    return typed(ELEMENTS, kinds)


def _distinct_actions(block: Json) -> Iterator[str]:
    if repeats(element["action_id"] for element in block["elements"] if "action_id" in element):
        yield "action_id already exists"


def _grid(block: Json) -> Iterator[str]:
    header, *rows = block["rows"]
    if any(len(row) != len(header) for row in rows):
        yield "all rows must have the same number of cells"
    if any(cell["type"] not in ("raw_text", "raw_number") for cell in header):
        yield "header cells must be raw text"
    if block.get("row_header_column_index", 0) >= len(header):
        yield "row_header_column_index must name a column"


def _plot(chart: Json) -> Iterator[str]:
    categories = chart["axis_config"]["categories"]
    if repeats(categories):
        yield "categories must be unique"
    if repeats(series["name"] for series in chart["series"]):
        yield "series names must be unique"
    for series in chart["series"]:
        if sorted(point["label"] for point in series["data"]) != sorted(categories):
            yield "each series must have exactly one point for each category"


def _pie(chart: Json) -> Iterator[str]:
    if any(segment["value"] <= 0 for segment in chart["segments"]):
        yield "segment values must be greater than 0"


def _container(block: Json) -> Iterator[str]:
    yield from any_of("title", "rich_text_title")(block)
    if block.get("has_header_divider") and block.get("is_collapsible"):
        yield "has_header_divider cannot be used with is_collapsible"


_RICH = typed({"rich_text": RICH_TEXT})
_RAW_CELLS = {
    "raw_text": shape({"text": string()}),
    "raw_number": shape({"value": number(), "text": string()}),
}
_CELLS = {**_RAW_CELLS, "rich_text": RICH_TEXT}
_ACTION_CELL = shape({"element": _element("button"), "fallback": typed(_RAW_CELLS)})
_COLUMN = shape({}, {"align": enum("left", "center", "right"), "is_wrapped": boolean})
_POINT = shape({"label": string(20), "value": number()})
_PLOT = shape(
    {
        "series": array(shape({"name": string(20), "data": array(_POINT, 20)}), 12),
        "axis_config": shape(
            {"categories": array(string(20), 20)}, {"x_label": string(50), "y_label": string(50)}
        ),
    },
    then=_plot,
)
_CHARTS = {
    "bar": _PLOT,
    "line": _PLOT,
    "area": _PLOT,
    "pie": shape({"segments": array(_POINT, 12)}, then=_pie),
}

_BLOCKS: dict[str, Rule] = {
    "section": _block(
        {},
        {
            "text": any_text(),
            "fields": array(any_text(2000), 10),
            "accessory": _element("button", "overflow", "image", *PICKERS),
            "expand": boolean,
        },
        any_of("text", "fields"),
    ),
    "context": _block({"elements": array(_element("plain_text", "mrkdwn", "image"), 10)}),
    "header": _block({"text": plain_text(150)}),
    "divider": _block({}),
    "actions": _block(
        {"elements": array(_element("button", "overflow", *PICKERS), 25)}, then=_distinct_actions
    ),
    "context_actions": _block(
        {"elements": array(_element("feedback_buttons", "icon_button"), 5)}, then=_distinct_actions
    ),
    "input": _block(
        {"label": plain_text(2000), "element": _element("plain_text_input", "number_input", *PICKERS)},
        {"hint": plain_text(2000), "optional": boolean, "dispatch_action": boolean},
    ),
    "image": _block(
        {"alt_text": string(2000)}, {**IMAGE_SOURCE, "title": plain_text(2000)}, one_of(*IMAGE_SOURCE)
    ),
    "markdown": _block({"text": string()}),
    "rich_text": RICH_TEXT,
    "table": _block(
        {"rows": array(array(typed(_CELLS), 20), 100)},
        {"column_settings": array(nullable(_COLUMN), 20, least=0)},
    ),
    "data_table": _block(
        {
            "caption": string(),
            "rows": array(array(typed({**_CELLS, "action_cell": _ACTION_CELL}), 20), 201, least=2),
        },
        {"page_size": number(1, 100, whole=True), "row_header_column_index": COUNT},
        _grid,
    ),
    "data_visualization": _block({"title": string(50), "chart": typed(_CHARTS)}),
}
_BLOCKS["container"] = _block(
    {"child_blocks": array(typed(_BLOCKS, _FOLDABLE), 10)},
    {
        "title": plain_text(150),
        "rich_text_title": _RICH,
        "subtitle": any_text(150),
        "icon": _element("image"),
        "width": enum("narrow", "standard", "wide", "full"),
        **dict.fromkeys(("is_collapsible", "default_collapsed", "has_header_divider"), boolean),
    },
    _container,
)


def _submittable(view: Json) -> Iterator[str]:
    if "submit" not in view and any(block["type"] == "input" for block in view["blocks"]):
        yield "must define `submit` to use an input block"


_VIEW_FIELDS = {
    "private_metadata": string(3000, least=0),
    "callback_id": string(255, least=0),
    "external_id": ID,
}

MESSAGE_BLOCKS = array(typed(_BLOCKS, _EVERYWHERE + _WIDE + _MESSAGE_ONLY), 50, least=0)
VIEW = typed(
    {
        "home": shape({"blocks": array(typed(_BLOCKS, _EVERYWHERE + _WIDE), 100, least=0)}, _VIEW_FIELDS),
        "modal": shape(
            {"title": plain_text(24), "blocks": array(typed(_BLOCKS, _EVERYWHERE), 100, least=0)},
            {
                **_VIEW_FIELDS,
                **dict.fromkeys(("submit", "close"), plain_text(24)),
                **dict.fromkeys(("clear_on_close", "notify_on_close", "submit_disabled"), boolean),
            },
            _submittable,
        ),
    }
)

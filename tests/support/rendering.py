"""Make cards, read rendered messages as a person would, and check them against two outside validators."""

import slackblocks as sb

from bot.core.answer import Answer, Outcome
from bot.core.table import Table
from bot.core.values import Number
from bot.render.card import Card
from bot.sandbox.slack.blocks import check_message


def table(columns, *rows, total=None, **fields):
    """Python's ints and floats stand for numbers; pass a `Number` where the exact digits matter."""
    cells = tuple(tuple(Number(str(c)) if type(c) in (int, float) else c for c in row) for row in rows)
    return Table(tuple(columns), cells, len(rows) if total is None else total, **fields)


def answered(*tables, explanation="", sql="", citations=(), links=(), **fields):
    answer = Answer(
        Outcome.ANSWERED, sql=sql, tables=tables, explanation=explanation, citations=citations, links=links
    )
    return Card(7, answer, **fields)


def nodes(node):
    if isinstance(node, dict):
        yield node
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from nodes(child)


def of_type(message, *types):
    return [node for node in nodes(message.blocks) if node.get("type") in types]


def seen(message):
    """All the text that is shown."""
    if not message.blocks:
        return message.text
    return "\n".join(node["text"] for node in nodes(message.blocks) if isinstance(node.get("text"), str))


def labels(message):
    return [button["text"]["text"] for button in of_type(message, "button", "icon_button")]


def grid(message):
    (block,) = of_type(message, "table", "data_table")
    return [[cell["text"] for cell in row] for row in block["rows"]]


def assert_valid(message):
    assert check_message(message.blocks, message.text) == []
    sb.Message("C1", message.text, [_rebuilt(block) for block in message.blocks])


def _rebuilt(node):
    """slackblocks validates in its constructors and parses few blocks, so each is built again by hand."""
    if isinstance(node, list):
        return [_rebuilt(child) for child in node]
    if not isinstance(node, dict):
        return node
    fields = {key: _rebuilt(value) for key, value in node.items() if key != "type"}
    return _CLASSES[node["type"]](**fields) if "type" in node else fields


def _confirmed(make):
    return lambda confirm=None, **fields: make(
        confirm=confirm and sb.ConfirmationDialogue(**confirm), **fields
    )


def _chart(make):
    return lambda series, axis_config: make(
        [sb.DataSeries(each["name"], [sb.DataPoint(**point) for point in each["data"]]) for each in series],
        sb.AxisConfig(**axis_config),
    )


_CLASSES = {
    "actions": sb.ActionsBlock,
    "bar": _chart(sb.BarChart),
    "button": _confirmed(sb.Button),
    "container": sb.ContainerBlock,
    "context": sb.ContextBlock,
    "context_actions": sb.ContextActionsBlock,
    "data_table": sb.DataTableBlock,
    "data_visualization": sb.DataVisualizationBlock,
    "feedback_buttons": lambda action_id, **thumbs: sb.FeedbackButtons(
        action_id=action_id, **{name: sb.FeedbackButton(**thumb) for name, thumb in thumbs.items()}
    ),
    "header": sb.HeaderBlock,
    "icon_button": _confirmed(sb.IconButton),
    "image": lambda slack_file, **fields: sb.ImageBlock(
        slack_file=sb.SlackFile(url=None, **slack_file), **fields
    ),
    "line": _chart(sb.LineChart),
    "plain_text": sb.PlainText,
    "raw_number": sb.RawNumber,
    "raw_text": sb.RawText,
    "rich_text": sb.RichTextBlock,
    "rich_text_list": sb.RichTextList,
    # slackblocks has no field for the language.
    "rich_text_preformatted": lambda elements, language=None: sb.RichTextCodeBlock(elements),
    "rich_text_quote": sb.RichTextQuote,
    "rich_text_section": sb.RichTextSection,
    "table": lambda column_settings, **fields: sb.TableBlock(
        column_settings=[sb.ColumnSettings(**settings) for settings in column_settings], **fields
    ),
    "text": lambda text, style=None: sb.RichText(text, **(style or {})),
}

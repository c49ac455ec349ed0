"""A question's one message: which parts it has, and in what order."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from bot.core.answer import Answer, Outcome
from bot.render import limits
from bot.render.blocks import Block, actions, context, folded, paragraph, preformatted, quote, rich_text
from bot.render.budget import Part, Shown, fit, size, text_part
from bot.render.card import Card, Style, marker
from bot.render.comparison import comparison_shown
from bot.render.controls import controls, links_shown, suggestions_shown
from bot.render.draft import settled
from bot.render.flat import bare_text, one_line, read
from bot.render.limits import ELLIPSIS, fits, shorten
from bot.render.markdown import markdown
from bot.render.results import result_parts
from bot.render.text import count, portion, short_cell

WORKING = "Working on it…"
_NO_ANSWER = "There is no answer to show."
_HOW_TO_REPLY = "To reply, ask again with that detail added."
_SHORTENED = "Shortened to fit."
_CONTROLS_ROOM = 1_000
_LINE = 300
_PASSAGE = 1_000
_MOST_REMARKS = 20
_NOTICE_LINE = 600


@dataclass(frozen=True, slots=True)
class Message:
    text: str
    blocks: list[Block]


def render(card: Card, style: Style = Style.NATIVE) -> Message:
    parts = [*_opening(card), *(_finished if card.answer.outcome else _running)(card, style)]
    if style is Style.TEXT:
        return _bare(parts)
    shown = fit(parts, limits.MESSAGE_TEXT - _CONTROLS_ROOM, size)
    blocks = shown.blocks + controls(card, style, shown.cut)
    if style is not Style.NATIVE:
        _drop_highlighting(blocks)
    digest = hashlib.blake2b(json.dumps(blocks).encode(), digest_size=6).hexdigest()
    named = [block | {"block_id": f"{marker(card.id)}{digest}-{at}"} for at, block in enumerate(blocks)]
    return Message(one_line(_summary(card), _LINE) or _NO_ANSWER, named)


def notice(text: str, *buttons: Block) -> Message:
    """A short note of ours. It may hold outside text."""
    return Message(one_line(text, _NOTICE_LINE), [paragraph(text), *([actions(*buttons)] if buttons else [])])


def _drop_highlighting(blocks: list[Block]) -> None:
    """A code block's language is as new to Slack as the native blocks, and may be what it refused."""
    for block in blocks:
        for element in block.get("elements", ()):
            element.pop("language", None)


def _bare(parts: Sequence[Part]) -> Message:
    room = limits.TEXT_ARGUMENT_BYTES - len(_SHORTENED)
    shown = fit(parts, room, lambda blocks: len(bare_text(blocks).encode()) + 1 if blocks else 0)
    return Message(bare_text([*shown.blocks, context(_SHORTENED)] if shown.cut else shown.blocks), [])


def _opening(card: Card) -> list[Part]:
    return [
        text_part(card.headline, partial(paragraph, bold=True), _PASSAGE),
        text_part(card.byline, context, _LINE),
        text_part(card.question, quote, _PASSAGE),
    ]


def _running(card: Card, style: Style) -> list[Part]:
    answer = card.answer
    return [
        text_part(_status(answer), context, _LINE),
        _code(answer.sql, "sql"),
        *result_parts(card, style),
        partial(_explanation, answer.explanation, False),
        _remarks("", (*answer.notes, *card.notes), " "),
    ]


def _finished(card: Card, style: Style) -> list[Part]:
    answer = card.answer
    fold = style is Style.NATIVE
    sql = _code(answer.sql, "sql", "SQL" if fold else "")
    notes = _remarks("", (*answer.notes, *card.notes), " ")
    links = [] if style is Style.TEXT else [partial(links_shown, card)]
    if answer.outcome is not Outcome.ANSWERED:
        ending = text_part(_ending(answer), paragraph)
        if answer.outcome in (Outcome.REFUSED, Outcome.HELD):
            return [ending, notes, *links]
        from_source = answer.outcome in (Outcome.DECLINED, Outcome.CLARIFY)
        footer = [_footer(card)] if from_source else []
        # Shown privately or away from its question, it has no conversation in which to reply.
        stranded = answer.outcome is Outcome.CLARIFY and card.question and not card.byline
        advice = text_part(_HOW_TO_REPLY if stranded else "", context)
        return [ending, partial(suggestions_shown, card, style), advice, sql, notes, *links, *footer]
    changes = card.changes
    parts: list[Part] = [
        partial(_explanation, answer.explanation, True),
        *([partial(comparison_shown, changes)] if changes else []),
        *result_parts(card, style),
    ]
    if not answer.tables and not _has_text(answer.explanation):
        parts.append(text_part(_NO_ANSWER, paragraph))
    if changes and changes.query_changed:
        parts.append(_code(changes.query_diff, "diff", "How the query changed" if fold else ""))
    return [*parts, sql, *links, notes, _remarks("Based on: ", answer.citations, ", "), _footer(card)]


def _has_text(text: str) -> bool:
    return bool(text) and not text.isspace()


def _status(answer: Answer) -> str:
    return answer.status if _has_text(answer.status) else WORKING


def _ending(answer: Answer) -> str:
    return answer.message if _has_text(answer.message) else _NO_ANSWER


def _explanation(source: str, finished: bool, room: int) -> Shown:
    if fits(source, room):
        return Shown(markdown(shorten(source, room) if finished else settled(shorten(source, room))))
    head = shorten(source, room).removesuffix(ELLIPSIS)
    tidy = settled(head).rstrip()
    # Markup that never closes must not take the rest of the text with it.
    kept = tidy if len(head) - len(tidy) < min(_LINE, len(tidy)) else head
    return Shown(markdown(kept + ("\n\n" if kept.endswith(("|", "```")) else "") + ELLIPSIS), cut=True)


def _code(text: str, language: str, folded_as: str = "") -> Part:
    def draw(shown: str) -> Block:
        block = rich_text(preformatted(shown, language))
        return folded(folded_as, block) if folded_as else block

    return text_part(text, draw, limits.MESSAGE_TEXT)


def _remarks(lead: str, texts: Sequence[str], separator: str) -> Part:
    """Notes or citations as one quiet line, each said once."""
    kept = [text[: _PASSAGE + 1] for text in texts[:_MOST_REMARKS] if _has_text(text)]
    more = [ELLIPSIS] if len(texts) > _MOST_REMARKS else []
    line = text_part(lead + separator.join([*dict.fromkeys(kept), *more]) if kept else "", context, _PASSAGE)
    return (lambda room: Shown(line(room).blocks, cut=True)) if more else line


def _footer(card: Card) -> Part:
    def part(room: int) -> Shown:
        longest = min(room, _LINE)
        facts = [shorten(card.source, longest), shorten(card.scope, longest), _duration(card.seconds)]
        return Shown(
            [context(" · ".join(filter(None, [*facts, "written by AI"])))], not fits(card.scope, longest)
        )

    return part


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 9.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def _summary(card: Card) -> str:
    """What a notification says."""
    answer = card.answer
    if answer.outcome is None:
        gist = _status(answer)
    elif answer.outcome is not Outcome.ANSWERED:
        gist = _ending(answer)
    else:
        gist = _lead(answer.explanation) or _rows_summary(answer)
    gist = gist[: _LINE + 1]
    return f"{shorten(card.headline, _LINE)} · {gist}" if _has_text(card.headline) else gist


def _lead(explanation: str) -> str:
    """The first paragraph without its markup, or more where that one only introduces the next."""
    start = explanation[: _LINE + 1]
    first = start.partition("\n\n")[0]
    stands_alone = first.rstrip("* ").endswith((".", "!", "?"))
    return read(_explanation(first if stands_alone else start, True, _LINE).blocks).strip()


def _rows_summary(answer: Answer) -> str:
    if not answer.tables:
        return _NO_ANSWER
    table = answer.tables[0]
    if len(table.rows) == 1 and table.columns and not table.partial:
        fields = zip(table.columns[:_MOST_REMARKS], table.rows[0], strict=False)
        return ", ".join(f"{short_cell(name, _LINE)}: {short_cell(cell, _LINE)}" for name, cell in fields)
    rows = f"{portion(table).capitalize()} rows" if table.partial else count(len(table.rows), "row")
    return f"{shorten(table.title, _LINE)}: {rows}" if table.title else rows

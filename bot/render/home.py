"""App Home."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.render import limits
from bot.render.blocks import (
    Block,
    actions,
    bullets,
    button,
    confirmation,
    context,
    header,
    paragraph,
    plain,
    rich_text,
    section,
    span,
)
from bot.render.card import Action
from bot.render.controls import LINK_TERMS, sign_in_button
from bot.render.limits import shorten

_LINE = 200


@dataclass(frozen=True)
class Entry:
    """A past question. `url` is one that we built."""

    id: int
    question: str
    detail: str
    url: str | None


@dataclass(frozen=True)
class ScheduleEntry:
    id: int
    question: str
    detail: str
    channel: str | None
    paused: bool


@dataclass(frozen=True)
class Account:
    title: str
    linked_as: str | None
    sign_in_url: str | None


@dataclass(frozen=True)
class Overview:
    days: int
    figures: Sequence[tuple[str, str]]
    declined: Sequence[Entry]
    disliked: Sequence[Entry]


def home(
    recent: Sequence[Entry],
    examples: Sequence[tuple[str, str]],
    schedules: Sequence[ScheduleEntry],
    accounts: Sequence[Account],
    overview: Overview | None,
) -> Block:
    """`examples` are (question, argument), and show while there is nothing else."""
    top = _recent(recent) if recent else _welcome(examples)
    bottom = [*_accounts(accounts), *(_overview(overview) if overview else [])]
    room = (limits.VIEW_BLOCKS - len(top) - len(bottom) - 2) // 2
    middle = [header("Your schedules"), *(block for entry in schedules[:room] for block in _schedule(entry))]
    if not schedules:
        middle.append(context("None yet. Press Schedule under any answer to make it a digest or an alert."))
    elif len(schedules) > room:
        middle.append(context(f"And {len(schedules) - room} more, which show as you delete these."))
    return {"type": "home", "blocks": [*top, *middle, *bottom]}


def closed_home(reason: str) -> Block:
    return {"type": "home", "blocks": [paragraph(reason)]}


def _welcome(examples: Sequence[tuple[str, str]]) -> list[Block]:
    buttons = (
        button(text, f"{Action.EXAMPLE}:{at}", f":{argument}") for at, (text, argument) in enumerate(examples)
    )
    return [
        header("Ask a data question"),
        paragraph(
            "Mention me in a channel, message me, or type /ask. Try one of these, and I'll answer in our DM:"
        ),
        actions(*buttons),
    ]


def _recent(recent: Sequence[Entry]) -> list[Block]:
    blocks = [header("Your recent questions"), context("If you ask one again, I answer in our DM.")]
    for entry in recent:
        again = button("Ask again", Action.AGAIN, str(entry.id))
        blocks.append({"type": "section", "text": plain(entry.question, _LINE), "accessory": again})
        detail = context(entry.detail)
        if entry.url:
            detail["elements"].append({"type": "mrkdwn", "text": f"<{entry.url}|Open>", "verbatim": True})
        blocks.append(detail)
    return blocks


def _schedule(entry: ScheduleEntry) -> list[Block]:
    place = {"type": "channel", "channel_id": entry.channel} if entry.channel else span("your DM")
    question = span(shorten(entry.question, _LINE), "bold")
    text = section(question, span("\nTo "), place, span(f" · {entry.detail}"))
    value = f":{entry.id}"
    confirm = confirmation("Delete this schedule?", "It stops for good. What it has posted stays.", "Delete")
    return [
        rich_text(text),
        actions(
            button("Run now", Action.RUN_SCHEDULE, value),
            button("Edit", Action.EDIT_SCHEDULE, value),
            button("Resume", Action.RESUME_SCHEDULE, value, style="primary")
            if entry.paused
            else button("Pause", Action.PAUSE_SCHEDULE, value),
            button("Delete", Action.DELETE_SCHEDULE, value, confirm=confirm),
        ),
    ]


def _accounts(accounts: Sequence[Account]) -> list[Block]:
    blocks: list[Block] = []
    for account in accounts:
        if account.sign_in_url:
            text, control = LINK_TERMS, sign_in_button(account.title, account.sign_in_url)
        elif account.linked_as:
            text, control = f"Signed in as {account.linked_as}.", button("Disconnect", Action.DISCONNECT, ":")
        else:
            text = f"You're not signed in. {account.title} answers with your own account."
            control = button("Connect", Action.CONNECT, ":")
        blocks += [header(account.title), {"type": "section", "text": plain(text), "accessory": control}]
    return blocks


def _overview(overview: Overview) -> list[Block]:
    fields = [plain(f"{name}: {figure}") for name, figure in overview.figures]
    return [
        header(f"For admins: the last {overview.days} days"),
        {"type": "section", "fields": fields},
        *_listed("Declined in public channels", overview.declined),
        *_listed("Thumbs down in public channels", overview.disliked),
    ]


def _listed(title: str, entries: Sequence[Entry]) -> list[Block]:
    items = []
    for entry in entries:
        detail = [span(f" — {shorten(entry.detail, _LINE)}", "italic")] if entry.detail else []
        link = [span(" "), {"type": "link", "url": entry.url, "text": "Open"}] if entry.url else []
        items.append(section(span(shorten(entry.question, _LINE)), *detail, *link))
    return [rich_text(section(span(title, "bold")), bullets(*items))] if items else []

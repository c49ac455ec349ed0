"""The buttons under a message."""

from bot.core.answer import Outcome
from bot.core.events import Fault
from bot.render import limits
from bot.render.blocks import Block, actions, bullets, button, confirmation, plain, rich_text, section, span
from bot.render.budget import Shown, fair_share
from bot.render.card import Action, Card, Style
from bot.render.limits import fits, shorten
from bot.render.text import portion

LINK_TERMS = "The link is yours alone and works once, within 10 minutes."
_MOST_SUGGESTIONS = 5
_MOST_LINKS = 5


def controls(card: Card, style: Style, cut: bool) -> list[Block]:
    outcome = card.answer.outcome
    if outcome is None:
        return [actions(_button(card, "Stop", Action.STOP))]
    if outcome is Outcome.REFUSED:
        return []
    if outcome is Outcome.HELD:
        return [actions(_delete(card))]
    whole = [_button(card, "Show all", Action.WHOLE)] if cut else []
    if outcome is Outcome.ANSWERED:
        return _answered(card, style, whole)
    hopeless = outcome in (Outcome.DECLINED, Outcome.CLARIFY) or card.answer.fault is Fault.QUESTION
    retry = [] if hopeless else [_button(card, "Retry", Action.RETRY)]
    if style is Style.NATIVE and not retry and not whole:
        # As a lone button it would look like the way on, or like one more suggestion.
        return [_icons(card)]
    return [actions(*retry, *whole, _delete(card))]


def suggestions_shown(card: Card, style: Style, room: int) -> Shown:
    """Slack clips a long label, so such suggestions are also written out above their buttons."""
    texts = card.answer.suggestions[:_MOST_SUGGESTIONS]
    if not texts:
        return Shown([])
    longest = fair_share(map(len, texts), room)
    written = rich_text(bullets(*(section(span(shorten(text, longest))) for text in texts)))
    buttons = actions(
        *(
            button(text, f"{Action.SUGGESTION}:{position}", f"{card.id}:{position}")
            for position, text in enumerate(texts)
        )
    )
    cut = len(texts) < len(card.answer.suggestions) or not all(fits(text, longest) for text in texts)
    if style is Style.TEXT:
        return Shown([written], cut)
    clipped = not all(fits(text, limits.BUTTON_LABEL_UNCLIPPED) for text in texts)
    return Shown([written, buttons] if clipped else [buttons], cut)


def links_shown(card: Card, room: int) -> Shown:
    links = card.answer.links
    buttons = []
    for position, link in enumerate(links[:_MOST_LINKS]):
        if fits(link.url, min(room, limits.URL)):
            room -= len(link.url)
            label = shorten(link.label, limits.BUTTON_LABEL).strip() or "Open"
            buttons.append(button(label, f"{Action.LINK}:{position}", str(card.id), url=link.url))
    return Shown([actions(*buttons)] if buttons else [], len(buttons) < len(links))


def sign_in_button(title: str, url: str) -> Block:
    return button(f"Sign in to {title}", Action.LINK, style="primary", url=url)


def _button(card: Card, label: str, action: Action, style: str | None = None) -> Block:
    return button(label, action, str(card.id), style=style)


def _delete(card: Card) -> Block:
    confirm = confirmation(
        "Delete this answer?", "The message, its files and the stored copy go for good.", "Delete"
    )
    return button("Delete", Action.DELETE, str(card.id), confirm=confirm)


def _icons(card: Card, *others: Block) -> Block:
    bin_icon = _delete(card) | {"type": "icon_button", "icon": "trash"}
    return {"type": "context_actions", "elements": [*others, bin_icon]}


def _download(card: Card) -> list[Block]:
    tables = [table for table in card.answer.tables if table.rows and table.columns]
    label = "Download CSV"
    if any(table.partial for table in tables):
        label += f" ({portion(tables[0])})" if len(tables) == 1 else " (partial)"
    return [_button(card, label, Action.CSV)] if tables else []


def _answered(card: Card, style: Style, whole: list[Block]) -> list[Block]:
    buttons = [
        *([_button(card, "Share to channel", Action.SHARE, "primary")] if card.can_share else []),
        _button(card, "Ask again", Action.AGAIN),
        *_download(card),
        *whole,
        _button(card, "Pause", Action.PAUSE)
        if card.can_pause
        else _button(card, "Schedule", Action.SCHEDULE),
    ]
    up, down = f"{card.id}:up", f"{card.id}:down"
    if style is not Style.NATIVE:
        thumbs = button("👍", f"{Action.RATE}:0", up), button("👎", f"{Action.RATE}:1", down)
        return [actions(*buttons, *thumbs, _delete(card))]
    feedback = {
        "type": "feedback_buttons",
        "action_id": Action.RATE.value,
        "positive_button": {"text": plain("Good answer"), "value": up},
        "negative_button": {"text": plain("Bad answer"), "value": down},
    }
    return [actions(*buttons), _icons(card, feedback)]

"""The private messages that ask a person for what their question is waiting on."""

from bot.core.answer import Answer
from bot.core.events import Fault
from bot.render import limits
from bot.render.blocks import Block, actions, button, context, plain
from bot.render.card import Action
from bot.render.controls import LINK_TERMS, sign_in_button
from bot.render.forms import option
from bot.render.message import Message, notice
from bot.sources.source import Accounts, Source, SourceError
from bot.store.models import Turn
from bot.work.context import Work

_MOST_BUTTONS = 5


async def for_held(work: Work, turn: Turn, answer: Answer) -> Message:
    source = work.sources.get(turn.source or "")
    if source is None or source.accounts is None:
        return notice(answer.message)
    if answer.fault is Fault.SIGN_IN:
        lead = f"{answer.message} I've kept your question for an hour, and will answer it once you're in."
        return await sign_in(work, source, source.accounts, turn.user, lead)
    try:
        targets = await source.targets(work.asker(turn.user))
    except SourceError as error:
        return notice(error.failure.message)
    choices = [(target.label, f"{turn.id}:{target.id}") for target in targets[: limits.OPTIONS]]
    if len(choices) <= _MOST_BUTTONS:
        return notice(
            answer.message,
            *(button(label, f"{Action.CHOOSE}:{at}", value) for at, (label, value) in enumerate(choices)),
        )
    menu = {
        "type": "static_select",
        "action_id": Action.CHOOSE.value,
        "placeholder": plain(f"Pick a {source.target_noun}"),
        "options": [option(*choice) for choice in choices],
    }
    return _followed_by(notice(answer.message), actions(menu))


async def sign_in(work: Work, source: Source, accounts: Accounts, user: str, lead: str) -> Message:
    url = await accounts.sign_in_url(work.asker(user), await work.slack.directory.name_of(user))
    terms = context(f"{LINK_TERMS} /ask connect gives a new one.")
    return _followed_by(notice(lead, sign_in_button(source.title, url)), terms)


def _followed_by(message: Message, block: Block) -> Message:
    return Message(message.text, [*message.blocks, block])

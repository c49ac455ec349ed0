"""Small replies that ask no source: help, hints, and the sign that a question is waiting its turn."""

import asyncio
import contextlib

from sqlalchemy.orm import Session

from bot.core.answer import Answer, fold
from bot.core.events import Refused
from bot.core.prefixes import split_prefixes
from bot.render.blocks import button
from bot.render.card import Action
from bot.render.help import help_message
from bot.render.message import Message, notice
from bot.slack.api import Refusal
from bot.slack.audience import is_dm
from bot.slack.messages import Place
from bot.store import turns
from bot.store.models import Errand, Route, Turn, Via
from bot.work import intake
from bot.work.cards import WAITING, writer_for
from bot.work.context import Denied, Work
from bot.work.delivery import deliver
from bot.work.errands import check_person, reply, where_of

# Time for the messages of the questions ahead to appear.
_WAITING_TRIES = (0, 0.1, 0.3, 1, 2, 4)


def examples(work: Work) -> list[str]:
    own = list(work.sources[work.default_source].examples)
    others = (source for name, source in work.sources.items() if name != work.default_source)
    return own + [f"{source.name}: {source.examples[0]}" for source in others]


def help_for(work: Work, note: str = "") -> Message:
    return help_message(examples(work), [source.title for source, _ in work.personal_sources], note)


async def show_help(work: Work, errand: Errand) -> None:
    await check_person(work, errand.user, errand.channel)
    message, channel = help_for(work, errand.details.get("note") or ""), errand.channel or errand.user
    if not is_dm(channel) and not await work.slack.audience.barrier(channel):
        with contextlib.suppress(Refusal):
            await work.slack.messages.post(Place(channel, errand.thread_ts or errand.message_ts), message)
            return
    await work.slack.messages.tell(where_of(errand), message)


async def confirm_new(work: Work, errand: Errand) -> None:
    await check_person(work, errand.user, errand.channel)
    await reply(work, errand, "Starting afresh: your next question opens a new conversation.")


async def take_thanks(work: Work, errand: Errand) -> None:
    await check_person(work, errand.user, errand.channel)
    note = errand.details.get("note") or ""
    await reply(work, errand, f"Any time. Ask me a question whenever you like. {note}".strip())


async def hint(work: Work, errand: Errand) -> None:
    if not await work.slack.audience.refusal(errand.user, errand.channel):
        text = "If that question was for me, mention me in it. I stay out of people's own conversations."
        await work.slack.messages.whisper(where_of(errand), notice(text))


async def offer_edit(work: Work, errand: Errand) -> None:
    if await work.slack.audience.refusal(errand.user, errand.channel):
        # What a person is not allowed to ask is not kept.
        await work.database.write(turns.change, errand.turn_id or 0, edited=None)
        return
    ask = button("Ask the new text", Action.EDITED, f"{errand.turn_id}:{errand.id}", style="primary")
    offer = notice("You edited your question. Do you want an answer to the new text?", ask)
    await work.slack.messages.whisper(where_of(errand), offer)


async def send_notice(work: Work, errand: Errand) -> None:
    if errand.channel is None:
        await reply(work, errand, errand.details["text"])
    elif not await work.slack.audience.barrier(errand.channel):
        with contextlib.suppress(Refusal):
            await work.slack.messages.post(Place(errand.channel), notice(errand.details["text"]))


async def ask_example(work: Work, click: Errand) -> None:
    await check_person(work, click.user, None)
    text = {str(at): example for at, example in enumerate(examples(work))}.get(click.argument)
    channel = await work.slack.directory.dms.get(click.user)
    if text is None or channel is None:
        raise Denied("I can't ask that example. Type it to me instead.")
    asked = split_prefixes(text, work.sources)
    fields = {"question": asked.text, "source": asked.source or work.default_source}
    await work.database.write(
        _ask_in_dm,
        work,
        intake.new_turn(work, f"click:{click.id}", click.user, Via.SUGGESTION, channel, **fields),
    )


def _ask_in_dm(session: Session, work: Work, turn: Turn) -> None:
    intake.put_in_dm(session, work, turn)
    intake.accept(session, work, turn)


async def show_waiting(work: Work, errand: Errand) -> None:
    """Its message may appear only below those of the questions ahead of it; until then it has a status."""
    turn = await work.database.read(turns.get, errand.turn_id or 0)
    if turn is None:
        return
    refusal = await work.slack.audience.refusal(turn.user, turn.channel)
    for tried, pause in enumerate(_WAITING_TRIES):
        await asyncio.sleep(pause)
        lane = await work.database.read(turns.open_in_lane, turn.lane)
        ahead = [each for each in lane if each.id < turn.id]
        if not ahead or all(each.id != turn.id for each in lane):
            return
        in_order = all(each.message_ts or each.route != turn.route for each in ahead)
        wants_status = tried == 1
        if not (refusal or in_order or wants_status):
            continue
        async with work.running.lease(turn.id) as turn:
            if turn.ended_at or turn.started_at:
                return
            writer = writer_for(work, turn)
            if refusal:
                writer.turn = await work.database.write(
                    turns.end, turn.id, fold(Answer(), Refused(refusal)), work.clock()
                )
                await deliver(work, writer)
                return
            if in_order and turn.route != Route.PRIVATE and await writer.show_now(WAITING):
                return
            if wants_status:
                await writer.set_status("has a question waiting…")

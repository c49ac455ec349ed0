"""The buttons on an answer."""

import contextlib

from sqlalchemy.orm import Session

from bot.core.answer import Answer, Outcome, fold
from bot.core.events import Stopped
from bot.core.prefixes import split_prefixes
from bot.render.blocks import Block
from bot.render.card import Card
from bot.render.forms import reason_form
from bot.render.message import Message, notice, render
from bot.slack.api import Refusal
from bot.slack.messages import Posted
from bot.slack.places import message_of
from bot.sources.registry import SOURCE_NAMES
from bot.store import erasing, turns, uploads, usage
from bot.store.answers import answer_of
from bot.store.models import Errand, Feedback, Route, Turn, Via
from bot.work import hearing, reruns
from bot.work.cards import WAITING, is_shareable, question_of, writer_for
from bot.work.context import Denied, Work
from bot.work.delivery import deliver
from bot.work.errands import (
    check_person,
    clicked_turn,
    memo_of,
    private_url,
    reply,
    require_question,
    require_rows,
    where_of,
)


def private_note(turn: Turn) -> Message:
    """Stands in for the progress that a private reply can't show. A command's stays beside the answer."""
    working = Answer(status="Question received. Only you will see the answer.")
    return render(Card(turn.id, working, question=question_of(turn)))


async def stop(work: Work, click: Errand) -> None:
    turn = await clicked_turn(work, click)
    if turn.user != click.user:
        raise Denied("Only the person who asked can stop a question.")
    # A private question's note becomes its ending.
    url = _reply_url(click, turn)
    fields = {"response_url": url, "replaces_reply": True} if url else {}
    ended = await work.database.write(turns.end, turn.id, fold(Answer(), Stopped()), work.clock(), **fields)
    if ended.outcome != Outcome.STOPPED:
        await _instead(work, click, turn, notice("That question had already finished."))
        return
    work.running.halt(turn.id)
    async with work.running.lease(turn.id) as turn:
        if turn.delivered_at is None:
            await deliver(work, writer_for(work, turn))


async def retry(work: Work, click: Errand) -> None:
    turn = await clicked_turn(work, click)
    require_question(work, turn)
    if turn.user != click.user:
        # The message is its asker's; a colleague gets one of their own.
        await ask_again(work, click)
    elif turn.outcome in (Outcome.FAILED, Outcome.INTERRUPTED, Outcome.STOPPED):
        # The lease sees the ending's last edit out, and shows where its message is.
        async with work.running.lease(turn.id):
            again = await work.database.write(reruns.retry, work, turn.id, _reply_url(click, turn))
            # At once, or the new turn's answer would have its lease first.
            await acknowledge(work, again)


async def ask_again(work: Work, click: Errand) -> None:
    turn = await clicked_turn(work, click)
    require_question(work, turn)
    await _ask(work, click, turn, Via.AGAIN, reruns.same_question(turn) | {"previous_id": turn.id})


async def ask_suggestion(work: Work, click: Errand) -> None:
    turn = await clicked_turn(work, click)
    require_rows(work, turn)
    suggestions = {str(at): text for at, text in enumerate(answer_of(turn).suggestions)}
    if click.argument not in suggestions:
        raise Denied("That suggestion is not one of this answer's.")
    await _ask(work, click, turn, Via.SUGGESTION, {"question": suggestions[click.argument]})


async def ask_edited(work: Work, click: Errand) -> None:
    turn = await clicked_turn(work, click)
    if turn.user != click.user or turn.edited is None:
        raise Denied("I no longer have that edit. Send it as a new message.")
    asked = split_prefixes(turn.edited, SOURCE_NAMES)
    fields: dict[str, object] = {"typed": asked.text, "first_id": turn.first_run}
    if asked.source not in (None, turn.source):
        fields |= {"source": asked.source, "target_id": None, "target_channel": None, "options": {}}
    await _ask(work, click, turn, Via.EDIT, fields)
    if url := private_url(click):
        await work.slack.messages.withdraw(url)


async def share(work: Work, click: Errand) -> None:
    turn = await clicked_turn(work, click)
    if turn.user != click.user or turn.outcome != Outcome.ANSWERED or not is_shareable(turn):
        raise Denied("Only the person who asked can share a private answer.")
    require_rows(work, turn)
    audience = work.slack.audience
    if barrier := await audience.barrier_now(turn.channel):
        raise Denied(f"I can't share this, because {barrier}.")
    if click.channel != turn.channel and not await audience.is_member(click.user, turn.channel):
        raise Denied("I can't share this, because you're no longer in that channel.")
    if not await work.database.write(reruns.share, work, turn, f"click:{click.id}"):
        raise Denied("That answer is already shared.")
    if url := _reply_url(click, turn):
        await work.slack.messages.withdraw(url)
    else:
        await reply(work, click, "I'm posting it in the channel where you asked.")


async def delete(work: Work, click: Errand) -> None:
    turn = await _forgotten_turn(work, click) or await clicked_turn(work, click)
    if turn.user != click.user and not await work.slack.audience.is_admin(click.user):
        raise Denied("Only the person who asked, or an admin, can delete an answer.")
    await work.database.write(hearing.delete, work, turn.id, click.user)
    if url := _reply_url(click, turn):
        await work.slack.messages.withdraw(url)


async def _forgotten_turn(work: Work, click: Errand) -> Turn | None:
    """`factbot forget` leaves messages and files in Slack, so their Delete has to go on working."""
    turn = await work.database.read(turns.get, click.turn_id or 0)
    clicked = Posted(click.channel or "", click.message_ts or "")
    if turn is None or turn.deleted_by != erasing.FORGET or message_of(turn) != clicked:
        return None
    await check_person(work, click.user, turn.channel)
    return turn


async def withdraw(work: Work, errand: Errand) -> None:
    """Take a deleted turn out of Slack: its message, its files, and its figures in later comparisons."""
    turn_id = errand.turn_id or 0
    work.running.halt(turn_id)
    await work.database.scrub()
    async with work.running.lease(turn_id) as turn:
        writer = writer_for(work, turn)
        if turn.delivered_at is None:
            await deliver(work, writer)
        elif not turn.replaced:
            await writer.remove()
    await work.database.write(uploads.adopt_comparisons, turn_id)
    await work.slack.files.remove_all(turn_id)
    for later in await work.database.read(turns.compared_with, [turn_id]):
        async with work.running.lease(later.id) as turn:
            if turn.delivered_at and turn.answer and not turn.replaced:
                await writer_for(work, turn).redraw(answer_of(turn))


async def rate(work: Work, click: Errand) -> None:
    """Also stores the reason, when that comes from its form."""
    turn = await clicked_turn(work, click)
    if turn.outcome != Outcome.ANSWERED or click.argument not in ("up", "down"):
        raise Denied("That isn't a rating that I can take.")
    await work.database.write(_store_rating, work, turn.id, click)
    if click.argument == "up":
        await work.slack.messages.whisper(where_of(click), notice("Thanks, that's noted."))


async def ask_reason(work: Work, click: Errand) -> Block:
    await clicked_turn(work, click)
    return reason_form(memo_of(click))


def _store_rating(session: Session, work: Work, turn_id: int, click: Errand) -> None:
    good, reason = click.argument == "up", click.details.get("reason")
    earlier = session.get(Feedback, (turn_id, click.user))
    # The same thumb once more must not wipe its reason.
    if reason or earlier is None or earlier.good != good:
        erased = session.get_one(Turn, turn_id, with_for_update=True).erased_at
        usage.rate(session, turn_id, click.user, good, None if erased else reason, work.clock())


async def _ask(work: Work, click: Errand, origin: Turn, via: Via, fields: dict[str, object]) -> None:
    turn = await work.database.write(
        reruns.ask_beside, work, origin, f"click:{click.id}", via, where_of(click), fields
    )
    await acknowledge(work, turn)


async def acknowledge(work: Work, new: Turn | None) -> None:
    """A sign of life where no placeholder will give one: in private, and in a retry's old message."""
    if new is None or new.outcome:
        return
    if new.route == Route.PRIVATE:
        # Under the lease, the note can't land after the answer, or on top of it.
        async with work.running.lease(new.id) as turn:
            if turn.outcome is None and turn.response_url:
                with contextlib.suppress(Refusal):
                    await work.slack.messages.respond(
                        turn.response_url, private_note(turn), replace=turn.replaces_reply
                    )
    elif new.message_ts and await work.database.read(turns.next_beside, new.id) not in (None, new.id):
        async with work.running.lease(new.id) as turn:
            if turn.outcome is None:
                await writer_for(work, turn).redraw(WAITING)


def _reply_url(click: Errand, turn: Turn) -> str | None:
    """A private answer can be replaced or removed only through a click on it."""
    return private_url(click) if turn.route == Route.PRIVATE else None


async def _instead(work: Work, click: Errand, turn: Turn, message: Message) -> None:
    """A private note is replaced; under a shared message the person is told."""
    if url := _reply_url(click, turn):
        with contextlib.suppress(Refusal):
            await work.slack.messages.respond(url, message, replace=True)
    else:
        await work.slack.messages.whisper(where_of(click), message)

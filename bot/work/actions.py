"""The buttons on an answer."""

import contextlib

from sqlalchemy.orm import Session

from bot.core.answer import Answer, Outcome, fold
from bot.core.events import Stopped
from bot.core.prefixes import split_prefixes
from bot.render.card import Card
from bot.render.message import Message, notice, render
from bot.slack.api import Refusal
from bot.sources.registry import SOURCE_NAMES
from bot.store import turns, usage
from bot.store.answers import answer_of
from bot.store.models import Errand, Route, Turn, Via
from bot.work import hearing, reruns
from bot.work.cards import question_of, writer_for
from bot.work.context import Denied, Work
from bot.work.delivery import deliver
from bot.work.errands import clicked_turn, reply, require_question, require_rows, where_of


def private_note(turn: Turn) -> Message:
    """Stands in for the progress that a private reply can't show."""
    working = Answer(status="Working on it. Only you will see the answer.")
    return render(Card(turn.id, working, question=question_of(turn)))


async def stop(work: Work, click: Errand) -> None:
    turn = await clicked_turn(work, click)
    if turn.user != click.user:
        raise Denied("Only the person who asked can stop a question.")
    # A private question's note becomes its ending.
    fields = (
        {"response_url": click.response_url, "replaces_reply": True} if turn.route == Route.PRIVATE else {}
    )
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
        private_url = click.response_url if turn.route == Route.PRIVATE else None
        # The lease sees the ending's last edit out, and shows where its message is.
        async with work.running.lease(turn.id):
            again = await work.database.write(reruns.retry, work, turn.id, private_url)
        await _acknowledge(work, click, again)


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
    if click.response_url:
        await work.slack.messages.withdraw(click.response_url)


async def share(work: Work, click: Errand) -> None:
    turn = await clicked_turn(work, click)
    if (
        turn.user != click.user
        or turn.outcome != Outcome.ANSWERED
        or turn.route not in (Route.PRIVATE, Route.DM)
    ):
        raise Denied("Only the person who asked can share a private answer.")
    require_rows(work, turn)
    audience = work.slack.audience
    if barrier := await audience.barrier(turn.channel):
        raise Denied(f"I can't share this, because {barrier}.")
    if click.channel != turn.channel and not await audience.is_member(click.user, turn.channel):
        raise Denied("I can't share this, because you're no longer in that channel.")
    if not await work.database.write(reruns.share, work, turn, f"click:{click.id}"):
        raise Denied("That answer is already shared.")
    if turn.route == Route.PRIVATE and click.response_url:
        await work.slack.messages.withdraw(click.response_url)
    else:
        await reply(work, click, "Shared where you asked.")


async def delete(work: Work, click: Errand) -> None:
    turn = await clicked_turn(work, click)
    if turn.user != click.user and not await work.slack.audience.is_admin(click.user):
        raise Denied("Only the person who asked, or an admin, can delete an answer.")
    await work.database.write(hearing.delete, work, turn.id, click.user)
    if turn.route == Route.PRIVATE and click.response_url:
        await work.slack.messages.withdraw(click.response_url)


async def withdraw(work: Work, errand: Errand) -> None:
    """Take a deleted turn out of Slack: its message, its files, and its figures in later comparisons."""
    turn_id = errand.turn_id or 0
    work.running.halt(turn_id)
    async with work.running.lease(turn_id) as turn:
        writer = writer_for(work, turn)
        if turn.delivered_at is None:
            await deliver(work, writer)
        elif not turn.replaced:
            await writer.remove()
    await work.slack.files.remove_all(turn_id)
    for later in await work.database.read(turns.compared_with, [turn_id]):
        async with work.running.lease(later.id) as turn:
            if turn.delivered_at and turn.answer and not turn.replaced:
                await writer_for(work, turn).redraw(answer_of(turn))


async def rate(work: Work, click: Errand) -> None:
    """Also stores the reason, when that comes from its form."""
    turn = await clicked_turn(work, click)
    await work.database.write(_store_rating, work, turn, click)
    if click.argument == "up":
        await work.slack.messages.whisper(where_of(click), notice("Thanks, that's noted."))


def _store_rating(session: Session, work: Work, turn: Turn, click: Errand) -> None:
    reason = None if turn.erased_at else click.details.get("reason")
    usage.rate(session, turn.id, click.user, click.argument == "up", reason, work.clock())


async def _ask(work: Work, click: Errand, origin: Turn, via: Via, fields: dict[str, object]) -> None:
    turn = await work.database.write(
        reruns.ask_beside, work, origin, f"click:{click.id}", via, where_of(click), fields
    )
    await _acknowledge(work, click, turn)


async def _acknowledge(work: Work, click: Errand, turn: Turn | None) -> None:
    if turn and turn.route == Route.PRIVATE and turn.outcome is None and not turn.replaces_reply:
        await work.slack.messages.whisper(where_of(click), private_note(turn))


async def _instead(work: Work, click: Errand, turn: Turn, message: Message) -> None:
    """A private note is replaced; under a shared message the person is told."""
    if turn.route == Route.PRIVATE and click.response_url:
        with contextlib.suppress(Refusal):
            await work.slack.messages.respond(click.response_url, message, replace=True)
    else:
        await work.slack.messages.whisper(where_of(click), message)

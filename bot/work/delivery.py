"""Getting a stored ending to its readers. It can be run again after a crash at any point."""

import contextlib

import structlog
from sqlalchemy.orm import Session

from bot import metrics
from bot.core.answer import Answer, Outcome
from bot.core.events import Fault
from bot.render.blocks import quote
from bot.render.message import Message, notice
from bot.render.pictures import picture_specs
from bot.slack.api import Refusal
from bot.slack.messages import Whereabouts
from bot.slack.placement import Gone
from bot.slack.places import whereabouts_of
from bot.slack.writer import Writer
from bot.store import rates, turns, usage
from bot.store.answers import answer_of
from bot.store.models import Route, Turn, Via
from bot.work import digests, hearing, prompts
from bot.work.cards import question_of
from bot.work.context import Work
from bot.work.errands import Chore, errand_for, submit

log = structlog.get_logger()

_UNDRAWABLE = Answer(
    Outcome.FAILED, message="I got an answer but couldn't show it. Tell an admin.", fault=Fault.TRANSIENT
)


async def deliver(work: Work, writer: Writer) -> None:
    """The caller holds the turn's lease."""
    answer, drawable = answer_of(writer.turn), False
    try:
        drawable = await _show(work, writer, answer)
    except turns.LeaseLost:
        raise
    except Gone:
        await work.database.write(hearing.delete, work, writer.turn.id, "slack")
    except Refusal as refusal:
        log.error("Slack would not take the answer anywhere", cause=refusal.error)
    except Exception:
        log.exception("an answer could not be shown")
        with contextlib.suppress(Exception):
            await writer.finish(_UNDRAWABLE)
    work.slack.tasks.spawn(writer.clear_status())

    turn = writer.turn
    channel = (
        await work.slack.directory.channels.get(turn.channel)
        if turn.route == Route.PLACE and turn.message_ts
        else None
    )
    draws = drawable and bool(picture_specs(answer))
    await work.database.write(_record, work, turn, bool(channel and channel.public), draws)


async def _show(work: Work, writer: Writer, answer: Answer) -> bool:
    """True if the answer itself went out."""
    turn = writer.turn
    if turn.deleted_at:
        await writer.remove()
        return False
    if turn.via == Via.SCHEDULE:
        speaks = await work.database.write(digests.judge_run, work, turn.id)
        await writer.reload()
        if not speaks:
            return False
    if answer.outcome in (Outcome.REFUSED, Outcome.HELD):
        await writer.remove()
        message = (
            await prompts.for_held(work, turn, answer)
            if answer.outcome is Outcome.HELD
            else _refusal(turn, answer)
        )
        await work.slack.messages.tell(whereabouts_of(writer.turn), message)
        return False
    await writer.finish(answer)
    return True


def _refusal(turn: Turn, answer: Answer) -> Message:
    """What was typed into a command or a form is gone from the screen, so it is given back."""
    message = notice(answer.message)
    if turn.via in (Via.COMMAND, Via.SHORTCUT):
        return Message(message.text, [*message.blocks, quote(question_of(turn))])
    return message


def _record(session: Session, work: Work, turn: Turn, in_public: bool, draws: bool) -> None:
    now = work.clock()
    # What a person was not allowed to ask is not kept.
    unasked = {"typed": None, "question": None} if turn.outcome == Outcome.REFUSED else {}
    rates.release(session, turn.id)
    if not turns.change(
        session, turn.id, Turn.delivered_at.is_(None), delivered_at=now, in_public=in_public, **unasked
    ):
        return
    if draws:
        submit(session, work, errand_for(Chore.DRAW, Whereabouts(turn.user), turn_id=turn.id))
    if turn.via == Via.SHARE:
        return
    seconds = now - turn.asked_at
    added = seconds - (turn.source_seconds or 0)
    metrics.QUESTIONS.labels(turn.source or "", turn.outcome).inc()
    if turn.via != Via.SCHEDULE:
        metrics.ADDED_WAIT.observe(added)
        usage.count(session, turn, seconds, added)
        if turn.posting_at:
            metrics.FIRST_REPLY.observe(turn.posting_at - turn.asked_at)
    log.info(
        "question ended",
        question_id=turn.id,
        source=turn.source,
        outcome=turn.outcome,
        added_seconds=round(added, 3),
    )

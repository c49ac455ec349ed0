"""What a turn's message says besides the answer."""

from functools import partial

from bot.core.answer import Answer, Outcome
from bot.core.changes import Changes
from bot.core.comparing import compare
from bot.core.markup import decode
from bot.render.card import Card
from bot.slack.audience import Barrier, is_dm
from bot.slack.writer import Writer
from bot.store import turns, uploads
from bot.store.answers import answer_of
from bot.store.models import Route, Turn, Via
from bot.work import chats
from bot.work.context import Work

WAITING = Answer(status="Waiting for the question before this one…")


def writer_for(work: Work, turn: Turn, background: bool = False) -> Writer:
    return Writer(work.slack, work.database, turn, partial(describe, work), background)


def question_of(turn: Turn) -> str:
    return turn.question or decode(turn.typed or "", {})


def title_of(question: str, context: list[list[str]]) -> str:
    """A follow-up means little without the questions that led to it."""
    return " → ".join([*(text for text, _ in context[-2:]), question])


async def describe(work: Work, turn: Turn, answer: Answer) -> Card:
    source = work.sources.get(turn.source or "")
    answered = answer.outcome is Outcome.ANSWERED
    beside_its_question = turn.via == Via.MESSAGE and turn.route != Route.DM
    options = (f"{name}: {value}" for name, value in turn.options.items())
    return Card(
        id=turn.id,
        answer=answer,
        source=source.title if source else turn.source or "",
        scope=" · ".join(filter(None, [turn.target_label, *options])),
        question="" if beside_its_question else title_of(question_of(turn), turn.context),
        byline=await _byline(work, turn),
        headline=turn.headline or "",
        notes=tuple((turn.notes or "").splitlines()),
        seconds=turn.source_seconds,
        changes=await _changes(work, turn, answer) if answered else None,
        pictures=await work.database.read(uploads.pictures, turn.id) if turn.delivered_at else (),
        can_share=answered and await _can_share(work, turn),
        can_pause=turn.via == Via.SCHEDULE,
    )


async def _byline(work: Work, turn: Turn) -> str:
    if turn.route != Route.PLACE or turn.via == Via.MESSAGE:
        return "Your scheduled question" if turn.via == Via.SCHEDULE else ""
    verbs: dict[str, str] = {Via.SHARE: "Shared", Via.SCHEDULE: "Scheduled", Via.AGAIN: "Asked again"}
    return f"{verbs.get(turn.via, 'Asked')} by {await work.slack.directory.name_of(turn.user)}"


async def _changes(work: Work, turn: Turn, answer: Answer) -> Changes | None:
    previous = await work.database.read(turns.get, turn.previous_id) if turn.previous_id else None
    if previous is None or previous.answer is None or previous.outcome != Outcome.ANSWERED:
        return None
    return compare(answer_of(previous), answer) if chats.can_see(turn, previous) else None


def is_shareable(turn: Turn) -> bool:
    """Asked in a channel, and shown to its asker alone."""
    asked_in_channel = not is_dm(turn.channel) and turn.via not in (Via.SCHEDULE, Via.SHARE)
    return asked_in_channel and turn.route != Route.PLACE


async def _can_share(work: Work, turn: Turn) -> bool:
    if not is_shareable(turn):
        return False
    if turn.route == Route.PRIVATE:
        return True
    return await work.slack.audience.barrier(turn.channel) not in (Barrier.SHARED, Barrier.PENDING)

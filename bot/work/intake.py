"""Accepting a question: checked against the limits, stored and queued, all in the caller's transaction."""

from typing import Any

from sqlalchemy.orm import Session

from bot.core.answer import Answer, Outcome
from bot.core.markup import decode
from bot.render.text import count
from bot.slack.messages import Whereabouts
from bot.store import marks, turns
from bot.store.database import lock
from bot.store.models import Route, Turn, Via
from bot.work.context import Work
from bot.work.errands import Chore, errand_for, submit
from bot.work.queue import Workflow

_QUIET_SECONDS = 30 * 60


def new_turn(work: Work, key: str, user: str, via: Via, channel: str, **fields: Any) -> Turn:
    """Unless it is put in a thread, it is a conversation of its own."""
    defaults = {"thread": key, "lane": key, "route": Route.PLACE, "options": {}, "context": []}
    return Turn(
        key=key,
        team=work.team,
        user=user,
        via=via,
        channel=channel,
        asked_at=work.clock(),
        **defaults | fields,
    )


def put_in_thread(turn: Turn, thread: str, earlier: list[Turn]) -> None:
    """A thread under an answer that is still running shares that answer's lane."""
    running = (
        each for each in reversed(earlier) if each.delivered_at is None and each.outcome != Outcome.REFUSED
    )
    turn.thread, turn.lane = thread, next((each.lane for each in running), thread)


def put_in_dm(session: Session, work: Work, turn: Turn) -> None:
    """A DM's top level is one conversation, until it goes quiet or the person says `new`."""
    turn.route, turn.lane = Route.DIRECT, f"{work.team}:{turn.channel}"
    lock(session, turn.lane)
    since = turn.asked_at - _QUIET_SECONDS
    last = turns.latest_inline(
        session, turn.user, turn.channel, since - work.settings.factbot_max_stream_seconds
    )
    goes_on = last and (last.ended_at or turn.asked_at) > since
    if last and goes_on and not marks.any_between(session, marks.Kind.NEW, turn.user, last.asked_at):
        turn.thread = last.thread
    else:
        turn.thread = f"{turn.key}:conversation"


def accept(session: Session, work: Work, turn: Turn, workflow: Workflow = Workflow.ANSWER) -> Turn | None:
    """None for a question that we already have. One past a limit is stored with its refusal."""
    lock(session, turn.lane)
    if turns.by_key(session, turn.key):
        return None
    ahead = turns.open_in_lane(session, turn.lane)
    if (
        turn.outcome is None
        and workflow is Workflow.ANSWER
        and (refusal := _past_a_limit(session, work, turn, len(ahead)))
    ):
        for name, value in turns.ending_fields(
            Answer(Outcome.REFUSED, message=refusal), turn.asked_at
        ).items():
            setattr(turn, name, value)
        turn.lane, ahead = f"{turn.key}:refused", []
    session.add(turn)
    session.flush()
    work.queue.add(session, workflow, turn.id, turn.lane)
    if ahead and turn.route != Route.PRIVATE and turn.via != Via.SCHEDULE:
        submit(session, work, errand_for(Chore.WAITING, Whereabouts(turn.user), turn_id=turn.id))
    return turn


def _past_a_limit(session: Session, work: Work, turn: Turn, ahead: int) -> str | None:
    settings = work.settings
    length = len(turn.question or decode(turn.typed or "", {}))
    if length > (most := settings.factbot_max_question_characters):
        return f"That question has {length:,} characters, and the limit is {most:,}. Please shorten it."
    # The first of those ahead is running, not waiting.
    if ahead > (most := settings.factbot_max_waiting_per_thread):
        waiting = count(most, "question")
        return f"This conversation already has {waiting} waiting, which is the limit. Ask again in a moment."
    lately = turns.count_asked_since(session, turn.user, turn.asked_at - 60)
    if lately >= (most := settings.factbot_max_questions_per_minute):
        return f"You've reached the limit of {count(most, 'question')} a minute. Ask again in a minute."
    return None

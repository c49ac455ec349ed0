"""Scheduled runs: starting those that are due, and deciding what each finished one has to say."""

from sqlalchemy.orm import Session

from bot.core.alerts import judge
from bot.core.answer import Answer, Outcome
from bot.core.comparing import compare
from bot.core.events import Fault
from bot.store import schedules, turns
from bot.store.answers import answer_of
from bot.store.models import Route, Schedule, Turn, Via
from bot.work import intake
from bot.work.cards import title_of
from bot.work.context import Work
from bot.work.errands import notify
from bot.work.queue import Workflow

# Small enough that a live question's write is not kept waiting.
_BATCH = 10
_MOST_FAILURES = 3


async def start_due(work: Work) -> None:
    while await work.database.write(_start_batch, work):
        pass


def start_run(session: Session, work: Work, schedule: Schedule, key: str, workflow: Workflow) -> None:
    origin = session.get_one(Turn, schedule.turn_id)
    turn = intake.new_turn(
        work,
        key,
        schedule.user,
        Via.SCHEDULE,
        # For a DM, where it was first asked is what the allow lists go by.
        schedule.channel or origin.channel,
        route=Route.PLACE if schedule.channel else Route.DM,
        lane=f"schedule:{schedule.id}",
        schedule_id=schedule.id,
        **{name: getattr(schedule, name) for name in schedules.SUBJECT},
    )
    intake.accept(session, work, turn, workflow)


def judge_run(session: Session, work: Work, turn_id: int) -> bool:
    """Whether the run's message is to be posted. Asking twice gives the same verdict, and changes nothing."""
    turn = session.get_one(Turn, turn_id)
    schedule = schedules.for_change(session, turn.schedule_id or 0)
    if schedule is None:
        return False
    if (schedule.last_judged_id or 0) < turn.id:
        schedule.last_judged_id = turn.id
        answer = answer_of(turn)
        judge_it = _judge_answer if answer.outcome is Outcome.ANSWERED else _judge_failure
        judge_it(session, work, schedule, turn, answer)
    return turn.headline is not None


def _start_batch(session: Session, work: Work) -> bool:
    now = work.clock()
    due = schedules.due(session, now, _BATCH)
    for schedule in due:
        start_run(session, work, schedule, f"schedule:{schedule.id}:{schedule.next_run_at}", Workflow.DIGEST)
        # Counted from now, so that downtime leaves one run to catch up and not one for each tick missed.
        schedule.next_run_at = schedules.timetable_of(schedule).next_run(now)
    return bool(due)


def _judge_answer(session: Session, work: Work, schedule: Schedule, turn: Turn, answer: Answer) -> None:
    previous = turns.get(session, schedule.last_answered_id) if schedule.last_answered_id else None
    changes = compare(answer_of(previous), answer) if previous and previous.answer else None
    verdict = judge(schedules.rule_of(schedule), schedule.watch, answer, changes)
    turn.previous_id, schedule.last_answered_id = schedule.last_answered_id, turn.id
    schedule.watch, schedule.failures = verdict.state, 0
    # Someone who pressed Run now is waiting to see something.
    if verdict.post or not turn.key.startswith("schedule:"):
        turn.headline = verdict.headline
    if verdict.tell_owner:
        _tell_owner(session, work, schedule, turn, verdict.tell_owner)


def _judge_failure(session: Session, work: Work, schedule: Schedule, turn: Turn, answer: Answer) -> None:
    """A failed run is its owner's business, and never the channel's."""
    if turn.started_at is None and not turn.key.startswith("schedule:") and answer.outcome is Outcome.REFUSED:
        _tell_owner(session, work, schedule, turn, answer.message)
        return
    schedule.failures += 1
    hopeless = answer.outcome in (Outcome.REFUSED, Outcome.HELD) or answer.fault is Fault.BUDGET
    if hopeless or schedule.failures >= _MOST_FAILURES:
        because = (
            "Its last run couldn't go ahead." if hopeless else f"It failed {_MOST_FAILURES} times in a row."
        )
        schedules.pause(schedule, because)
        text = f"I've paused it. {because} {answer.message} You can resume it from my Home tab."
        _tell_owner(session, work, schedule, turn, text)
        if schedule.channel and answer.outcome is Outcome.REFUSED:
            notify(
                session,
                work,
                schedule.user,
                "A digest here is paused, because its owner can no longer run it.",
                once=f"paused:{turn.id}",
                channel=schedule.channel,
            )
    else:
        _tell_owner(
            session,
            work,
            schedule,
            turn,
            f"This run got no answer, and I'll try at the next. {answer.message}",
        )


def _tell_owner(session: Session, work: Work, schedule: Schedule, turn: Turn, text: str) -> None:
    about = f"About your schedule “{title_of(schedule.question, schedule.context)}”:"
    notify(session, work, schedule.user, f"{about}\n{text}", once=str(turn.id))

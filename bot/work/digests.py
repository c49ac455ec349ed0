"""Scheduled runs: starting those that are due, and deciding what each finished one has to say."""

from sqlalchemy.orm import Session

from bot.core.alerts import Watch, judge
from bot.core.answer import Answer, Outcome
from bot.core.comparing import compare
from bot.core.events import Fault
from bot.render.limits import shorten
from bot.store import schedules, turns
from bot.store.answers import answer_of
from bot.store.models import Route, Schedule, Turn, Via
from bot.work import chats, intake
from bot.work.cards import title_of
from bot.work.context import Work
from bot.work.errands import notify
from bot.work.queue import Workflow

# Small enough that a live question's write is not kept waiting.
_BATCH = 10
_MOST_FAILURES = 3
_TITLE = 200


async def start_due(work: Work) -> None:
    while await work.database.write(_start_batch, work):
        pass


def run_now(session: Session, work: Work, schedule: Schedule, key: str) -> None:
    """Someone is waiting for it, so it is queued and limited like a live question."""
    intake.accept(session, work, _new_run(session, work, schedule, key), Workflow.ANSWER)


def tell_owner(session: Session, work: Work, schedule: Schedule, text: str, *, once: str) -> None:
    notify(session, work, schedule.user, f"About your schedule {_quoted(schedule)}:\n{text}", once=once)


def judge_run(session: Session, work: Work, turn_id: int) -> bool:
    """Whether the run's message is to be posted. Asking twice gives the same verdict, and changes nothing."""
    turn = session.get_one(Turn, turn_id)
    schedule = schedules.for_change(session, turn.schedule_id or 0)
    if schedule is None or _overtaken(schedule, turn):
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
        turn = _new_run(session, work, schedule, f"schedule:{schedule.id}:{schedule.next_run_at}")
        turn.due_at = schedule.next_run_at
        intake.accept(session, work, turn, Workflow.DIGEST)
        # Counted from now, so that downtime leaves one run to catch up and not one for each tick missed.
        schedule.next_run_at = schedules.timetable_of(schedule).next_run(now)
    return bool(due)


def _new_run(session: Session, work: Work, schedule: Schedule, key: str) -> Turn:
    return intake.new_turn(
        work,
        key,
        schedule.user,
        Via.SCHEDULE,
        # For a DM, where it was first asked is what the allow lists go by.
        schedule.channel or turns.existing(session, schedule.turn_id).channel,
        route=Route.PLACE if schedule.channel else Route.DM,
        lane=f"schedule:{schedule.id}",
        schedule_id=schedule.id,
        **{name: getattr(schedule, name) for name in schedules.SUBJECT},
    )


def _overtaken(schedule: Schedule, turn: Turn) -> bool:
    """Whether the schedule was paused, or taken out of this channel, while the run was under way."""
    paused = turn.due_at is not None and schedule.next_run_at is None
    return paused or (turn.route == Route.PLACE and turn.channel != schedule.channel)


def _judge_answer(session: Session, work: Work, schedule: Schedule, turn: Turn, answer: Answer) -> None:
    previous = turns.get(session, schedule.last_answered_id) if schedule.last_answered_id else None
    # To readers who could not see the last run, this one is the first.
    seen = previous and previous.answer and chats.can_see(turn, previous)
    changes = compare(answer_of(previous), answer) if previous and seen else None
    rule = schedules.rule_of(schedule)
    verdict = judge(rule, schedule.watch, answer, changes)
    turn.previous_id, schedule.last_answered_id = schedule.last_answered_id, turn.id
    schedule.watch, schedule.failures = verdict.state, 0
    if verdict.post:
        turn.headline = verdict.headline
    elif turn.due_at is None:
        # Whoever pressed Run now is waiting to see something, which must not pass for an alert.
        still_on = " The alert is still on." if verdict.state == Watch.FIRING else ""
        turn.headline = f"Run on request.{still_on} {rule.describe()}."
    if verdict.tell_owner:
        tell_owner(session, work, schedule, verdict.tell_owner, once=str(turn.id))


def _judge_failure(session: Session, work: Work, schedule: Schedule, turn: Turn, answer: Answer) -> None:
    """Why a run failed is its owner's business. A channel hears only of a pause, lest silence mislead it."""
    cause = answer.message + (" Type /ask connect." if answer.fault is Fault.SIGN_IN else "")
    if turn.due_at is None:
        tell_owner(session, work, schedule, f"This run got no answer. {cause}", once=str(turn.id))
        return
    schedule.failures += 1
    because = _reason_to_pause(answer, schedule.failures)
    if because is None:
        text = f"This run got no answer. {cause}\nI'll try again at its next run."
        tell_owner(session, work, schedule, text, once=str(turn.id))
        return
    schedules.pause(schedule, cause if answer.outcome is Outcome.REFUSED else f"{because.capitalize()}.")
    text = f"I've paused it, because {because}. {cause}\nOnce that is fixed, resume it from my Home tab."
    tell_owner(session, work, schedule, text, once=str(turn.id))
    if schedule.channel:
        text = f"The schedule {_quoted(schedule)} is paused and won't post here, because {because}."
        notify(session, work, schedule.user, text, once=f"paused:{turn.id}", channel=schedule.channel)


def _reason_to_pause(answer: Answer, failures: int) -> str | None:
    if answer.fault is Fault.SIGN_IN:
        return "the sign-in that it used has ended"
    if answer.fault is Fault.BUDGET:
        return "the source's budget is spent"
    if answer.outcome in (Outcome.REFUSED, Outcome.HELD):
        return "it can no longer run as its owner set it up"
    return f"it failed {failures} times in a row" if failures >= _MOST_FAILURES else None


def _quoted(schedule: Schedule) -> str:
    return f"“{shorten(title_of(schedule.question, schedule.context), _TITLE)}”"

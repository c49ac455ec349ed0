"""Making, changing and pausing schedules."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy.orm import Session

from bot.core.answer import Outcome
from bot.core.columns import measure_columns
from bot.core.timetable import local_time
from bot.render import limits
from bot.render import schedule_form as form
from bot.render.blocks import Block
from bot.render.card import Action
from bot.render.limits import shorten
from bot.render.text import count
from bot.store import schedules, turns
from bot.store.answers import answer_of
from bot.store.database import lock
from bot.store.models import Errand, Schedule, Turn
from bot.work import chats, digests, home
from bot.work.cards import title_of
from bot.work.context import Denied, Work
from bot.work.errands import check_person, clicked_turn, memo_of, reply, require_rows
from bot.work.planning import kept_to_asker

# A form's memo holds 3,000 characters.
_MOST_COLUMNS = 20
_MEMO_QUESTION = 300
_DELETED = "That schedule has been deleted."
_CARRIES_CONTEXT = (
    "The earlier questions of this conversation go to the channel too. "
    "Each post quotes the last two, and a follow-up there can draw on them all."
)


async def open_form(work: Work, click: Errand) -> Block:
    """For Schedule on an answer, and for Edit on Home."""
    schedule = await _subject(work, click)
    person = await work.slack.directory.people.get(click.user)
    memo = memo_of(click) | {
        "question": shorten(title_of(schedule.question, schedule.context), _MEMO_QUESTION),
        "zone": person.zone if person else "UTC",
        "columns": [shorten(column, limits.OPTION_LABEL) for column in schedule.columns],
    }
    if schedule.id is None:
        await work.database.read(_check_room, work, click.user)
        await _check_sign_in(work, schedule)
        return form.schedule_form({}, memo, work.clock())
    values = form.values_of(
        schedules.timetable_of(schedule), schedules.rule_of(schedule), schedule.channel, schedule.columns
    )
    return form.schedule_form(values, memo, work.clock())


async def redraw_form(
    work: Work, click: Errand, entered: Mapping[str, str], memo: Mapping[str, Any]
) -> Block:
    warning = ""
    if entered.get("to") == "channel" and entered.get("channel"):
        try:
            schedule = await _subject(work, click)
            await _check_channel(work, schedule, entered["channel"])
            warning = _CARRIES_CONTEXT if schedule.context else ""
        except Denied as denial:
            warning = str(denial)
    return form.schedule_form(entered, memo, work.clock(), warning)


async def save(work: Work, errand: Errand) -> None:
    draft, entered = await _subject(work, errand), errand.details["entered"]
    timetable = form.timetable_in(entered, errand.details["zone"])
    rule, channel = form.rule_in(entered, draft.columns), form.channel_in(entered)
    if channel:
        await _check_channel(work, draft, channel)

    def store(session: Session) -> Schedule:
        lock(session, f"schedules:{errand.user}")
        schedules.set_terms(draft, timetable, rule, channel)
        schedule = _for_change(session, draft.id) if draft.id else _add(session, work, draft)
        schedules.set_terms(schedule, timetable, rule, channel)
        schedules.resume(schedule, work.clock())
        return schedule

    saved = await work.database.write(store)
    await home.refresh(work, errand)
    if errand.channel:
        next_run = local_time(saved.next_run_at or 0, timetable.zone)
        place = "the channel that you picked" if channel else "your DM"
        text = (
            f"Scheduled: {timetable.describe()}, to {place}. {rule.describe()}. Next run: {next_run}. "
            "You can change it in my Home tab."
        )
        await reply(work, errand, text)


async def pause_from_digest(work: Work, click: Errand) -> None:
    turn = await clicked_turn(work, click)
    own = turn.user == click.user
    if not own and not await work.slack.audience.is_admin(click.user):
        raise Denied("Only its owner or an admin can pause a schedule.")
    because = f"{'You' if own else await work.slack.directory.name_of(click.user)} paused it."

    def pause(session: Session) -> None:
        schedule = _for_change(session, turn.schedule_id or 0)
        if schedule.next_run_at is None:
            return
        schedules.pause(schedule, because)
        if not own:
            text = f"{because} You can resume it from my Home tab."
            digests.tell_owner(session, work, schedule, text, once=f"click:{click.id}")

    await work.database.write(pause)
    await reply(work, click, f"Paused. {'You' if own else 'Its owner'} can resume it from my Home tab.")


async def change_from_home(work: Work, click: Errand) -> None:
    owned = await _owned(work, click)

    def change(session: Session) -> None:
        schedule = _for_change(session, owned.id)
        if click.kind == Action.PAUSE_SCHEDULE:
            schedules.pause(schedule, "You paused it.")
        elif click.kind == Action.RESUME_SCHEDULE:
            schedules.resume(schedule, work.clock())
        elif click.kind == Action.RUN_SCHEDULE:
            digests.run_now(session, work, schedule, f"click:{click.id}")
        else:
            session.delete(schedule)

    await work.database.write(change)
    await home.refresh(work, click)


async def _subject(work: Work, click: Errand) -> Schedule:
    """The person's own schedule, or a new and unsaved one for the answer that they clicked."""
    if click.turn_id is None:
        return await _owned(work, click)
    turn = await clicked_turn(work, click)
    require_rows(work, turn)
    if turn.outcome != Outcome.ANSWERED:
        raise Denied("Only an answered question can be scheduled.")
    return await work.database.read(_draft, turn, click.user)


async def _owned(work: Work, click: Errand) -> Schedule:
    schedule = await work.database.read(
        schedules.get, int(click.argument) if click.argument.isdecimal() else 0
    )
    if schedule is None or schedule.user != click.user:
        await home.refresh(work, click)
        raise Denied(_DELETED)
    await check_person(work, click.user, work.any_listed_channel)
    return schedule


def _draft(session: Session, turn: Turn, user: str) -> Schedule:
    told = chats.told_turns(turn, chats.known_to(turn, turns.in_thread(session, turn.thread)))
    # Questions and SQL carry the meaning; explanations would carry old figures to new readers.
    context = [*chats.context_of(turn, told), *([past.question or "", past.sql or ""] for past in told)]
    measures = (table.columns[at] for table in answer_of(turn).tables for at in measure_columns(table))
    return Schedule(
        team=turn.team,
        user=user,
        turn_id=turn.id,
        last_answered_id=turn.id,
        columns=list(dict.fromkeys(filter(None, measures)))[:_MOST_COLUMNS],
        **{name: getattr(turn, name) for name in schedules.SUBJECT} | {"context": context},
    )


def _for_change(session: Session, schedule_id: int) -> Schedule:
    if (schedule := schedules.for_change(session, schedule_id)) is None:
        raise Denied(_DELETED)
    return schedule


def _add(session: Session, work: Work, draft: Schedule) -> Schedule:
    """A form sent twice, or replayed after a crash, must not pay twice for ever."""
    for twin in schedules.of(session, draft.user):
        if schedules.same(twin, draft):
            return twin
    _check_room(session, work, draft.user)
    session.add(draft)
    return draft


def _check_room(session: Session, work: Work, user: str) -> None:
    if len(schedules.of(session, user)) >= (most := work.settings.factbot_max_schedules_per_person):
        raise Denied(
            f"You've reached the limit of {count(most, 'schedule')}. Delete one in my Home tab first."
        )


async def _check_sign_in(work: Work, schedule: Schedule) -> None:
    """The answer may be a colleague's."""
    source = work.sources.get(schedule.source)
    if source and source.accounts and not await source.accounts.linked_as(work.asker(schedule.user)):
        raise Denied(f"A schedule asks {source.title} with your own account. Type /ask connect first.")


async def _check_channel(work: Work, schedule: Schedule, channel: str) -> None:
    audience = work.slack.audience
    because: str | None = await audience.barrier(channel)
    if not because and not await audience.is_member(schedule.user, channel):
        because = "you're not in that channel"
    if because := because or await kept_to_asker(work, schedule, channel):
        raise Denied(f"I can't schedule it there, because {because}.")

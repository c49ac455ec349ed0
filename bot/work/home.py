"""Gathering one person's App Home. It makes no Slack call for what it lists."""

import asyncio
import contextlib

from bot.core.answer import Outcome
from bot.core.timetable import local_time
from bot.render import home
from bot.render.blocks import Block
from bot.slack.api import Refusal
from bot.slack.places import permalink
from bot.store import schedules, usage
from bot.store.models import Errand, Schedule, Turn
from bot.work.cards import title_of
from bot.work.context import Work
from bot.work.notes import examples

_RECENT = 8
_LISTED = 10
_DAYS = 30
_OUTCOMES: dict[str | None, str] = {
    None: "Running",
    Outcome.CLARIFY: "Needs a reply",
    Outcome.HELD: "Waiting for you",
}


async def publish(work: Work, user: str, *, signing_in: bool = False) -> None:
    """`signing_in` puts a fresh sign-in link in the place of Connect."""
    view = await _view(work, user, signing_in)
    with contextlib.suppress(Refusal):
        await work.slack.api.call("views.publish", user_id=user, view=view)


async def refresh(work: Work, errand: Errand) -> None:
    """After something that was done from Home."""
    if errand.channel is None:
        await publish(work, errand.user)


async def _view(work: Work, user: str, signing_in: bool) -> Block:
    audience = work.slack.audience
    refusal, recent, own, accounts = await asyncio.gather(
        audience.refusal(user, work.any_listed_channel),
        work.database.read(usage.recent, user, _RECENT),
        work.database.read(schedules.of, user),
        _accounts(work, user, signing_in),
    )
    person = await work.slack.directory.people.get(user)
    if refusal or person is None:
        return home.closed_home(refusal or "")
    return home.home(
        [
            _entry(work, turn, f"{_outcome(turn)} · {local_time(turn.asked_at, person.zone)}")
            for turn in recent
        ],
        [(text, str(at)) for at, text in enumerate(examples(work))],
        [_schedule(schedule) for schedule in own],
        accounts,
        await _overview(work) if await audience.is_admin(user) else None,
    )


async def _accounts(work: Work, user: str, signing_in: bool) -> list[home.Account]:
    asker, name = work.asker(user), await work.slack.directory.name_of(user)
    return [
        home.Account(
            source.title,
            await accounts.linked_as(asker),
            await accounts.sign_in_url(asker, name) if signing_in else None,
        )
        for source, accounts in work.personal_sources
    ]


def _outcome(turn: Turn) -> str:
    return _OUTCOMES.get(turn.outcome) or (turn.outcome or "").capitalize()


def _entry(work: Work, turn: Turn, detail: str) -> home.Entry:
    return home.Entry(turn.id, turn.question or "", detail, permalink(work.slack.workspace, turn))


def _schedule(schedule: Schedule) -> home.ScheduleEntry:
    timetable, next_run = schedules.timetable_of(schedule), schedule.next_run_at
    state = (
        f"Next run: {local_time(next_run, timetable.zone)}"
        if next_run
        else f"No next run. {schedule.paused_because}"
    )
    detail = f"{timetable.describe()} · {schedules.rule_of(schedule).describe()}\n{state}"
    title = title_of(schedule.question, schedule.context)
    return home.ScheduleEntry(schedule.id, title, detail, schedule.channel, paused=next_run is None)


async def _overview(work: Work) -> home.Overview:
    summary = await work.database.read(usage.summary, work.clock(), _DAYS, _LISTED)

    def total(*outcomes: str) -> str:
        return f"{sum(summary.outcomes.get(outcome, 0) for outcome in outcomes):,}"

    figures = [
        ("Questions", total(*Outcome)),
        ("People", f"{summary.people:,}"),
        ("Answered", total(Outcome.ANSWERED)),
        ("Declined", total(Outcome.DECLINED, Outcome.CLARIFY)),
        ("Failed", total(Outcome.FAILED, Outcome.INTERRUPTED)),
        ("Stopped, refused or held", total(Outcome.STOPPED, Outcome.REFUSED, Outcome.HELD)),
        ("Mean wait for an answer", f"{summary.seconds:.1f} s"),
        ("Mean wait that I added", f"{summary.added_seconds:.2f} s"),
    ]
    declined = [_entry(work, turn, "") for turn in summary.declined]
    return home.Overview(
        _DAYS, figures, declined, [_entry(work, turn, reason or "") for turn, reason in summary.disliked]
    )

"""Many digests due in the same minute, while people go on asking."""

import asyncio
import math
import time
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from sqlalchemy.orm import Session

from benchmarks.figures import Figure, Result, most_within
from benchmarks.history import store_samples
from benchmarks.questions import WORDINGS, ask, at_random, is_answer, new_tag, rush_figures, waits, watch
from benchmarks.stage import Options, Stage, open_stage
from bot.core.alerts import Rule, When
from bot.core.timetable import Every, Timetable
from bot.sandbox.slack import Message
from bot.sandbox.slack.limits import POST_BURST, POSTS_A_SECOND
from bot.sandbox.slack.server import METHODS
from bot.store import schedules
from bot.store.models import Schedule, Turn

_WITHIN_SECONDS = 360
_LIVE_A_SECOND = 2
_STORING_SECONDS = 3
_CHANNEL_SPAN = 10


def _store_schedules(session: Session, due: float, digests: dict[str, tuple[str, str]]) -> None:
    origin, moment = session.get_one(Turn, 1), datetime.fromtimestamp(due, UTC)
    subject = {name: getattr(origin, name) for name in schedules.SUBJECT}
    for n, (tag, (owner, channel)) in enumerate(digests.items()):
        asked = subject | {"question": f"{WORDINGS[n % len(WORDINGS)]} {tag}"}
        schedule = Schedule(team=origin.team, user=owner, turn_id=origin.id, columns=[], **asked)
        timetable = Timetable(Every.DAILY, moment.hour, moment.minute, "UTC")
        schedules.set_terms(schedule, timetable, Rule(When.ALWAYS), channel)
        schedule.next_run_at = due
        session.add(schedule)


def _note_scheduled_calls(stage: Stage) -> dict[str, list[float]]:
    """When each method was called. A call is a digest's unless it names a live asker or channel."""
    live, times = {*stage.people, *stage.channels}, defaultdict(list)

    def note(method: str, arguments: dict[str, Any]) -> bool:
        if live.isdisjoint(arguments.get(name) for name in ("channel", "channel_id", "user")):
            times[method].append(time.monotonic())
        return False

    for name, method in METHODS.items():
        if method.a_minute:
            # A fault that never applies is how the stand-in shows a call's arguments.
            stage.slack.fail(name, times=None, when=partial(note, name))
    return times


def _share_figures(calls: dict[str, list[float]], posts: list[list[Message]]) -> list[Figure]:
    busiest = max(most_within([post.versions[0].time for post in each], _CHANNEL_SPAN) for each in posts)
    channel_limit = POST_BURST + _CHANNEL_SPAN * POSTS_A_SECOND
    return [
        *(
            Figure(f"their {name} calls, busiest minute", most_within(times, 60), at_most=limit // 2)
            for name, times in sorted(calls.items())
            if (limit := METHODS[name].a_minute)
        ),
        Figure(f"their posts in one channel, busiest {_CHANNEL_SPAN} s", busiest, at_most=channel_limit // 2),
    ]


async def digests(options: Options) -> Result:
    """500 digests due at once, with 120 live questions a minute."""
    count, dice = options.scaled(500, least=10), options.dice()
    # A channel's ten digests take as long at any scale.
    allowed = options.scaled(_WITHIN_SECONDS, least=50)
    async with open_stage(options) as stage:
        await store_samples(stage)
        owners, channels = stage.add_people(count // 5), stage.add_channels(count // 10)
        planned = {new_tag(): (owners[n % len(owners)], dice.choice(channels)) for n in range(count)}
        await stage.start()
        # On the minute, as every schedule is.
        due = 60 * math.ceil((time.time() + _STORING_SECONDS) / 60)
        await stage.store(_store_schedules, due, planned)
        calls = _note_scheduled_calls(stage)
        live = at_random(dice, round(_LIVE_A_SECOND * allowed), allowed, stage.people, stage.channels)

        await asyncio.sleep(due - time.time())
        start = time.monotonic()
        await ask(stage, live)
        await watch(live)
        posts = {channel: stage.from_bot(channel) for channel in channels}
    arrivals = [
        [post.versions[-1].time - start for post in posts[channel] if is_answer(post.versions[-1], tag)]
        for tag, (_, channel) in planned.items()
    ]
    last = max((times[0] for times in arrivals if times), default=allowed)
    # Questions asked after the last digest had the bot to themselves, and would flatter the figures.
    meanwhile = [question for question in live if question.due <= last]
    return Result(
        f"{count} digests due at once ({len(owners)} owners, {len(channels)} channels), "
        "with 120 live questions a minute from 40 other people in 20 other channels",
        [
            Figure("digests that arrived", sum(map(bool, arrivals)), at_least=count),
            Figure("digests posted twice", sum(len(times) > 1 for times in arrivals), at_most=0),
            Figure("until the last digest", last, "s", at_most=allowed),
            *_share_figures(calls, list(posts.values())),
            *(replace(each, name=f"meanwhile: {each.name}") for each in rush_figures(stage, meanwhile)),
        ],
        {"factbot": waits(live)},
    )

"""What a million stored answers cost: asking, following up, exporting and opening Home."""

import asyncio
import time
from collections import Counter
from statistics import median

from benchmarks.figures import Figure, Result
from benchmarks.history import fill
from benchmarks.questions import Question, one_by_one, play, shown
from benchmarks.stage import Options, Stage, open_stage

_ANSWERS = 1_000_000
_PEOPLE = 1000
_SLOWER = 1.2
_HOME_SECONDS = 0.15
# Slow enough for every question to get a placeholder out of Slack's 50 edits a minute.
_APART_SECONDS = 4
_SOURCE_SECONDS = 0.5


async def _converse(stage: Stage, pairs: int) -> tuple[dict[str, float], int]:
    """Median times by name, and how many answers never appeared."""
    start = time.monotonic()
    await stage.start()
    times = {"start-up": time.monotonic() - start}
    questions = one_by_one(stage, pairs, apart=2 * _APART_SECONDS)
    follow_ups = [
        Question(first.due + _APART_SECONDS, first.person, first.channel, "and for Germany?", follows=first)
        for first in questions
    ]
    for question in (both := questions + follow_ups):
        question.seconds = _SOURCE_SECONDS
    await play(stage, both)
    for name, group in (("asking", questions), ("following up", follow_ups)):
        times[f"{name}, first reply"] = median(question.first_reply for question in group)
        times[f"{name}, added wait"] = median(question.added_wait for question in group)
    return times, len(both) - shown(both)


async def stored(options: Options) -> Result:
    """1 million stored answers against an empty database, and their export."""
    count, pairs = options.scaled(_ANSWERS), options.scaled(10)
    async with open_stage(options, people=_PEOPLE) as stage:
        await fill(stage, 0)
        empty, missing_before = await _converse(stage, pairs)
    async with open_stage(options, people=_PEOPLE) as stage:
        await fill(stage, count)
        full, missing = await _converse(stage, pairs)
        export_seconds, export_megabytes = await stage.run_command("export")
    figures = [Figure("answers not shown", missing_before + missing, at_most=0)]
    for name in empty:
        target = None if name == "start-up" else _SLOWER
        figures += [
            Figure(f"{name}: empty", empty[name], "s"),
            Figure(f"{name}: full", full[name], "s"),
            Figure(f"{name}: full over empty", full[name] / empty[name], "×", at_most=target),
        ]
    figures += [Figure("export", export_seconds, "s"), Figure("export, peak memory", export_megabytes, "MB")]
    return Result(f"{count:,} stored answers; medians of {pairs} questions and their follow-ups", figures)


async def _open_home(stage: Stage, role: str, people: list[str], must_show: str) -> list[Figure]:
    slack, times, calls = stage.slack, [], Counter[str]()
    for person in people:
        before = len(slack.calls)
        seconds, view = await stage.timed(slack.open_home(person), lambda change: change.kind == "view")
        if must_show not in view.plain:
            raise RuntimeError(f"A {role}'s Home does not show “{must_show}”: {view}")
        await asyncio.sleep(1)
        times.append(seconds)
        calls[person] = len(slack.calls) - before
    return [
        Figure(f"{role}: median", median(times), "s", at_most=_HOME_SECONDS),
        Figure(f"{role}: worst", max(times), "s"),
        # One to look the person up and one to publish, however much is listed.
        Figure(f"{role}: most Slack calls for one opening", max(calls.values()), at_most=2),
    ]


async def home(options: Options) -> Result:
    """Home with 1 million stored answers, for members and for admins."""
    count, openings = options.scaled(_ANSWERS, least=10 * _PEOPLE), options.scaled(10, least=3)
    async with open_stage(options, people=_PEOPLE) as stage:
        await fill(stage, count)
        members, admins = stage.people[:openings], stage.people[-openings:]
        for admin in admins:
            stage.slack.users[admin].admin = True
        await stage.start()
        figures = await _open_home(stage, "member", members, "Ask again")
        figures += await _open_home(stage, "admin", admins, "Declined")
    return Result(f"{count:,} answers in 30 days; {openings} of each open Home for the first time", figures)

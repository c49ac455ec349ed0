"""Many questions to FactQL: in a rush, for minutes on end, one at a time, in one channel, all at once."""

import asyncio
import contextlib
import time
from dataclasses import replace
from statistics import median

from benchmarks.figures import Figure, Result
from benchmarks.questions import (
    RUSH_WAIT,
    SOURCE_SECONDS,
    WORDINGS,
    Question,
    added_wait,
    ask,
    at_random,
    delivery_figures,
    one_by_one,
    play,
    quiet_figures,
    rush_figures,
    seen_in_progress,
    shown,
    waits,
)
from benchmarks.stage import Options, memory_of, open_stage, peak
from bot.sandbox.process import BotProcess
from bot.sandbox.slack import Version
from bot.sandbox.slack.limits import POST_BURST, POSTS_A_SECOND

_LEAD = 50
_FLAT = 1.1
_STATUSES = ("Writing the query", "The orders table can give")
_OPENING_SECONDS = 90


async def _against_baseline(options: Options, count: int, over: float, figures: list[Figure]) -> Result:
    """The same arrivals again, with fresh stand-ins, for plain Bolt. `figures` are the bot's."""
    async with open_stage(replace(options, new_database=None)) as stage:
        arguments = ("-m", "benchmarks.baseline")
        stage.bots.append(BotProcess(stage.bot_process().env, stage.directory, arguments=arguments))
        await stage.bots[-1].start()
        await stage.slack.connected()
        questions = at_random(options.dice(), count, over, stage.people, stage.channels)
        await play(stage, questions)
    ours = next(figure.value for figure in figures if figure.name == "added wait, p95")
    theirs = added_wait(questions, 95)
    return Result(
        f"{count:,} questions at random in {over:g} s, 20 channels, 40 people",
        [
            *figures,
            Figure("baseline: answers shown", shown(questions)),
            Figure("baseline: 429s from Slack", stage.throttled),
            Figure("baseline: added wait, p95", theirs, "s"),
            Figure("baseline's p95 over the bot's", theirs / ours, "×", at_least=_LEAD),
        ],
        {"baseline": waits(questions)},
    )


async def rush(options: Options) -> Result:
    """120 questions in 30 s, against plain Bolt."""
    count = options.scaled(120)
    over = count / 4
    async with open_stage(options) as stage:
        await stage.start()
        questions = at_random(options.dice(), count, over, stage.people, stage.channels)
        before = stage.processor_seconds
        await play(stage, questions)
        cost = Figure(
            "processor time for a question", 1000 * (stage.processor_seconds - before) / count, "ms"
        )
    result = await _against_baseline(options, count, over, [*rush_figures(stage, questions), cost])
    result.series["factbot"] = waits(questions)
    return result


async def sustained(options: Options) -> Result:
    """240 questions a minute for 5 minutes, with memory over time, against plain Bolt."""
    count = options.scaled(1200, least=20)
    over = count / 4
    async with open_stage(options) as stage:
        bot = await stage.start()
        questions = at_random(options.dice(), count, over, stage.people, stage.channels)
        async with memory_of(bot.pid) as memory:
            await play(stage, questions)
    fifths = [median(size for at, size in memory if n <= 5 * at / over < n + 1) for n in range(5)]
    figures = [
        *rush_figures(stage, questions),
        *(Figure(f"memory, fifth {n} of the run", size, "MB") for n, size in enumerate(fifths, 1)),
        # The first fifth fills the caches and pools.
        Figure("memory, last fifth over second", fifths[-1] / fifths[1], "×", at_most=_FLAT),
    ]
    result = await _against_baseline(options, count, over, figures)
    result.series |= {"factbot": waits(questions), "megabytes": memory[::10]}
    return result


def _has_rows(version: Version) -> bool:
    return any(block["type"] in ("table", "data_table") for block in version.blocks)


async def quiet(options: Options) -> Result:
    """Questions 10 s apart."""
    async with open_stage(options) as stage:
        await stage.start()
        questions = one_by_one(stage, options.scaled(12), apart=10)
        await play(stage, questions)
    return Result(
        f"{len(questions)} questions 10 s apart, each from a new person in a new channel",
        [
            *quiet_figures(stage, questions),
            seen_in_progress("status", questions, lambda seen: any(s in seen.plain for s in _STATUSES)),
            seen_in_progress("SQL", questions, lambda seen: "SELECT" in seen.plain),
            seen_in_progress("rows", questions, _has_rows),
        ],
    )


def _placeholders_out_of_turn(questions: list[Question]) -> int:
    """Progress that took a channel's post while a finished answer there was waiting for one."""
    first_posts = [(each, each.asked_at + each.first_reply) for each in questions]
    return sum(
        any(other.ready_at + RUSH_WAIT < at < other_at for other, other_at in first_posts)
        for question, at in first_posts
        if question.progress
    )


async def one_channel(options: Options) -> Result:
    """40 questions in 10 s in one channel, with other channels measured meanwhile."""
    count, dice = options.scaled(40), options.dice()
    over = count / 4
    async with open_stage(options) as stage:
        await stage.start()
        crowd = at_random(dice, count, over, stage.people, stage.channels[:1])
        others = at_random(dice, count, count / POSTS_A_SECOND, stage.people, stage.channels[1:])
        await play(stage, crowd + others)
    start = crowd[0].asked_at
    took = max(question.ready_at + question.added_wait for question in crowd) - start
    # Each question needs one post, which can go out no sooner than it was asked.
    last_post = max(q.asked_at + (count - n - POST_BURST) / POSTS_A_SECOND for n, q in enumerate(crowd))
    allowed = max(last_post, crowd[-1].ready_at) - start
    return Result(
        f"{count} questions in {over:g} s in one channel, and one a second in 19 others for {count} s",
        [
            *delivery_figures(stage, crowd + others),
            Figure("soonest that Slack allows the last answer", allowed, "s"),
            Figure("last answer in the busy channel", took, "s", at_most=1.1 * allowed),
            Figure("placeholders ahead of a waiting ending", _placeholders_out_of_turn(crowd), at_most=0),
            Figure("other channels: added wait, p95", added_wait(others, 95), "s", at_most=RUSH_WAIT),
        ],
    )


async def _hold_streams(options: Options, over: float) -> Result:
    count, dice = options.scaled(1000), options.dice()
    async with open_stage(options, channels=40) as stage:
        bot = await stage.start()
        # People take turns, which keeps each under the bot's limit of questions a minute.
        questions = [
            Question(
                over * n / count, stage.people[n % 40], dice.choice(stage.channels), dice.choice(WORDINGS)
            )
            for n in range(count)
        ]
        gates = [stage.factql.pause_after("result") for _ in questions]
        async with memory_of(bot.pid) as memory:
            await ask(stage, questions)
            with contextlib.suppress(TimeoutError):
                await stage.eventually(lambda: stage.factql.open_streams >= count, _OPENING_SECONDS)
            opened, took = stage.factql.open_streams, time.monotonic() - questions[0].asked_at
            await asyncio.sleep(SOURCE_SECONDS)
            for gate in gates:
                gate.release()
            # They all end together, and their answers then queue for Slack: that takes memory too.
            await asyncio.sleep(options.scaled(15))
        acks = [ack.seconds for ack in stage.slack.acks]
        mentions = sum(ack.kind == "app_mention" for ack in stage.slack.acks)
    arrival = f"evenly over {over:g} s" if over else "in one instant"
    return Result(
        f"{count:,} questions {arrival}, 40 channels, 40 people; each stream is held open after its rows",
        [
            Figure("streams open at once", opened, at_least=count),
            Figure("until all were open", took, "s"),
            Figure("peak memory", peak(memory), "MB", at_most=250),
            Figure("mentions acknowledged, with Slack's repeats", mentions, at_least=count),
            Figure("ack, median", median(acks), "s"),
            Figure("ack, slowest", max(acks), "s", at_most=1),
            Figure("paid calls", sum(call.paid for call in stage.factql.calls), at_most=count),
            Figure("429s from Slack", stage.throttled, at_most=0),
        ],
    )


async def streams(options: Options) -> Result:
    """1,000 streams open at once, arriving over 20 s."""
    return await _hold_streams(options, over=20 * options.scale)


async def streams_at_once(options: Options) -> Result:
    """1,000 streams open at once, all arriving in one instant."""
    return await _hold_streams(options, over=0)


async def untuned(options: Options) -> Result:
    """Other paces, with answers of 1 to 60 s."""
    figures, dice = [], options.dice()
    for a_minute, longest in ((20, 60), (75, 60), (170, 15), (280, 3)):
        async with open_stage(options) as stage:
            await stage.start()
            questions = at_random(
                dice,
                options.scaled(a_minute),
                60 * options.scale,
                stage.people,
                stage.channels,
                seconds=lambda longest=longest: dice.uniform(1, max(1, longest * options.scale)),
            )
            await play(stage, questions)
        name = f"{a_minute} a minute, 1 to {max(1, longest * options.scale):g} s"
        figures += [replace(each, name=f"{name}: {each.name}") for each in rush_figures(stage, questions)]
    return Result(f"Four loads of {60 * options.scale:g} s, each on a fresh bot", figures)

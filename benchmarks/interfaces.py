"""Each way of using the bot, with nothing else going on, on a small answer and on a large one."""

import asyncio
import time
import uuid
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from decimal import Decimal
from statistics import median

from benchmarks.figures import Figure, Result
from benchmarks.questions import QUIET_WAIT, SIGN_OFF, is_answer, new_tag
from benchmarks.stage import Options, Stage, open_stage
from bot.sandbox.slack import Change, Message
from bot.sandbox.streaming import Until

_SOURCE_SECONDS = 1.0
_PAUSE_SECONDS = 0.5
_ASKING = ("first mention after a start", "mention", "follow-up", "DM", "private command", "public command")


@dataclass(frozen=True)
class _Size:
    rows: int
    columns: int
    sql_lines: int
    sentences: int


_SIZES = {"small": _Size(5, 2, 4, 2), "large": _Size(500, 20, 150, 60)}


def _script(stage: Stage, size: _Size) -> str:
    """Make FactQL's next answer one of this size. Returns the tag that it will carry."""
    tag, session = new_tag(), {"session_id": str(uuid.uuid4())}
    columns = ["customer", *(f"spend_{n}" for n in range(1, size.columns))]
    rows = [
        [f"Customer {row}", *(Decimal(f"{1000 + row * n}.50") for n in range(1, size.columns))]
        for row in range(size.rows)
    ]
    sql = "SELECT customer" + ",\n       SUM(total) AS spend_in_a_month" * size.sql_lines + "\nFROM orders"
    explanation = (
        f"An answer {SIGN_OFF} {tag}" + " **Customer 0** spent the least, at 1,000.50." * size.sentences
    )
    stage.factql.script(
        ("session", session),
        ("status", {"stage": "generating_sql", "message": "Writing the query"}),
        Until(0.3 * _SOURCE_SECONDS),
        ("sql", {"sql": sql}),
        Until(0.6 * _SOURCE_SECONDS),
        ("result", {"columns": columns, "rows": rows, "total_rows": size.rows, "truncated": False}),
        Until(_SOURCE_SECONDS),
        ("explanation", {"text": explanation}),
        ("done", session),
    )
    return tag


def _shows(test: Callable[[Message], bool]) -> Callable[[Change], bool]:
    return lambda change: change.kind in ("posted", "edited") and test(change.subject)


async def _tour(stage: Stage, size: _Size) -> AsyncIterator[tuple[str, float]]:
    """One person tries everything once, on a bot that has just started."""
    slack, person, channels = stage.slack, stage.people[0], iter(stage.channels)
    words = "spend by customer"

    async def answer_to(action: Awaitable[object]) -> tuple[float, Message]:
        tag = _script(stage, size)
        seconds, message = await stage.timed(action, _shows(lambda m: is_answer(m.versions[-1], tag)))
        return seconds - _SOURCE_SECONDS, message

    async def click(message: Message, label: str, seen: Callable[[Change], bool]) -> float:
        return (await stage.timed(slack.click(person, message, label), seen))[0]

    start = time.monotonic()
    await stage.start()
    yield "start-up", time.monotonic() - start

    first = stage.mention(words, user=stage.people[1], channel=next(channels))
    yield "first mention after a start", (await answer_to(first))[0]
    seconds, answer = await answer_to(stage.mention(words, user=person, channel=next(channels)))
    yield "mention", seconds
    follow_up = slack.say(person, answer.channel, "and by month?", thread_ts=answer.thread_ts)
    yield "follow-up", (await answer_to(follow_up))[0]
    yield "DM", (await answer_to(slack.say(person, slack.dm(person), words)))[0]
    seconds, private = await answer_to(slack.command(person, next(channels), words))
    yield "private command", seconds
    yield "public command", (await answer_to(slack.command(person, next(channels), f"public: {words}")))[0]
    seconds, again = await answer_to(slack.click(person, answer, "Ask again"))
    yield "Ask again", seconds

    _script(stage, size)
    gate = stage.factql.pause_after("result")
    question = await stage.mention(words, user=person, channel=next(channels))
    running = await stage.shown(question, "Customer 1")
    await asyncio.sleep(_PAUSE_SECONDS)
    yield "Stop", await click(running, "Stop", _shows(lambda m: m is running and "Retry" in m.buttons))
    gate.release()

    yield "Download CSV", await click(answer, "Download CSV", _shows(lambda m: bool(m.files)))
    shared = _shows(lambda m: m.channel == private.channel and not m.visible_to and SIGN_OFF in m.plain)
    yield "Share to channel", await click(private, "Share to channel", shared)
    yield "Schedule form", await click(answer, "Schedule", lambda change: change.kind == "view")
    yield "Delete", await click(again, "Delete", lambda change: change == ("deleted", again))
    yield "Home", (await stage.timed(slack.open_home(person), lambda _: slack.home(person)))[0]

    _script(stage, size)
    yield "factbot ask", (await stage.run_command("ask", words))[0] - _SOURCE_SECONDS
    yield "factbot export", (await stage.run_command("export"))[0]


async def interfaces(options: Options) -> Result:
    """Every way to ask, every button, Home, the commands and start-up, on small and large answers."""
    rounds = options.scaled(5, least=1)
    times: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for name, size in [*_SIZES.items()] * rounds:
        async with open_stage(options) as stage:
            async for step, seconds in _tour(stage, size):
                times[step][name].append(seconds)
                await asyncio.sleep(_PAUSE_SECONDS)
    targets = dict.fromkeys((*_ASKING, "Home"), QUIET_WAIT)
    sizes = "; ".join(f"{name} is {size.rows} rows of {size.columns}" for name, size in _SIZES.items())
    return Result(
        f"From the action to its effect, less the source's {_SOURCE_SECONDS:g} s: "
        f"medians of {rounds} fresh bots; {sizes}",
        [
            Figure(f"{step}, {name}", median(seconds), "s", at_most=targets.get(step))
            for step, by_size in times.items()
            for name, seconds in by_size.items()
        ],
    )

"""Asking questions on a timetable, and reading from Slack's stand-in how long each one waited."""

import asyncio
import itertools
import random
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from benchmarks.figures import Figure, percentile
from benchmarks.stage import Stage
from bot.sandbox.slack import Message, Version

SOURCE_SECONDS = 4.0
RUSH_WAIT = 0.25
QUIET_WAIT = 0.15
# With answers of 4 s, watching ends 15 s after the last question.
GRACE_SECONDS = 11.0

WORDINGS = (
    "top 5 customers by spend",
    "revenue by region",
    "orders by month",
    "top 10 products by units sold",
    "revenue by category last month",
)
# Both sources' stand-ins end an answer with these words, and echo what its question had in brackets.
SIGN_OFF = "with made-up data."
_TAG = re.compile(r"\[q\d+\]")
_numbers = itertools.count(1)


def new_tag() -> str:
    return f"[q{next(_numbers)}]"


def is_answer(version: Version, tag: str) -> bool:
    """The whole of that question's answer: neither progress nor a failure."""
    return "Stop" not in version.buttons and tag in (text := version.plain) and SIGN_OFF in text


@dataclass(eq=False)
class Question:
    """`due` is in seconds from the start of its load, and `seconds` is the source's own time."""

    due: float
    person: str
    channel: str
    words: str
    seconds: float = SOURCE_SECONDS
    follows: "Question | None" = None
    tag: str = field(default_factory=new_tag)

    message: Message = field(init=False)
    thread: Message = field(init=False)
    # When the answer appeared, and when we stopped waiting for it.
    shown_at: float | None = None
    given_up_at: float = 0.0

    @property
    def asked_at(self) -> float:
        return self.message.versions[0].time

    @property
    def ready_at(self) -> float:
        """When a bot that cost nothing would show the answer."""
        return self.asked_at + self.seconds

    @property
    def replies(self) -> list[Message]:
        """The bot's messages between this question and the thread's next."""
        later = [reply for reply in self.thread.replies if reply.ts > self.message.ts]
        return list(itertools.takewhile(lambda reply: reply.from_bot, later))

    @property
    def first_reply(self) -> float:
        return (self.replies[0].versions[0].time if self.replies else self.given_up_at) - self.asked_at

    @property
    def added_wait(self) -> float:
        return (self.shown_at or self.given_up_at) - self.ready_at

    @property
    def progress(self) -> list[Version]:
        return [version for reply in self.replies for version in reply.versions if "Stop" in version.buttons]

    def look(self) -> bool:
        """Whether the answer has appeared. Its time is the stand-in's, so looking late changes nothing."""
        if self.shown_at is None and self.ready_at <= time.monotonic():
            versions = (version for reply in self.replies for version in reply.versions)
            self.shown_at = next((each.time for each in versions if is_answer(each, self.tag)), None)
        return self.shown_at is not None


def at_random(
    dice: random.Random,
    count: int,
    over: float,
    people: Sequence[str],
    channels: Sequence[str],
    *,
    seconds: Callable[[], float] = lambda: SOURCE_SECONDS,
    wordings: Sequence[str] = WORDINGS,
) -> list[Question]:
    """Independent arrivals: each question's time, asker and channel are drawn anew."""
    times = sorted(dice.uniform(0, over) for _ in range(count))
    return [
        Question(due, dice.choice(people), dice.choice(channels), dice.choice(wordings), seconds())
        for due in times
    ]


async def ask(stage: Stage, questions: Sequence[Question]) -> None:
    """Send each at its time, however far behind the bot is."""
    seconds = {question.tag: question.seconds for question in questions}

    def source_time(query: str) -> float:
        return seconds.get(_TAG.findall(query)[-1], SOURCE_SECONDS)

    stage.factql.seconds = stage.hitkeep.seconds = source_time
    start = time.monotonic()
    for question in sorted(questions, key=lambda each: each.due):
        if (early := start + question.due - time.monotonic()) > 0:
            await asyncio.sleep(early)
        words = f"{question.words} {question.tag}"
        if question.follows:
            question.thread = question.follows.thread
            question.message = await stage.reply(question.thread, words, user=question.person)
        else:
            question.message = await stage.mention(words, user=question.person, channel=question.channel)
            question.thread = question.message


async def watch(questions: Sequence[Question], grace: float = GRACE_SECONDS) -> None:
    """Until all are shown, or `grace` after the last could have been. The rest count as the time waited."""
    deadline = max(question.ready_at for question in questions) + grace
    # Reading a message holds up the stand-ins, so none is read while a source is still streaming.
    await asyncio.sleep(deadline - grace + 1 - time.monotonic())
    waiting = list(questions)
    while (waiting := [each for each in waiting if not each.look()]) and time.monotonic() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(0.25)
    for question in questions:
        question.given_up_at = deadline
        if question.shown_at and question.shown_at > deadline:
            question.shown_at = None


async def play(stage: Stage, questions: Sequence[Question], grace: float = GRACE_SECONDS) -> None:
    await ask(stage, questions)
    await watch(questions, grace)


def added_wait(questions: Sequence[Question], percent: float) -> float:
    return percentile((question.added_wait for question in questions), percent)


def shown(questions: Sequence[Question]) -> int:
    return sum(question.shown_at is not None for question in questions)


def waits(questions: Sequence[Question]) -> list[tuple[float, float]]:
    return [(question.due, question.added_wait) for question in questions]


def delivery_figures(stage: Stage, questions: Sequence[Question]) -> list[Figure]:
    return [
        Figure("answers shown", shown(questions), at_least=len(questions)),
        Figure("questions with a second message", sum(len(q.replies) > 1 for q in questions), at_most=0),
        Figure("429s from Slack", stage.throttled, at_most=0),
    ]


def rush_figures(stage: Stage, questions: Sequence[Question]) -> list[Figure]:
    return [
        *delivery_figures(stage, questions),
        Figure("added wait, median", added_wait(questions, 50), "s"),
        Figure("added wait, p95", added_wait(questions, 95), "s", at_most=RUSH_WAIT),
        Figure("added wait, worst", added_wait(questions, 100), "s"),
        Figure("questions that showed progress", sum(bool(question.progress) for question in questions)),
    ]


def quiet_figures(stage: Stage, questions: Sequence[Question]) -> list[Figure]:
    first_replies = [question.first_reply for question in questions]
    return [
        *delivery_figures(stage, questions),
        Figure("first reply, median", percentile(first_replies, 50), "s"),
        Figure("first reply, worst", max(first_replies), "s", at_most=QUIET_WAIT),
        Figure("added wait, median", added_wait(questions, 50), "s"),
        Figure("added wait, worst", added_wait(questions, 100), "s", at_most=QUIET_WAIT),
    ]


def seen_in_progress(name: str, questions: Sequence[Question], shows: Callable[[Version], bool]) -> Figure:
    count = sum(any(map(shows, question.progress)) for question in questions)
    return Figure(f"{name} seen before the ending", count, at_least=len(questions))


def one_by_one(stage: Stage, count: int, apart: float, wordings: Sequence[str] = WORDINGS) -> list[Question]:
    """Each from a person and a channel that the bot has not looked up yet."""
    askers = zip(range(count), stage.people, stage.channels, itertools.cycle(wordings))
    return [Question(n * apart, person, channel, words) for n, person, channel, words in askers]

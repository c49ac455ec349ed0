"""What an operator does to a running bot, and what they look at."""

import asyncio
import contextlib
import json
import os
import signal
import time

import aiohttp
import pytest
from prometheus_client.parser import text_string_to_metric_families


async def get(bot, path):
    async with aiohttp.ClientSession() as session, session.get(bot.url + path) as response:
        return response.status, await response.text()


async def failing_checks(bot):
    status, body = await get(bot, "/healthz")
    failing = {name for name, passes in json.loads(body).items() if not passes}
    assert status == (503 if failing else 200)
    return failing


async def until_health(bot, failing, timeout=30):
    """Wait until exactly these checks fail."""
    deadline = time.monotonic() + timeout
    while (found := await failing_checks(bot)) != failing:
        assert time.monotonic() < deadline, found
        await asyncio.sleep(0.05)


async def metrics_of(bot):
    """Each sample's value, by its name and then its labels' values in the order of their names."""
    _, text = await get(bot, "/metrics")
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    return {(each.name, *(each.labels[key] for key in sorted(each.labels))): each.value for each in samples}


async def refusal_to_start(bot):
    """What a bot that can't start says."""
    with pytest.raises(RuntimeError, match=r"exited with code [1-9]"):
        await bot.start()
    assert "Traceback" not in bot.log
    return " ".join(bot.log.split())


@contextlib.contextmanager
def frozen(bot):
    os.kill(bot.pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(bot.pid, signal.SIGCONT)


async def held_question(world, words="top 5 customers by spend", **where):
    """A question, its message showing the SQL, and the gate that holds its stream there."""
    gate = world.factql.pause_after("sql")
    question = await world.mention(words, **where)
    return question, await world.shown(question, "SELECT"), gate


def calls_to(world, method):
    return [call for call in world.slack.calls if call.method == method]


def paid(world):
    return [call for call in world.factql.calls if call.paid]


def is_answer(message):
    return "written by AI" in message.plain and "Stop" not in message.buttons


def is_interrupted(message):
    return "interrupted" in message.plain and "Retry" in message.buttons and "Stop" not in message.buttons

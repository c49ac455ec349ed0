import asyncio
import socket
import subprocess
import sys
import time
from email.utils import formatdate

import pytest

from bot.core.answer import Outcome
from bot.core.events import Answered, Fault, Query, Status
from bot.core.question import Question
from bot.sandbox.factql import FactQLSandbox
from tests.support.sources import DANA, answer_to, events_of, until

TOP = "Top 5 customers by spend"


@pytest.mark.parametrize("status", [429, 500, 503])
async def test_a_refusal_before_the_stream_is_tried_three_times(factql, factql_server, status):
    factql_server.fail(status, times=2)
    events = await events_of(factql, TOP)
    assert events[-1] == Answered()
    assert isinstance(events[0], Status)
    assert "Trying again" in events[0].text
    assert [call.paid for call in factql_server.calls] == [False, False, True]

    factql_server.fail(status, times=4)
    assert (await answer_to(factql, TOP)).fault is Fault.TRANSIENT
    assert len(factql_server.calls) == 6


async def test_retry_after_is_waited_out(factql, factql_server):
    factql_server.fail(429, headers={"Retry-After": "45"})
    events = factql.ask(Question(TOP, DANA))
    assert "45 seconds" in (await anext(events)).text
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(anext(events), 0.2)
    assert len(factql_server.calls) == 1


@pytest.mark.parametrize("as_date", [False, True])
async def test_a_long_retry_after_says_when_to_try(factql, factql_server, as_date):
    header = formatdate(time.time() + 1800, usegmt=True) if as_date else "1800"
    factql_server.fail(429, headers={"Retry-After": header})
    assert "Try again in 30 minutes" in (await answer_to(factql, TOP)).message
    assert len(factql_server.calls) == 1


@pytest.mark.parametrize("header", ["soon", "nan", "inf", "-5", ""])
async def test_a_senseless_retry_after_is_ignored(factql, factql_server, header):
    factql_server.fail(429, headers={"Retry-After": header})
    assert (await answer_to(factql, TOP)).outcome is Outcome.ANSWERED


async def test_a_hang_up_after_the_request_is_never_repeated(factql, factql_server):
    factql_server.hang_up()
    assert (await answer_to(factql, TOP)).outcome is Outcome.INTERRUPTED
    assert len(factql_server.calls) == 1


async def test_no_connection_is_tried_again(replicas):
    async with FactQLSandbox() as sandbox:
        factql = replicas.factql(sandbox)
        await factql.check()
    with socket.socket() as closed:
        closed.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        closed.bind(("127.0.0.1", int(sandbox.base_url.rpartition(":")[2])))
        await asyncio.sleep(0.05)  # The client has to see its idle connection close.
        *waits, failure = await events_of(factql, TOP)
    assert (len(waits), failure.fault) == (2, Fault.TRANSIENT)
    assert "could not be reached" in failure.message


async def test_a_redirect_is_not_followed(factql, factql_server):
    async with FactQLSandbox() as elsewhere:
        factql_server.fail(307, headers={"Location": f"{elsewhere.base_url}/clients/x/ask/stream"})
        assert (await answer_to(factql, TOP)).fault is Fault.SETUP
        assert elsewhere.calls == []


@pytest.mark.parametrize(
    ("limit", "steps", "words"),
    [
        ({"factbot_max_stream_bytes": 5000}, [b"data: " + b"x" * 6000, 600], "more than 5,000 bytes"),
        ({"factbot_max_stream_seconds": 0.3}, [b": ping\n\n", 0.02] * 10_000, "took more than"),
        ({"factbot_max_silence_seconds": 0.5}, [("sql", {"sql": "SELECT 1"}), 600], "was silent"),
    ],
)
async def test_a_stream_past_a_limit_is_closed(replicas, factql_server, limit, steps, words):
    factql_server.script(*steps)
    answer = await answer_to(replicas.factql(factql_server, **limit), TOP)
    assert answer.outcome is Outcome.INTERRUPTED
    assert words in answer.message
    await until(lambda: factql_server.calls[0].closed_early)


async def test_silence_covers_the_wait_for_headers(replicas, hitkeep, hitkeep_server):
    hitkeep_server.daily_limit = 100  # so one answer at a time
    gate = hitkeep_server.pause_after("delta")
    ahead = asyncio.create_task(answer_to(hitkeep, "visits"))
    await gate.reached()
    answer = await answer_to(replicas.hitkeep(hitkeep_server, factbot_max_silence_seconds=0.5), "visits")
    assert "was silent" in answer.message
    gate.release()
    assert (await ahead).outcome is Outcome.ANSWERED


async def test_a_slow_consumer_is_not_taken_for_a_silent_source(replicas, factql_server):
    factql = replicas.factql(factql_server, factbot_max_silence_seconds=0.5)
    async for event in factql.ask(Question(TOP, DANA)):
        if isinstance(event, Query):
            await asyncio.sleep(0.7)
    assert event == Answered()


@pytest.mark.parametrize("how", ["cancel", "close"])
async def test_stopping_closes_the_stream(factql, factql_server, how):
    factql_server.script(("sql", {"sql": "SELECT 1"}), 600)
    events = factql.ask(Question(TOP, DANA))
    assert await anext(events) == Query("SELECT 1")
    if how == "close":
        await events.aclose()
    else:
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(anext(events), 0.05)
    await until(lambda: factql_server.calls[0].closed_early)


async def test_framing_survives_a_byte_at_a_time(factql, factql_server):
    stream = '\ufeffevent: explanation\r\ndata: {"text":\r\ndata: "東\u2028京"}\r\n\r\nevent: done\ndata: {}'
    factql_server.script(*(bytes([byte]) for byte in stream.encode()))
    answer = await answer_to(factql, TOP)
    assert (answer.outcome, answer.explanation) == (Outcome.ANSWERED, "東\u2028京")


def test_without_a_database_nothing_heavy_is_imported():
    script = """
import sys
from bot.settings import Settings
from bot.sources.registry import build_sources, http_client
here = "http://127.0.0.1"
settings = Settings(_env_file=None, factql_api_key="k", factql_base_url=here, hitkeep_base_url=here,
                    factbot_public_url=here, factbot_secret_key="k" * 32)
sources = build_sources(settings, http_client(settings), None)
print(*sources, *{"sqlalchemy", "cryptography"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["factql"]

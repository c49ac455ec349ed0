"""Running it: HTTP mode, health, metrics, logs, and the reasons not to start."""

import json
import socket
import stat
import time

import aiohttp
from slack_sdk.signature import SignatureVerifier

from bot.resources import EVENTS_PATH
from tests.support.operating import (
    calls_to,
    failing_checks,
    get,
    held_question,
    is_answer,
    metrics_of,
    refusal_to_start,
)


async def post(bot, body, headers):
    headers = {"content-type": "application/json", **headers}
    async with (
        aiohttp.ClientSession() as session,
        session.post(bot.url + EVENTS_PATH, data=body, headers=headers) as response,
    ):
        return response.status, await response.text()


def signed(secret, body, age=0):
    at = str(int(time.time() - age))
    signature = SignatureVerifier(secret).generate_signature(timestamp=at, body=body)
    return {"x-slack-request-timestamp": at, "x-slack-signature": signature}


async def test_http_mode_takes_events_commands_and_clicks_but_only_signed_ones(stage):
    slack, secret = stage.slack, stage.slack.signing_secret
    bot = await stage.start(SLACK_APP_TOKEN=None, SLACK_SIGNING_SECRET=secret)
    slack.request_url = bot.url + EVENTS_PATH
    question, answer = await stage.answered("top 5 customers by spend")
    await slack.click(stage.ana, answer, "Ask again")
    assert is_answer(await stage.ending(question, 2))
    assert (await slack.command(stage.ben, stage.data, "revenue by month"))["blocks"]
    await stage.settled()
    assert sum(map(is_answer, stage.from_bot(stage.data, viewer=stage.ben))) == 3
    assert slack.connections == 0

    challenge = json.dumps({"type": "url_verification", "challenge": "sample-challenge"})
    status, text = await post(bot, challenge, signed(secret, challenge))
    assert (status, "sample-challenge" in text) == (200, True)

    payload = question.events[0]
    event = json.dumps(payload | {"event": payload["event"] | {"ts": slack.new_ts()}})
    refused = [
        (event, {}),
        (event, signed("another secret", event)),
        (event, signed(secret, event, age=600)),
        (event, signed(secret, challenge)),
        (event, signed(secret, event) | {"x-slack-request-timestamp": "noon"}),
        ("{not json", {}),
        (b"\xff\xfe", signed(secret, event)),
    ]
    assert [(await post(bot, *request))[0] for request in refused] == [401] * len(refused)
    await stage.settled()
    assert len(stage.factql.calls) == 3


async def test_metrics_and_logs_tell_of_each_question_and_hold_none_of_its_data(stage):
    bot = await stage.start(FACTBOT_LOG_LEVEL="debug")
    assert json.loads((await get(bot, "/healthz"))[1]).keys() >= {"database", "queue", "socket"}
    assert (await post(bot, "{}", {}))[0] == 404

    _, answer, gate = await held_question(stage, "top 5 customers by spend [confidential]")
    metrics = await metrics_of(bot)
    assert (metrics["factbot_queue_depth",], metrics["factbot_edit_budget", "reserved"]) == (1, 1)
    stage.slack.fail("chat.update", retry_after=1)
    gate.release()
    await stage.settled()
    stage.factql.hang_up()
    await stage.answered("revenue by month [confidential]")
    await stage.settled()

    metrics = await metrics_of(bot)
    assert metrics["factbot_questions_total", "answered", "factql"] == 1
    assert metrics["factbot_questions_total", "interrupted", "factql"] == 1
    assert metrics["factbot_added_wait_seconds_count",] == metrics["factbot_first_reply_seconds_count",] == 2
    assert metrics["factbot_slack_rate_limited_total", "chat.update"] == 1
    assert metrics["factbot_edit_budget", "used"] == len(calls_to(stage, "chat.update"))
    assert metrics["factbot_queue_depth",] == metrics["factbot_edit_budget", "reserved"] == 0

    assert await bot.stop() == 0
    lines = [json.loads(line) for line in bot.log.splitlines()]
    assert all(line.keys() >= {"event", "level", "timestamp"} for line in lines)
    assert [(line["question_id"], line["event"]) for line in lines if line.get("question_id")] == [
        (1, "a call to Slack failed"),
        (1, "question ended"),
        (2, "no answer"),
        (2, "question ended"),
    ]
    customer = stage.factql.shop.query(stage.sql("SELECT sql FROM turns WHERE id = 1")[0][0])[0][0]
    assert customer in answer.plain
    tokens = (stage.slack.bot_token, stage.slack.app_token, stage.factql.api_key)
    assert [word for word in ("confidential", "SELECT", customer, *tokens) if word in bot.log] == []


async def test_a_sqlite_file_is_its_owners_and_one_servers(world):
    await world.answered("top 5 customers by spend")
    files = [world.directory / f"factbot.db{ending}" for ending in ("", "-wal", "-shm")]
    assert [stat.S_IMODE(file.stat().st_mode) for file in files] == [0o600] * 3

    # The same file by another name.
    second = world.bot_process(DATABASE_URL="sqlite:///./factbot.db")
    assert "Another factbot is serving" in await refusal_to_start(second)
    assert await failing_checks(world.bot) == set()


async def test_a_port_in_use_and_a_refused_token_are_named(stage):
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        port = taken.getsockname()[1]
        said = await refusal_to_start(stage.bot_process(FACTBOT_PORT=port))
    assert f"Can't listen on 127.0.0.1:{port}" in said
    assert "FACTBOT_PORT" in said

    stage.slack.revoke_token()
    assert "Slack refuses SLACK_BOT_TOKEN (token_revoked)" in await refusal_to_start(stage.bot_process())

"""Several processes on one PostgreSQL database."""

import asyncio

import pytest

from tests.support.operating import frozen, held_question, is_answer, is_interrupted, paid, until_health


@pytest.fixture
def cluster(stage, postgres_url):
    stage.database_url = postgres_url
    return stage


async def test_replicas_that_start_together_on_an_empty_database_share_the_work(cluster):
    bots = [cluster.bot_process() for _ in range(2)]
    await asyncio.gather(*(bot.start() for bot in bots))
    cluster.factql.seconds = 0.3
    channels = [cluster.slack.add_channel(f"sample-{n}") for n in range(4)]
    threads = [await cluster.mention("revenue by month [0]", channel=channel) for channel in channels]
    # Slack sends each event to either replica.
    for number in range(1, 3):
        await cluster.slack.delivered()
        for thread in threads:
            await cluster.reply(thread, f"and last month? [{number}]")
    await cluster.settled()

    for thread in threads:
        answers = cluster.from_bot(thread)
        assert [f"[{number}]" in answer.plain for number, answer in enumerate(answers)] == [True] * 3
    assert len(paid(cluster)) == 12
    assert len({call.chat_id for call in paid(cluster)}) == 4
    assert [call for call in cluster.slack.calls if call.status == 429] == []


async def test_stop_works_when_it_reaches_the_other_replica(cluster):
    secret = cluster.slack.signing_secret
    streaming = await cluster.start(SLACK_APP_TOKEN=None, SLACK_SIGNING_SECRET=secret)
    cluster.slack.request_url = f"{streaming.url}/slack/events"
    question, message, _ = await held_question(cluster)
    other = await cluster.start(SLACK_APP_TOKEN=None, SLACK_SIGNING_SECRET=secret)
    cluster.slack.request_url = f"{other.url}/slack/events"

    await cluster.slack.click(cluster.ana, message, "Stop")
    await cluster.settled()
    await cluster.eventually(lambda: cluster.factql.open_streams == 0)
    assert "Stopped" in message.plain
    await cluster.slack.click(cluster.ana, message, "Retry")
    await cluster.until(lambda: is_answer(message))
    assert cluster.from_bot(question) == [message]


async def test_the_others_end_the_answers_of_a_replica_that_died_for_good(cluster):
    doomed = await cluster.start()
    question, message, _ = await held_question(cluster)
    await cluster.reply(question, "and last month?")
    await cluster.shown(question, "Waiting")
    await cluster.start()
    await doomed.kill()

    await cluster.until(lambda: is_interrupted(message), timeout=30)
    assert is_answer(await cluster.ending(question, 2))
    await cluster.settled()
    assert (len(cluster.from_bot(question)), len(paid(cluster))) == (2, 2)


async def test_a_frozen_replica_that_wakes_leaves_alone_what_was_taken_over(cluster):
    sleeper = await cluster.start()
    question, message, gate = await held_question(cluster)
    other = await cluster.start()
    with frozen(sleeper):
        gate.release()
        await cluster.until(lambda: is_interrupted(message), timeout=30)
        cluster.slack.drop_sockets()
        await cluster.slack.connected()
        await cluster.slack.click(cluster.ana, message, "Retry")
        await cluster.until(lambda: is_answer(message))
        await cluster.settled()
        versions = len(message.versions)
    await cluster.eventually(lambda: "taken this question over" in sleeper.log)
    assert len(message.versions) == versions

    await other.stop()
    await until_health(sleeper, set())
    await cluster.reply(question, "and last month?")
    assert is_answer(await cluster.ending(question, 2))
    assert (len(cluster.from_bot(question)), len(paid(cluster))) == (2, 3)

"""Twins, retries, edits and deletions: each question makes one call and one message."""

import sqlite3
from contextlib import closing

from bot.sandbox.slack.model import User
from tests.support.asking import private, queries


async def test_twins_in_either_order_and_redeliveries_after_a_restart_are_answered_once(world):
    slack, questions = world.slack, []
    for mention_first in (True, False):
        slack.unconfirmed.app_mention_first = mention_first
        question, _ = await world.answered(f"revenue [{mention_first}]")
        assert len(question.events) == 2
        questions.append(question)
    await world.settled()
    await world.bot.stop()

    slack.retry_delays, slack.ack_timeout = (), 0.01
    missed = await world.mention("revenue [only a retry]")
    gone = await world.reply(questions[0], "by region [deleted before its retry]")
    await slack.delivered()
    slack.retry_delays, slack.ack_timeout = (0, 1, 3), 3
    await world.bot.start()
    await slack.delete(gone)
    await slack.delivered()
    for message in (*questions, missed, missed, gone):
        await slack.redeliver(message)
    await world.settled()

    assert queries(world) == ["revenue [True]", "revenue [False]", "revenue [only a retry]"]
    assert [len(world.from_bot(question)) for question in (*questions, missed)] == [1, 1, 1]


async def test_the_ack_follows_the_storing_and_waits_for_nothing_else(world):
    slack = world.slack
    slack.fail("*", status=503, times=None)
    await world.mention("revenue [while Slack's API is away]")
    await slack.command(world.ben, world.data, "orders")
    await slack.delivered()
    assert sorted(ack.kind for ack in slack.acks) == ["app_mention", "command", "message"]
    assert world.sql("SELECT count(*) FROM turns") == [(2,)]

    await world.bot.kill()
    slack.heal()
    await world.bot.start()
    await world.settled()
    assert "written by AI" in (await world.ending(world.data)).plain
    assert "written by AI" in (await world.ending(world.data, 1, world.ben)).plain
    assert len(world.factql.calls) == 2


async def test_a_question_is_not_acknowledged_until_it_is_stored(world):
    slack = world.slack
    slack.ack_timeout, slack.retry_delays = 0.2, (0,)
    with closing(sqlite3.connect(world.directory / "factbot.db", timeout=30)) as other_writer:
        other_writer.execute("BEGIN IMMEDIATE")
        question = await world.mention("revenue")
        await slack.delivered()
        assert slack.acks == []
    await world.ending(question)
    await world.until(lambda: len(slack.acks) >= 4)
    assert queries(world) == ["revenue"]


async def test_an_edit_asks_nothing_but_offers_its_author_the_new_text(world):
    slack = world.slack
    question, answer = await world.answered("revenue by region")
    question.extra["attachments"] = [{"from_url": "https://example.com", "title": "A preview"}]
    slack.rewrite(question, question.text, question.blocks)
    await slack.edit(question, f"{slack.mention}: revenue by region ")
    await world.settled()
    assert private(world, world.data, world.ana) == []

    await slack.edit(question, f"{slack.mention} orders by region")
    await world.settled()
    (offer,) = private(world, world.data, world.ana)
    assert "You edited your question" in offer.plain
    assert world.from_bot(world.data, world.ben) == [answer]
    assert queries(world) == ["revenue by region"]

    await slack.click(world.ana, offer, "Ask the new text")
    assert "orders by region" in (await world.ending(question, 2)).plain
    assert queries(world) == ["revenue by region", "orders by region"]
    assert world.factql.calls[1].new_session


async def test_an_edit_that_was_taken_back_is_not_asked(world):
    question, _ = await world.answered("revenue")
    for words in ("orders", "revenue"):
        await world.slack.edit(question, f"{world.slack.mention} {words}")
        await world.settled()
    (offer,) = private(world, world.data, world.ana)
    await world.slack.click(world.ana, offer, "Ask the new text")
    await world.shown(world.data, "no longer have that edit", world.ana)
    assert queries(world) == ["revenue"]


async def test_an_edit_that_adds_the_mention_asks_and_one_to_a_waiting_question_replaces_it(world):
    slack = world.slack
    question = await slack.say(world.ana, world.data, "revenue by region")
    await world.settled()
    assert world.factql.calls == []

    gate = world.factql.pause_after("sql")
    await slack.edit(question, f"{slack.mention} revenue by region")
    await gate.reached()
    waiting = await world.reply(question, "and lsat month?")
    await world.shown(question, "Waiting for")
    await world.eventually(lambda: not world.sql("SELECT id FROM errands WHERE done_at IS NULL"))
    await slack.edit(waiting, "and last month?")
    await slack.delivered()
    gate.release()
    await world.settled()

    assert queries(world) == ["revenue by region", "and last month?"]
    assert len(world.from_bot(world.data, world.ana)) == 2


async def test_deleting_a_question_stops_its_work_and_leaves_nothing(world):
    slack = world.slack
    for replies in ((), ("good question",)):
        gate = world.factql.pause_after("sql")
        question = await world.mention("revenue by region")
        await gate.reached()
        await world.shown(question, "SELECT")
        for words in replies:
            await world.reply(question, words, user=world.ben)
        await slack.delete(question)
        await world.settled()
        await world.eventually(lambda: world.factql.open_streams == 0)
        await slack.redeliver(question)

    # Before there is a placeholder, Slack reports a deletion in another way.
    slack.fail("chat.postMessage", retry_after=2)
    gate = world.factql.pause_after("sql")
    question = await world.mention("revenue by region")
    await gate.reached()
    await slack.delete(question)
    await world.settled()
    await world.eventually(lambda: world.factql.open_streams == 0)

    assert len(world.factql.calls) == 3
    assert world.from_bot(world.data, world.ana) + world.from_bot(slack.dm(world.ana)) == []
    assert (
        world.sql("SELECT typed, question, sql, deleted_by FROM turns") == [(None, None, None, world.ana)] * 3
    )


async def test_other_bots_and_slacks_own_messages_are_left_alone(world):
    question, answer = await world.answered("revenue")
    await world.mention("orders", bot_id="B0OTHER001")
    world.slack.users["USLACKBOT"] = User("USLACKBOT", "Slackbot")
    world.slack.channels[world.data].members.add("USLACKBOT")
    await world.mention("orders, as a reminder", user="USLACKBOT")
    await world.mention("set the topic", subtype="channel_topic")
    await world.slack.say(world.ana, world.data, "by month", thread_ts=question.ts, bot_id="B0OTHER001")
    await world.settled()
    assert world.from_bot(world.data, world.ana) == [answer]

    await world.slack.say(
        world.ana, world.data, "by region", thread_ts=question.ts, subtype="thread_broadcast"
    )
    await world.settled()
    assert queries(world) == ["revenue", "by region"]

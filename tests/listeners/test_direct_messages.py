"""A DM reads as one conversation."""

from tests.support.asking import direct, follow_up, queries


async def test_a_dm_is_one_chat_until_thirty_quiet_minutes_or_new(stage):
    await stage.start(clock=True)
    calls, dm = stage.factql.calls, stage.slack.dm(stage.ana)
    await direct(stage, "revenue by region")
    for words in ("and last month?", f"{stage.slack.mention} EMEA only"):
        stage.advance(25 * 60)
        await direct(stage, words)
        assert calls[-1].session_id == calls[0].chat_id

    stage.advance(31 * 60)
    await direct(stage, "orders")
    assert calls[-1].new_session

    new = await direct(stage, " New. ")
    assert "new conversation" in stage.from_bot(dm)[-1].plain
    await direct(stage, "new orders this year")
    assert calls[-1].new_session
    await stage.slack.redeliver(new)
    await direct(stage, "thanks!")
    await direct(stage, "by month")
    assert calls[-1].session_id == calls[-2].chat_id

    assert queries(stage) == [
        "revenue by region",
        "and last month?",
        "EMEA only",
        "orders",
        "new orders this year",
        "by month",
    ]
    assert [message.thread_ts for message in stage.from_bot(dm)] == [None] * 7


async def test_top_level_messages_share_one_queue_even_across_new(world):
    dm = world.slack.dm(world.ana)
    gate = world.factql.pause_after("sql")
    for words in ("revenue [first]", "new", "orders [second]"):
        await world.slack.say(world.ana, dm, words)
    await gate.reached()
    await world.shown(dm, "Waiting for the question before this one")
    assert queries(world) == ["revenue [first]"]

    gate.release()
    await world.settled()
    first, second = (message for message in world.from_bot(dm) if "written by AI" in message.plain)
    assert "[first]" in first.plain
    assert "[second]" in second.plain
    assert [call.new_session for call in world.factql.calls] == [True, True]


async def test_a_thread_in_a_dm_is_a_chat_of_its_own(world):
    question = await direct(world, "revenue by region")
    (answer,) = world.from_bot(question.channel)
    (inline,) = world.factql.calls

    for root in (answer, question):
        opening = await follow_up(world, root, "EMEA only")
        assert opening.new_session
        assert "Q: revenue by region" in opening.query
        further = await follow_up(world, root, "and last year?")
        assert (further.query, further.session_id) == ("and last year?", opening.chat_id)
        assert world.from_bot(root)[-1].thread_ts == root.ts

    await direct(world, "by month")
    assert (world.factql.calls[-1].query, world.factql.calls[-1].session_id) == ("by month", inline.chat_id)


async def test_greetings_and_files_get_help_and_can_be_edited_into_a_question(world):
    greeting = await direct(world, "Hi!")
    await direct(world, "", subtype="file_share", files=[{"id": "F1", "name": "chart.png"}])
    greeted, unread = world.from_bot(greeting.channel)
    assert "Ask me a data question" in greeted.plain
    assert "chart.png" in unread.plain
    assert world.factql.calls == []

    await world.slack.edit(greeting, "Revenue this year")
    await world.settled()
    assert queries(world) == ["Revenue this year"]

"""The slash command."""

from tests.support.asking import command, follow_up, private, queries


async def test_ask_gives_a_private_note_then_one_private_answer_each_in_a_new_chat(world):
    gate = world.factql.pause_after("sql")
    await world.slack.command(world.ana, world.data, "Top 5 customers by spend")
    await gate.reached()
    (note,) = private(world, world.data, world.ana)
    assert "Only you will see the answer" in note.plain

    gate.release()
    answer = await world.ending(world.data, viewer=world.ana)
    assert "Top 5 customers by spend" in answer.plain
    assert "Share to channel" in answer.buttons
    assert len(answer.versions) == 1

    await command(world, "orders where 1 < 2 &amp; 3 > 2")
    assert queries(world) == ["Top 5 customers by spend", "orders where 1 < 2 & 3 > 2"]
    assert [call.new_session for call in world.factql.calls] == [True, True]
    assert world.from_bot(world.data, world.ben) == []
    assert world.slack.violations == []


async def test_ask_answers_privately_wherever_it_is_typed(world):
    slack = world.slack
    for channel in (
        slack.add_channel("secret", private=True, bot_is_member=False),
        slack.add_people_dm(world.ana, world.ben),
        slack.add_group_dm(world.ana, world.ben, bot_is_member=False),
        slack.add_channel("partners", ext_shared=True),
    ):
        answer = await command(world, "orders today", channel=channel)
        assert "written by AI" in answer.plain
        assert answer.visible_to == world.ana
        assert world.from_bot(channel, world.ben) == []
    assert world.from_bot(slack.dm(world.ana)) == []


async def test_public_posts_one_message_that_quotes_the_question_and_takes_follow_ups(world):
    gate = world.factql.pause_after("sql")
    await world.slack.command(world.ana, world.data, "public: revenue by region")
    message = await world.shown(world.data, "SELECT")
    assert "revenue by region" in message.plain
    gate.release()
    await world.settled()
    assert world.from_bot(world.data, world.ana) == [message]
    assert "Asked by Ana Sample" in message.plain
    assert "written by AI" in message.plain

    call = await follow_up(world, message, "and last month?")
    assert (call.query, call.session_id) == ("and last month?", world.factql.calls[0].chat_id)
    assert world.from_bot(world.data)[-1].thread_ts == message.ts


async def test_prefixes_work_in_any_case_and_order_and_help_only_as_the_whole_text(world):
    for words in ("", "  ", "help", " HELP! ", "“Help”", "public:", world.slack.mention):
        ack = await world.slack.command(world.ana, world.data, words)
        assert "Ask me a data question" in ack["text"]
    assert world.from_bot(world.data) == []

    for words in ("PUBLIC: revenue", " FactQL: Public :revenue", "*public:* revenue"):
        assert (await command(world, words)).visible_to is None
    for words in ("FACTQL:revenue", "help with revenue", "public revenue", "revenue public: yes"):
        assert (await command(world, words)).visible_to == world.ana
    assert queries(world) == [*["revenue"] * 4, "help with revenue", "public revenue", "revenue public: yes"]


async def test_public_where_the_bot_is_absent_goes_to_the_dm_until_it_is_invited(world):
    slack = world.slack
    lobby = slack.add_channel("lobby", bot_is_member=False)
    for number, channel in enumerate((slack.add_people_dm(world.ana, world.ben), lobby), 1):
        await slack.command(world.ana, channel, "public: revenue")
        assert "/invite" in (await world.shown(channel, "in your DM", world.ana)).plain
        assert "written by AI" in (await world.ending(slack.dm(world.ana), number)).plain
        assert world.from_bot(channel) == []

    slack.channels[lobby].bot_is_member = True
    await slack.command(world.ana, lobby, "public: revenue")
    assert "written by AI" in (await world.ending(lobby)).plain

"""Who may ask, and how far an answer travels."""

import asyncio

from tests.support.asking import command, direct, follow_up, private, queries, slack_calls


async def test_guests_outsiders_and_the_unknown_are_refused_privately_and_nothing_is_kept(world):
    slack = world.slack
    guest, outsider = slack.add_user("Gus Sample", guest=True), slack.add_user("Ola Sample", external=True)
    unknown = slack.add_user("Uma Sample")
    slack.fail("users.info", error="user_not_found", times=None, when=lambda call: call["user"] == unknown)
    for user, words in (
        (guest, "guests"),
        (outsider, "members of the organisation"),
        (unknown, "who you are"),
    ):
        question = await world.mention("revenue", user=user)
        await world.shown(world.data, words, user)
        await slack.edit(question, f"{slack.mention} orders")
        await world.reply(question, "why not?", user=user)
        await world.settled()
        assert len(private(world, world.data, user)) == 1

    assert "guests" in (await command(world, "revenue", user=guest)).plain
    await direct(world, "revenue", user=guest)
    assert "guests" in world.from_bot(slack.dm(guest))[0].plain

    assert world.factql.calls == []
    assert world.from_bot(world.data) == []
    assert set(world.sql("SELECT typed, edited, question, outcome FROM turns")) == {
        (None, None, None, "refused")
    }

    _, answer = await world.answered("revenue")
    assert answer in world.from_bot(world.data, guest)


async def test_guests_can_be_allowed_and_outsiders_still_are_not(stage):
    await stage.start(FACTBOT_ALLOW_GUESTS="true")
    guest = stage.slack.add_user("Gus Sample", guest=True)
    outsider = stage.slack.add_user("Ola Sample", external=True)
    await stage.answered("revenue", user=guest)
    await stage.mention("orders", user=outsider)
    await stage.shown(stage.data, "members of the organisation", outsider)
    assert queries(stage) == ["revenue"]


async def test_a_shared_pending_or_unknown_channel_gets_no_data(world):
    slack, dm = world.slack, world.slack.dm(world.ana)
    shared = slack.add_channel("partners", ext_shared=True)
    pending = slack.add_channel("soon", pending_ext_shared=True)
    hidden, broken = slack.add_channel("hidden"), slack.add_channel("broken")
    slack.fail("conversations.info", error="missing_scope", times=None, when=lambda c: c["channel"] == hidden)
    slack.fail("conversations.info", status=500, times=None, when=lambda c: c["channel"] == broken)

    reasons = {
        shared: "is shared with",
        pending: "about to be shared with",
        hidden: "can't see who",
        broken: "can't see who",
    }
    for number, (channel, reason) in enumerate(reasons.items(), 1):
        await world.mention("revenue by region", channel=channel)
        answer = await world.ending(dm, number)
        for words in ("revenue by region", reason, "written by AI"):
            assert words in answer.plain
        assert reason in (await world.shown(channel, "in your DM", world.ana)).plain
    await slack.command(world.ana, shared, "public: orders")
    await world.ending(dm, 5)
    await world.settled()

    ever_posted = [m for channel in reasons for m in slack.history[channel].values() if m.from_bot]
    assert {message.visible_to for message in ever_posted} == {world.ana}


async def test_a_diverted_answer_takes_follow_ups_in_both_threads_and_is_not_told_to_colleagues(world):
    shared, dm = world.slack.add_channel("partners", ext_shared=True), world.slack.dm(world.ana)
    question = await world.mention("revenue by region", channel=shared)
    answer = await world.ending(dm)

    in_channel = await follow_up(world, question, "and last year?")
    assert (in_channel.query, in_channel.session_id) == ("and last year?", world.factql.calls[0].chat_id)
    in_dm = await follow_up(world, answer, "EMEA only")
    assert "Q: revenue by region" in in_dm.query
    assert world.from_bot(dm)[-1].thread_ts == answer.ts

    bens = await follow_up(world, question, "orders", user=world.ben, mention=True)
    assert bens.query == "orders"
    assert world.from_bot(shared) == []


async def test_an_events_word_that_a_channel_is_shared_overrides_the_cache_even_mid_answer(world):
    slack, dm = world.slack, world.slack.dm(world.ana)
    gate = world.factql.pause_after("sql")
    question = await world.mention("revenue by region")
    placeholder = await world.shown(question, "SELECT")

    slack.channels[world.data].ext_shared = True
    await slack.say(world.ben, world.data, "Welcome, partners")
    await slack.delivered()
    gate.release()
    await world.ending(dm)
    await world.mention("orders")
    await slack.command(world.ana, world.data, "public: units")
    await world.ending(dm, 3)

    assert world.from_bot(world.data) == []
    assert not any("EMEA" in version.plain for version in placeholder.versions)
    assert len(slack_calls(world, "conversations.info")) == 1


async def test_a_channel_list_refuses_other_channels_commands_and_dms(stage):
    other = stage.slack.add_channel("random")
    await stage.start(FACTBOT_ALLOWED_CHANNELS=stage.data)
    await stage.mention("revenue", channel=other, user=stage.ben)
    await stage.shown(other, "channels that an admin has listed", stage.ben)
    for words in ("revenue", "public: revenue"):
        assert "admin has listed" in (await command(stage, words, channel=other)).plain
    await direct(stage, "revenue")
    assert "admin has listed" in stage.from_bot(stage.slack.dm(stage.ana))[0].plain
    assert stage.from_bot(other) == []

    await stage.answered("orders")
    await command(stage, "units")
    assert queries(stage) == ["orders", "units"]


async def test_a_people_list_refuses_others_and_opens_the_dm(stage):
    other = stage.slack.add_channel("random")
    await stage.start(FACTBOT_ALLOWED_CHANNELS=stage.data, FACTBOT_ALLOWED_USERS=stage.ana.lower())
    await stage.mention("revenue", user=stage.ben)
    await stage.shown(stage.data, "not on the list", stage.ben)
    await direct(stage, "revenue", user=stage.ben)
    assert "not on the list" in stage.from_bot(stage.slack.dm(stage.ben))[0].plain
    assert "admin has listed" in (await command(stage, "revenue", channel=other)).plain

    await direct(stage, "orders")
    await stage.answered("units")
    assert queries(stage) == ["orders", "units"]


async def test_a_throttled_look_up_waits_and_one_call_serves_every_question(world):
    slack = world.slack
    slack.fail("conversations.info", retry_after=1, times=4)
    slack.fail("users.info", retry_after=1)
    questions = await asyncio.gather(*(world.mention(f"revenue [{number}]") for number in range(3)))
    for question in questions:
        assert "written by AI" in (await world.ending(question)).plain
    await world.answered("orders")

    assert [call.status for call in slack_calls(world, "conversations.info")] == [429] * 4 + [200]
    assert [call.status for call in slack_calls(world, "users.info")] == [429, 200]
    assert world.from_bot(slack.dm(world.ana)) == []

"""HitKeep's answers in Slack: who sees them, whose session asks, and what they show."""

from datetime import timedelta

import pytest

from bot.sandbox.slack.reading import walk
from tests.support.routines import (
    ANA,
    BEN,
    BLOG,
    SHOP,
    click,
    command,
    connect,
    next_message,
    set_up,
    sign_in,
    urls,
)


@pytest.fixture
async def world(stage):
    """HitKeep is the only source."""
    await stage.start(hitkeep=True, FACTQL_API_KEY=None, FACTQL_BASE_URL=None)
    return stage


def pictures(world, message):
    images = (node for node in walk(message.blocks) if "slack_file" in node)
    return [world.slack.files[image["slack_file"]["id"]].content for image in images]


async def test_an_answer_is_its_askers_until_they_share_it(world):
    await connect(world, world.ana, ANA)
    dm, calls = world.slack.dm(world.ana), world.hitkeep.calls
    question = await world.mention("top pages")
    await world.shown(world.data, "answering in your DM", world.ana)
    answer = await world.shown(dm, "written by AI")
    assert "top pages" in answer.plain
    assert "Share to channel" in answer.buttons

    await next_message(world, dm, "written by AI", world.reply(answer, "and by country?"))
    assert calls[-1].history[0] == {"role": "user", "content": "top pages"}
    await world.settled()
    assert [m for m in world.slack.history[world.data].values() if m.from_bot and not m.visible_to] == []

    await world.slack.click(world.ana, answer, "Share to channel")
    shared = await world.ending(question)
    assert "Shared by Ana Sample" in shared.plain
    assert "/pricing" in shared.plain
    assert len(calls) == 2

    world.hitkeep.add_account(BEN, "a sample password", sites=[SHOP])
    await world.mention("and by device?", user=world.ben, thread=question)
    await sign_in(world, await world.shown(world.data, "sign in first", world.ben), BEN)
    await world.shown(world.slack.dm(world.ben), "written by AI")
    assert calls[-1].email == BEN
    assert [entry["content"] for entry in calls[-1].history if entry["role"] == "user"] == ["top pages"]
    assert world.from_bot(question) == [shared]


async def test_a_channel_sees_only_its_own_site_and_each_person_asks_as_themselves(world):
    await connect(world, world.ana, ANA, [SHOP, BLOG])
    account = await connect(world, world.ben, BEN)
    await set_up(world, world.ana, world.data, hitkeep=SHOP)
    calls = world.hitkeep.calls

    question, answer = await world.answered("top pages")
    assert "/cart" in answer.plain
    await world.mention("and by country?", user=world.ben, thread=question)
    await world.ending(question, 2)
    assert [entry["role"] for entry in calls[-1].history] == ["user", "assistant"]
    await world.slack.click(world.ben, answer, "Ask again")
    again = await world.ending(question, 3)
    assert "No change since the last run" in again.plain
    assert "query" not in again.plain.lower()
    assert [(call.email, call.site) for call in calls] == [(ANA, SHOP), (BEN, SHOP), (BEN, SHOP)]

    await world.reply(question, f"top pages site:{BLOG}")
    await world.shown(world.slack.dm(world.ana), "/posts/hello")
    assert calls[-1].history == []
    await world.settled()
    assert len(world.from_bot(question)) == 3

    account.other_team_active = True
    _, refusal = await world.answered("top pages", user=world.ben)
    assert "switch teams" in refusal.plain
    assert "Retry" in refusal.buttons


async def test_options_carry_over_and_drafts_give_way_to_the_ending(world):
    await connect(world, world.ana, ANA)
    dm, calls, today = world.slack.dm(world.ana), world.hitkeep.calls, world.hitkeep.today

    async def say(words, expected):
        return await next_message(world, dm, expected, world.slack.say(world.ana, dm, words))

    start = today - timedelta(days=9)
    first = await say(f"visits by day From:{start} to:{today} country:PT", "written by AI")
    follow_up = await say("and by device? path:/pricing", "written by AI")
    for shown in (f"from: {start}", f"to: {today}", "country: PT"):
        assert shown in first.plain
        assert shown in follow_up.plain
    assert calls[-1].body["query"] == "and by device?"
    assert calls[-1].body["from"] == calls[0].body["from"]
    assert {each["value"] for each in calls[-1].body["filters"]} == {"PT", "/pricing"}
    assert "country: PT" not in (await say("country:all", "written by AI")).plain
    assert "Based on:" in first.plain
    assert urls(first)
    assert all(url.startswith(f"{world.hitkeep.base_url}/") for url in urls(first))

    await say("visits from:2026-02-30", "2026-02-30")
    await say("é" * 1001, "2,002 bytes")
    assert len(calls) == 3

    await say("new", "afresh")
    gate = world.hitkeep.pause_after("progress")
    await world.slack.say(world.ana, dm, "visits")
    working = await world.until(lambda: next((m for m in world.from_bot(dm) if "Stop" in m.buttons), None))
    await gate.reached()
    assert "hitkeep_" not in working.plain
    gate.release()
    await world.until(lambda: "written by AI" in working.plain)

    world.hitkeep.deltas = 1
    world.hitkeep.fail_in_stream("timeout")
    gate = world.hitkeep.pause_after("delta")
    draft = await say("pageviews", "came to")
    assert "Stop" in draft.buttons
    gate.release()
    await world.until(lambda: "Retry" in draft.buttons)
    assert "ran out of time" in draft.plain
    assert "came to" not in draft.plain


async def test_a_long_series_is_a_picture_in_a_channel_a_dm_and_a_private_reply(world):
    await connect(world, world.ana, ANA)
    await set_up(world, world.ana, world.data, hitkeep=SHOP)
    dm, today = world.slack.dm(world.ana), world.hitkeep.today
    words = f"visits by day from:{today - timedelta(days=119)}"

    _, in_channel = await world.answered(words)
    in_dm = await next_message(world, dm, "written by AI", world.slack.say(world.ana, dm, words))
    await command(world, world.ana, world.data, words, "written by AI")

    def private():
        return [m for m in world.from_bot(world.data, world.ana) if m.visible_to and pictures(world, m)]

    await world.until(lambda: pictures(world, in_channel) and pictures(world, in_dm) and private(), 90)
    for message in (in_channel, in_dm, *private()):
        (png,) = pictures(world, message)
        assert png.startswith(b"\x89PNG")
    assert all(file.channel is None for file in world.slack.files.values())

    csv = await click(world, world.ana, in_dm, "Download CSV", ".csv")
    assert len(csv.files[0].content.splitlines()) == 1 + 120
    assert not any("export" in path or "takeout" in path for _, path in world.hitkeep.requests)

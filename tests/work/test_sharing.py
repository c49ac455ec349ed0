"""Share to channel, and the message shortcut."""

import asyncio

from tests.support.clicking import (
    NOT_YOURS,
    ask_privately,
    click_twice,
    refused,
    restart,
    script,
    turn_id,
    with_button,
)
from tests.support.world import PATIENCE


async def open_shortcut(world, user, message):
    await world.slack.shortcut(user, message, "ask_about")
    return await world.until(
        lambda: (form := world.slack.modal(user)) and "moment" not in form.plain and form
    )


async def test_share_posts_question_and_answer_once_without_asking_and_its_thread_takes_follow_ups(world):
    private = await ask_privately(world, "Revenue by region")
    table = [block["rows"] for block in private.blocks if block["type"] == "data_table"]
    bens = await ask_privately(world, "Top 5 customers by spend", user=world.ben)

    await restart(world)
    await refused(world, world.ben, bens, "Share to channel", NOT_YOURS, value=turn_id(private))
    await click_twice(world, world.ana, private, "Share to channel")
    shared = await world.ending(world.data)
    await world.settled()

    assert world.from_bot(world.data) == [shared]
    assert private.deleted
    assert "Shared by Ana Sample\nRevenue by region" in shared.plain
    assert [block["rows"] for block in shared.blocks if block["type"] == "data_table"] == table != []
    assert "Share to channel" not in shared.buttons
    assert len(world.factql.calls) == 2

    await world.reply(shared, "and last month?")
    await world.ending(shared, 2)
    assert "Revenue by region" in world.factql.calls[-1].query


async def test_share_passes_the_audience_check_and_asks_for_an_invitation(stage):
    await stage.start()
    partners = stage.slack.add_channel("partners", pending_ext_shared=True)
    answer = await ask_privately(stage, "Revenue by region", channel=partners)
    await refused(stage, stage.ana, answer, "Share to channel", "another organisation")
    assert stage.from_bot(partners) == []

    for private in (True, False):
        channel = stage.slack.add_channel(f"without-{private}", private=private, bot_is_member=False)
        answer = await ask_privately(stage, "Revenue by region", channel=channel)
        await refused(stage, stage.ana, answer, "Share to channel", "/invite")
        assert stage.from_bot(channel) == []
        assert not answer.deleted

    stage.slack.channels[channel].bot_is_member = True
    # The bot remembers its absence for a moment.
    async with asyncio.timeout(PATIENCE):
        while not answer.deleted:
            await stage.slack.click(stage.ana, answer, "Share to channel")
            await stage.settled()
            await asyncio.sleep(0.5)
    assert "Shared by Ana Sample" in (await stage.ending(channel)).plain


async def test_an_answer_that_went_to_the_dm_is_shared_in_its_thread_and_only_once(stage):
    await stage.start(clock=True)
    stage.slack.fail(
        "chat.postMessage", error="restricted_action", times=None, when=lambda c: c["channel"] == stage.data
    )
    question = await stage.mention("Revenue by region")
    diverted = await with_button(stage, stage.slack.dm(stage.ana), "Share to channel")
    stage.slack.heal()

    await stage.slack.click(stage.ana, diverted, "Share to channel")
    shared = await stage.ending(question)
    await stage.settled()
    stage.advance(11)
    await refused(stage, stage.ana, diverted, "Share to channel", "already shared")
    assert stage.from_bot(stage.data) == [shared]
    assert "Sent here" not in shared.plain


async def test_the_shortcut_offers_the_text_to_edit_and_answers_in_that_messages_thread(world):
    said = await world.slack.say(world.ben, world.data, f"R&amp;D asked <@{world.ana}> about revenue")
    form = await open_shortcut(world, world.ana, said)
    assert "R&D asked Ana Sample about revenue" in form.plain

    await restart(world)
    await world.slack.submit(world.ana, {"question": "factql:"})
    assert "Type a question" in form.plain
    await world.slack.submit(world.ana, {"question": "Revenue by region"})
    answer = await world.ending(said)
    assert "Asked by Ana Sample\nRevenue by region" in answer.plain

    await world.reply(said, "and last month?")
    await world.ending(said, 2)
    first, second = world.factql.calls
    assert (first.query, second.session_id) == ("Revenue by region", first.chat_id)

    guest = world.slack.add_user("Gus Sample", guest=True)
    assert "guests" in (await open_shortcut(world, guest, said)).plain


async def test_the_shortcut_answers_privately_where_the_bot_is_absent(world):
    slack = world.slack
    for channel in (
        slack.add_channel("open", bot_is_member=False),
        slack.add_channel("closed", private=True, bot_is_member=False),
        slack.add_people_dm(world.ana, world.ben),
    ):
        await open_shortcut(world, world.ana, await slack.say(world.ben, channel, "Revenue by region"))
        gate = world.factql.pause_after("sql")
        await slack.submit(world.ana)
        note = await with_button(world, channel, "Stop", world.ana)
        assert "Only you will see" in note.plain
        gate.release()
        await with_button(world, channel, "Ask again", world.ana)
        assert world.from_bot(channel, world.ben) == []


async def test_the_shortcut_keeps_data_out_of_a_shared_channel_and_works_in_the_bots_own_dm(world):
    partners, dm = world.slack.add_channel("partners", ext_shared=True), world.slack.dm(world.ana)
    script(world, explanation="A figure for us alone.")
    await open_shortcut(world, world.ana, await world.slack.say(world.ben, partners, "Revenue by region"))
    await world.slack.submit(world.ana)
    diverted = await world.ending(dm)
    assert "A figure for us alone." in diverted.plain
    assert world.from_bot(partners, world.ben) == []

    await open_shortcut(world, world.ana, diverted)
    await world.slack.submit(world.ana, {"question": "Top 3 products by units"})
    assert "Top 3 products" in (await world.ending(diverted, 2)).plain

"""A message that Slack refuses steps down, and one that can't reach its place goes to the DM."""

import pytest

from tests.support.clicking import block_types, download, script, with_button

TABLE = (["region", "orders"], [["North", 9007199254740995], ["South", 7]])
# What Slack refuses, and the block that then carries the rows.
STEPS = [
    ({"data_table"}, "table"),
    ({"data_table", "table"}, "rich_text_preformatted"),
    ({"data_table", "table", "rich_text_preformatted"}, None),
]


def whole_answers(world, place, viewer=None):
    return [m for m in world.from_bot(place, viewer) if "written by AI" in m.plain]


async def next_answer(world, place, asking, viewer=None):
    before = len(whole_answers(world, place, viewer))
    await asking
    answer = (await world.until(lambda: whole_answers(world, place, viewer)[before:]))[0]
    await world.settled()
    return answer


def refusals(world):
    return sum(line.startswith("invalid_blocks") for line in world.slack.violations)


@pytest.mark.parametrize("method", ["chat.postMessage", "chat.update", "response_url"])
async def test_each_way_of_sending_steps_down_as_far_as_it_must_and_remembers(world, method):
    slack = world.slack

    async def ask():
        if method == "response_url":
            script(world, *TABLE)
            return await next_answer(world, world.data, slack.command(world.ana, world.data, "Q"), world.ana)
        if method == "chat.update":
            script(world, *TABLE)
            gate = world.factql.pause_after("sql")
            question = await world.mention("Q")
            await with_button(world, question, "Stop")
            gate.release()
            await world.until(lambda: whole_answers(world, question))
            await world.settled()
            return world.from_bot(question)[0]
        # A shared answer is posted whole.
        script(world, *TABLE)
        private = await next_answer(world, world.data, slack.command(world.ana, world.data, "Q"), world.ana)
        return await next_answer(world, world.data, slack.click(world.ana, private, "Share to channel"))

    for refused, carrier in STEPS:
        slack.unconfirmed.blocks_refused_by = {method: refused}
        answer = await ask()
        assert "9007199254740995" in answer.plain
        assert "SELECT 1" in answer.plain
        if carrier is None:
            assert answer.blocks == []
            continue
        assert carrier in block_types(answer)
        assert {"Ask again", "Download CSV", "👍", "Delete"} <= set(answer.buttons)
        so_far = refusals(world)
        assert carrier in block_types(await ask())
        assert refusals(world) == so_far

    # Bare text has no buttons, so it is never remembered.
    slack.unconfirmed.blocks_refused_by = {}
    assert "Ask again" in (await ask()).buttons
    assert world.from_bot(slack.dm(world.ana)) == []


async def test_a_refusal_in_private_or_for_size_says_nothing_of_the_next_answer(world):
    world.slack.unconfirmed.blocks_refused_by = {"response_url": {"data_table"}}
    script(world, *TABLE)
    private = await next_answer(world, world.data, world.slack.command(world.ana, world.data, "Q"), world.ana)
    assert "table" in block_types(private)

    world.slack.fail("*", error="msg_blocks_too_long", when=lambda call: "context_actions" in str(call))
    for carrier in ("table", "data_table"):
        script(world, *TABLE)
        _, answer = await world.answered("Q")
        assert carrier in block_types(answer)


async def test_the_buttons_of_a_stepped_down_answer_work(world):
    world.slack.refused_blocks = {"data_table", "data_visualization", "container", "context_actions"}
    _, answer = await world.answered("Revenue by region")
    file = await download(world, world.ana, answer)
    await world.slack.click(world.ben, answer, "👍")
    await world.slack.click(world.ana, answer, "Delete")
    await world.settled()
    assert (answer.deleted, file.deleted) == (True, True)
    assert world.sql("SELECT good FROM feedback") == [(1,)]


@pytest.mark.parametrize("mishap", ["removed", "archived", "expired"])
async def test_an_answer_that_cannot_reach_its_place_goes_to_the_dm(world, mishap):
    script(world, *TABLE)
    gate = world.factql.pause_after("sql")
    if mishap == "expired":
        await world.slack.command(world.ana, world.data, "Orders by region")
        world.slack.response_url_seconds = 0
    else:
        await with_button(world, await world.mention("Orders by region"), "Stop")
        channel = world.slack.channels[world.data]
        if mishap == "archived":
            channel.archived = True
        else:
            channel.bot_is_member, channel.private = False, True
    await gate.reached()
    gate.release()

    answer = await world.ending(world.slack.dm(world.ana))
    assert "Orders by region" in answer.plain
    assert "Sent here because" in answer.plain
    assert "data_table" in block_types(answer)
    assert (await download(world, world.ana, answer)).channel == answer.channel
    assert len(world.factql.calls) == 1


async def test_an_answer_whose_message_was_deleted_is_dropped(world):
    gate = world.factql.pause_after("sql")
    question = await world.mention("Revenue by region")
    await world.slack.delete(await with_button(world, question, "Stop"))
    gate.release()
    await world.settled()
    assert world.from_bot(question) == world.from_bot(world.slack.dm(world.ana)) == []

"""An ending reaches its readers, in one message, whatever Slack does on the way."""

from tests.support.clicking import block_types
from tests.support.operating import (
    calls_to,
    held_question,
    is_answer,
    is_interrupted,
    metrics_of,
    paid,
    until_health,
)


async def test_a_long_429_on_a_placeholder_and_on_a_final_edit_is_waited_out(world):
    _, edited, gate = await held_question(world)
    world.slack.fail("chat.postMessage", retry_after=30)
    world.slack.fail("chat.update", retry_after=30, when=lambda call: "written by AI" in str(call))
    second_gate = world.factql.pause_after("sql")
    question = await world.mention("revenue by month")
    await world.until(lambda: any(call.status == 429 for call in world.slack.calls))
    gate.release()
    second_gate.release()
    await world.until(lambda: is_answer(edited) and world.from_bot(question), timeout=60)
    await world.settled()

    (posted,) = world.from_bot(question)
    for message in (edited, posted):
        assert [is_answer(version) for version in message.versions][-2:] in ([True], [False, True])
    for method in ("chat.update", "chat.postMessage"):
        *_, refused, repeated = calls_to(world, method)
        assert refused.status == 429
        assert repeated.time - refused.time >= 30
        assert (await metrics_of(world.bot))["factbot_slack_rate_limited_total", method] == 1


async def test_a_post_whose_reply_is_lost_is_not_made_twice(world):
    faults = [{"drop": True}, {"status": 500}, {"error": "fatal_error"}]
    for fault in faults:
        world.slack.fail("chat.postMessage", after_effect=True, **fault)
        question, message, gate = await held_question(world)
        gate.release()
        await world.settled()
        assert world.from_bot(question) == [message]
        assert is_answer(message)

    # And one that never arrived is made again.
    dm = world.slack.dm(world.ana)
    world.slack.fail("chat.postMessage", drop=True)
    world.slack.fail("chat.postMessage", drop=True, after_effect=True)
    await world.slack.say(world.ana, dm, "revenue by month")
    await world.settled()
    assert [is_answer(message) for message in world.from_bot(dm)] == [True]


async def test_a_stream_that_closes_without_an_ending_is_never_shown_as_complete(world):
    rows = {"columns": ["total"], "rows": [[424242]], "total_rows": 1, "truncated": False}
    world.factql.script(("sql", {"sql": "SELECT 1"}), ("result", rows), ("explanation", {"text": "It was"}))
    _, message = await world.answered("revenue")

    assert is_interrupted(message)
    assert "424242" not in message.plain.replace(",", "")
    assert len(world.factql.calls) == 1


async def test_one_writer_sends_the_newest_state_and_nothing_after_the_ending(world):
    world.slack.latency = 0.3
    statuses = [step for n in range(60) for step in (("status", {"message": f"Step {n:02}"}), 0.05)]
    world.factql.script(*statuses, ("explanation", {"text": "All is well."}), ("done", {"session_id": "s"}))
    _, message = await world.answered("revenue")
    await world.settled()

    *progress, ending = message.versions
    steps = [version.text for version in progress if version.text.startswith("Step")]
    assert steps == sorted(set(steps))
    assert all("Stop" in version.buttons for version in progress)
    assert "All is well." in ending.plain
    # No more than one a second, and the placeholder.
    assert len(progress) <= progress[-1].time - progress[0].time + 2


async def test_answers_outlast_an_outage_of_slack(world):
    _, running, gate = await held_question(world)
    world.slack.retry_delays = (0,) * 30
    world.slack.fail("*", status=503, times=None)
    stored = await world.mention("revenue by month", user=world.ben, channel=world.slack.add_channel("sales"))
    await world.slack.delivered()
    world.slack.drop_sockets()
    unheard = await world.mention("orders by country")
    gate.release()
    await until_health(world.bot, {"socket"})
    await world.until(lambda: any(call.status == 503 for call in calls_to(world, "chat.update")))
    await world.until(lambda: sum(call.status == 503 for call in calls_to(world, "auth.test")) >= 10)

    world.slack.heal()
    for question in (stored, unheard):
        assert is_answer(await world.ending(question))
    await world.settled()
    assert is_answer(running)
    assert "data_table" in block_types(running)
    assert (len(world.from_bot(stored)), len(world.from_bot(world.data)), len(paid(world))) == (1, 2, 3)
    assert world.from_bot(world.slack.dm(world.ben)) == []


async def test_answers_keep_until_a_revoked_token_is_replaced(world):
    question, message, gate = await held_question(world)
    world.slack.revoke_token()
    gate.release()
    await until_health(world.bot, {"token"})
    assert "replace SLACK_BOT_TOKEN" in world.bot.log
    await world.eventually(lambda: world.sql("SELECT id FROM turns WHERE outcome = 'answered'"))
    await world.bot.kill()

    world.slack.heal()
    world.slack.bot_token = "xoxb-sample-replacement"
    await world.start()
    await world.settled()
    assert world.from_bot(question) == [message]
    assert is_answer(message)
    assert len(paid(world)) == 1


async def test_an_answer_that_cannot_reach_its_place_goes_to_the_dm_unless_its_message_was_deleted(world):
    dm = world.slack.dm(world.ana)
    question, message, gate = await held_question(world)
    await world.slack.delete(message)
    gate.release()
    await world.settled()
    assert world.from_bot(question) == world.from_bot(dm) == []

    archived = world.slack.add_channel("old")
    _, _, gate = await held_question(world, channel=archived)
    world.slack.channels[archived].archived = True
    gate.release()
    assert is_answer(await world.ending(dm))

    world.slack.response_url_seconds = 0
    await world.slack.command(world.ana, world.data, "revenue by month")
    assert "revenue by month" in (await world.ending(dm, 2)).plain

"""Slack allows a workspace 50 edits a minute, and every placeholder needs one for its ending."""

import asyncio

from tests.support.operating import calls_to, is_answer, metrics_of


async def burst(world, size):
    """Questions, at most three to a channel, each held before it has anything to show, and their gates."""
    channels = [world.slack.add_channel(f"sample-{n}") for n in range(24)]
    people = [world.slack.add_user(f"Sample Person {n}") for n in range(4)]
    gates = [world.factql.pause_after("session") for _ in range(size)]
    world.slack.retry_delays = (0,) * 10
    questions = [
        await world.mention(f"revenue by month [{n}]", user=people[n % 4], channel=channels[n % 24])
        for n in range(size)
    ]
    await world.until(
        lambda: all(world.from_bot(q) or world.slack.thread_status(q.channel, q.ts) for q in questions)
    )
    await world.eventually(lambda: world.factql.open_streams == size)
    return questions, gates


async def test_a_burst_gets_only_placeholders_that_can_be_ended_and_no_429(either_database):
    world = either_database
    replicas = 1 if world.database_url.startswith("sqlite") else 2
    bots = await asyncio.gather(*(world.start() for _ in range(replicas)))
    questions, gates = await burst(world, 70)
    await world.until(lambda: len(calls_to(world, "chat.postMessage")) >= 45)
    for bot in bots:
        metrics = await metrics_of(bot)
        assert metrics["factbot_queue_depth",] == 70
        assert metrics["factbot_edit_budget", "reserved"] == 45
    assert sum(bool(world.from_bot(question)) for question in questions) == 45

    for gate in gates:
        gate.release()
    await world.settled()
    for number, question in enumerate(questions):
        (message,) = world.from_bot(question)
        assert is_answer(message)
        assert f"[{number}]" in message.plain
    assert sum(len(world.from_bot(question)[0].versions) == 1 for question in questions) == 25
    assert [call for call in world.slack.calls if call.status == 429] == []
    assert (await metrics_of(bots[0]))["factbot_edit_budget", "reserved"] == 0


async def test_a_placeholder_comes_late_when_budget_frees_up_and_stop_works_meanwhile(world):
    questions, _ = await burst(world, 46)
    await world.until(lambda: len(calls_to(world, "chat.postMessage")) == 45)
    (without,) = (question for question in questions if not world.from_bot(question))
    deleted, stopped, *_ = (question for question in questions if question is not without)

    (message,) = world.from_bot(stopped)
    await world.slack.click(stopped.user, message, "Stop")
    await world.shown(stopped, "Stopped")
    assert world.from_bot(without) == []

    # Removing a message takes no edit, so its reservation goes back.
    await world.slack.delete(deleted)
    (late,) = await world.until(lambda: world.from_bot(without))
    assert "Stop" in late.buttons
    assert world.slack.thread_status(without.channel, without.ts) is None

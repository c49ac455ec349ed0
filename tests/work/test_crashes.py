"""Every question gets an ending, however the process ends."""

import asyncio
import shutil
import sys
from pathlib import Path

import pytest

import bot as package
from tests.support.operating import (
    calls_to,
    failing_checks,
    held_question,
    is_answer,
    is_interrupted,
    paid,
    until_health,
)


async def test_sigterm_finishes_what_it_can_and_leaves_the_waiting_to_the_next_start(either_database):
    world = either_database
    bot = await world.start(FACTBOT_SHUTDOWN_SECONDS=6)
    _, quick, gate = await held_question(world)
    thread, slow, _ = await held_question(world, "revenue by month")
    await world.reply(thread, "orders by country [waiting]")
    waiting = await world.shown(thread, "Waiting")

    stopping = asyncio.create_task(bot.stop())
    await world.until(lambda: world.slack.connections == 0)
    assert await failing_checks(bot) == {"queue", "socket"}
    world.slack.retry_delays = (0,) * 30
    late = await world.mention("units by product")
    gate.release()
    assert await stopping == 0
    assert is_answer(quick)
    assert is_interrupted(slow)
    assert len(world.factql.calls) == 2
    assert world.from_bot(late) == []

    await bot.start()
    assert is_answer(await world.ending(late))
    await world.settled()
    assert is_answer(waiting)
    assert "[waiting]" in waiting.plain
    assert world.from_bot(thread) == [slow, waiting]
    assert len(paid(world)) == 4


async def test_after_sigkill_the_same_message_says_interrupted_and_the_thread_goes_on(either_database):
    world = either_database
    bot = await world.start()
    question, message, _ = await held_question(world)
    await bot.kill()
    await bot.start()

    assert await world.ending(question) is message
    assert is_interrupted(message)
    await world.slack.redeliver(question)
    await world.settled()
    assert len(paid(world)) == 1

    await world.slack.click(world.ana, message, "Retry")
    await world.until(lambda: is_answer(message))
    await world.reply(question, "and last month?")
    assert is_answer(await world.ending(question, 2))
    assert (len(world.from_bot(question)), len(paid(world))) == (2, 3)


async def test_an_answer_that_we_had_survives_sigkill_and_an_upgrade(world, tmp_path):
    answered, answer, gate = await held_question(world)
    running, interrupted, _ = await held_question(world, "revenue by month")
    await world.reply(running, "orders by country")
    waiting = await world.shown(running, "Waiting")
    world.slack.fail("chat.update", status=503, times=None)
    gate.release()
    await world.eventually(lambda: world.sql("SELECT id FROM turns WHERE outcome = 'answered'"))
    await world.bot.kill()
    world.slack.heal()

    upgraded = world.bot_process(PYTHONPATH=_next_release(tmp_path / "release"))
    await upgraded.start()
    await world.settled()
    assert "the next release" in upgraded.log
    assert (world.from_bot(answered), world.from_bot(running)) == ([answer], [interrupted, waiting])
    assert is_answer(answer)
    assert is_interrupted(interrupted)
    assert is_answer(waiting)
    assert len(paid(world)) == 3


def _next_release(folder):
    """A copy of the code whose workflow differs, which is what DBOS would derive its version from."""
    root = Path(package.__file__).parents[1]
    for name in ("bot", "alembic"):
        shutil.copytree(root / name, folder / name, ignore=shutil.ignore_patterns("sandbox"))
    shutil.copy(root / "manifest.yml", folder)
    queue, opening = folder / "bot/work/queue.py", "    async def run(row_id: int) -> None:\n"
    queue.write_text(queue.read_text().replace(opening, f'{opening}        log.info("the next release")\n'))
    return folder


async def test_a_post_that_slack_took_just_before_sigkill_is_found_again(world):
    world.slack.fail("chat.postMessage", drop=True, after_effect=True)
    world.slack.fail("conversations.replies", status=503, times=None)
    world.factql.pause_after("sql")
    question = await world.mention("top 5 customers by spend")
    await world.until(lambda: calls_to(world, "conversations.replies"))
    await world.bot.kill()
    world.slack.heal()
    await world.bot.start()
    await world.settled()

    (message,) = world.from_bot(question)
    assert is_interrupted(message)


async def test_a_private_question_gets_its_ending_after_sigkill(world):
    gate = world.factql.pause_after("sql")
    await world.slack.command(world.ana, world.data, "top 5 customers by spend")
    await gate.reached()
    await world.bot.kill()
    await world.bot.start()

    assert is_interrupted(await world.ending(world.data, viewer=world.ana))
    assert world.from_bot(world.data) == []
    assert len(paid(world)) == 1


async def test_while_the_database_is_away_nothing_is_acknowledged_and_nothing_is_lost(
    stage, postgres, postgres_url
):
    stage.database_url = postgres_url
    bot = await stage.start()
    await _outage(stage, bot, postgres.stop, postgres.start)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can limit the files of another process.")
async def test_while_the_disk_is_full_nothing_is_acknowledged_and_nothing_is_lost(world):
    import resource

    def limit_files(size):
        # Its log is on the same disk, and can't be written either.
        resource.prlimit(world.bot.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    await _outage(world, world.bot, lambda: limit_files(1), lambda: limit_files(resource.RLIM_INFINITY))


async def _outage(world, bot, begin, end):
    _, running, gate = await held_question(world)
    await world.slack.delivered()
    await asyncio.to_thread(begin)
    await until_health(bot, {"database"})
    gate.release()
    world.slack.retry_delays = ()
    question = await world.mention("revenue by month")
    await world.slack.delivered()
    assert [ack for ack in world.slack.acks if ack.ts == question.ts] == []

    await asyncio.to_thread(end)
    await until_health(bot, set())
    await world.slack.redeliver(question)
    assert is_answer(await world.ending(question))
    await world.settled()
    assert is_answer(running)
    assert (len(world.from_bot(world.data)), len(paid(world))) == (2, 2)

"""Making and pausing schedules, and what their runs post."""

import asyncio
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from tests.support.routines import (
    DAY,
    HOUR,
    change,
    click,
    home,
    next_message,
    open_form,
    pass_time,
    runs,
    schedule,
    submit,
)


@pytest.fixture
async def world(stage):
    await stage.start(clock=True)
    return stage


def digests(world, channel):
    return [message for message in world.from_bot(channel) if "Pause" in message.buttons]


async def test_a_follow_up_becomes_a_digest_that_compares_takes_follow_ups_and_pauses(world):
    ben, calls, cai = world.ben, world.factql.calls, world.slack.add_user("Cai Sample")
    question, _ = await world.answered("revenue by region")
    await world.reply(question, "and this year?")
    answer = await world.ending(question, 2)
    await schedule(world, ben, answer, channel=world.data)
    assert "Next run" in (await world.shown(world.data, "Scheduled: Daily at", ben)).plain

    world.factql.shop.advance_day()
    await pass_time(world)
    (digest,) = digests(world, world.data)
    assert digest.thread_ts is None
    assert len(digest.versions) == 1
    assert "Scheduled by Ben Sample" in digest.plain
    assert "revenue by region → and this year?" in digest.plain
    assert "Same query" in digest.plain
    assert calls[-1].new_session
    assert calls[-1].end_user.endswith(ben)
    assert "revenue by region" in calls[-1].query

    await world.reply(digest, "and last month?", user=ben)
    await world.ending(digest, 2)
    await world.mention("and orders?", user=cai, thread=digest)
    await world.ending(digest, 3)
    assert "revenue by region" in calls[-1].query
    assert "and last month?" in calls[-1].query

    await click(world, cai, digest, "Pause", "Only its owner or an admin")
    await click(world, world.ana, digest, "Pause", "Its owner can resume")
    await world.shown(world.slack.dm(ben), "Ana Sample paused it")
    await pass_time(world)
    assert runs(world) == 1
    assert "Ana Sample paused it" in (await home(world, ben)).plain


async def test_the_form_shows_the_next_run_and_refuses_what_cannot_work(stage):
    await stage.start(clock=True, FACTBOT_MAX_SCHEDULES_PER_PERSON=2)
    slack, dana = stage.slack, stage.slack.add_user("Dana Sample", tz="Asia/Kolkata")
    stage.advance(datetime(datetime.now(UTC).year + 1, 1, 10, tzinfo=UTC).timestamp() - stage.now)
    _, answer = await stage.answered("revenue by region", user=dana)

    form = await open_form(stage, dana, answer, "Schedule")
    await change(stage, dana, "every", "Every month")
    await change(stage, dana, "day", "31")
    await change(stage, dana, "time", "18:45")
    assert "31 Jan, 18:45 (Asia/Kolkata)" in form.plain
    await change(stage, dana, "when", "above")
    await slack.submit(dana, {"threshold": "plenty"})
    assert list(form.errors) == ["threshold"]

    await change(stage, dana, "when", "always")
    await change(stage, dana, "to", "channel")
    for channel, reason in [
        (slack.add_channel("without-the-bot", bot_is_member=False), "/invite @factbot"),
        (slack.add_channel("partners", ext_shared=True), "another organisation"),
        (slack.add_channel("without-dana", members=[stage.ana]), "you're not in that channel"),
    ]:
        await change(stage, dana, "channel", channel)
        assert reason in form.plain
    await next_message(stage, stage.data, "can't schedule it there", slack.submit(dana), dana)
    assert stage.sql("SELECT id FROM schedules") == []

    for every in ("weekly", "weekly", "hourly"):
        await schedule(stage, dana, answer, every=every, time="09:30")
    listed = (await home(stage, dana)).plain
    assert listed.count("Mondays at 09:30 (Asia/Kolkata)") == listed.count("Hourly at :30") == 1
    assert "limit of 2 schedules" in (await open_form(stage, dana, answer, "Schedule")).plain


async def test_a_run_happens_once_across_restarts_and_downtime_leaves_one_to_catch_up(world):
    _, answer = await world.answered("revenue by region")
    await schedule(world, world.ana, answer)
    dm = world.slack.dm(world.ana)
    await pass_time(world)
    await world.bot.kill()
    await world.bot.start()
    await pass_time(world, HOUR)
    assert len(digests(world, dm)) == 1

    await world.bot.stop()
    world.advance(5 * DAY)
    await world.bot.start()
    await pass_time(world, 0)
    assert len(digests(world, dm)) == 2

    gate = world.factql.pause_after("sql")
    world.advance(DAY)
    await gate.reached()
    await world.bot.kill()
    await world.bot.start()
    await world.shown(dm, "interrupted")
    await pass_time(world)
    assert (len(digests(world, dm)), len(world.factql.calls)) == (3, 1 + 4)


async def test_two_replicas_run_each_schedule_once(stage, postgres_url):
    stage.database_url = postgres_url
    first = await stage.start(clock=True)
    await stage.start(clock=True)
    people = [stage.slack.add_user(f"Sample {number}") for number in range(4)]
    _, answer = await stage.answered("revenue by region")
    await asyncio.gather(*(schedule(stage, person, answer) for person in people))

    for _ in range(2):
        await pass_time(stage)
    await first.kill()
    await pass_time(stage)
    assert [len(digests(stage, stage.slack.dm(person))) for person in people] == [3] * 4
    assert len(stage.factql.calls) == 1 + 3 * 4
    assert "revenue by region" in (await home(stage, stage.ana)).plain


@pytest.mark.parametrize(
    ("month", "day", "at", "ran_at"), [(3, 8, "02:30", "03:30"), (11, 1, "01:30", "01:30")]
)
async def test_a_night_when_the_clocks_change_has_one_run(world, month, day, at, ran_at):
    zone = ZoneInfo("America/New_York")
    days = (datetime(datetime.now(UTC).year + 1, month, day + n, tzinfo=zone) for n in range(7))
    sunday = next(each for each in days if each.weekday() == 6)
    world.advance(sunday.timestamp() - world.now)
    dana = world.slack.add_user("Dana Sample", tz=zone.key)
    _, answer = await world.answered("revenue by region", user=dana)
    await schedule(world, dana, answer, time=at)
    assert ran_at in (await world.shown(world.data, "Scheduled", dana)).plain.partition("Next run")[2]

    for _ in range(5):
        await pass_time(world, HOUR)
    assert len(digests(world, world.slack.dm(dana))) == 1
    assert f"Next run: Mon {sunday.day + 1} {sunday:%b}, {at}" in (await home(world, dana)).plain


async def test_editing_a_schedule_changes_its_time_and_place(world):
    _, answer = await world.answered("revenue by region")
    await schedule(world, world.ana, answer, when="below", threshold="1,000,000,000")
    await pass_time(world)
    form = await open_form(world, world.ana, await home(world, world.ana), "Edit")
    assert "1000000000" in form.plain

    await submit(world, world.ana, to="channel", channel=world.data)
    assert f"To <#{world.data}>" in world.slack.home(world.ana).plain
    await pass_time(world)
    (alert,) = digests(world, world.data)
    assert "is below" in alert.plain
    assert "last run" not in alert.plain
    assert len(digests(world, world.slack.dm(world.ana))) == 1

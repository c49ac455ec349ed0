"""When a scheduled run speaks, to whom, and when it gives up."""

import pytest

from tests.support.routines import (
    ANA,
    DAY,
    SHOP,
    change,
    click_home,
    command,
    connect,
    home,
    open_form,
    pass_time,
    runs,
    schedule,
    script_rows,
    set_up,
    sign_in,
)

QUIET = [["North", 90], ["South", 40]]
HIGH = [["North", 90], ["South", 140]]


@pytest.fixture
async def world(stage):
    await stage.start(clock=True, hitkeep=True)
    return stage


async def news(world, action):
    """What the channel and Ana's DM are told, each as one text."""
    places = (world.data, world.slack.dm(world.ana))
    before = [len(world.from_bot(place)) for place in places]
    await action
    return tuple(
        "\n".join(message.plain for message in world.from_bot(place)[seen:])
        for place, seen in zip(places, before, strict=True)
    )


async def run(world, rows, **result):
    script_rows(world, rows, **result)
    return await news(world, pass_time(world))


async def scheduled(world, **terms):
    script_rows(world, QUIET)
    _, answer = await world.answered("revenue by region")
    await schedule(world, world.ana, answer, channel=world.data, **terms)


async def test_only_rows_or_their_count_are_a_change(world):
    await scheduled(world, when="changed")
    assert await run(world, QUIET) == ("", "")
    assert await run(world, QUIET, sql="SELECT region, revenue FROM ledger") == ("", "")
    posted, _ = await run(world, HIGH)
    assert "South · revenue: 40 → 140 (+100)" in posted
    assert "Query changed" in posted
    posted, _ = await run(world, HIGH, total=50)
    assert "2 → 50" in posted


async def test_a_private_answer_is_no_baseline_for_a_channel(world):
    script_rows(world, QUIET)
    private = await command(world, world.ana, world.data, "revenue by region", "written by AI")
    await schedule(world, world.ana, private, channel=world.data, when="changed")
    posted, _ = await run(world, QUIET, sql="SELECT region, revenue FROM ledger")
    assert "North" in posted
    assert "Query changed" not in posted
    assert await run(world, QUIET) == ("", "")


async def test_an_alert_fires_once_recovers_once_and_never_takes_silence_for_good_news(world):
    await scheduled(world, when="above", threshold="100")
    assert await run(world, QUIET) == ("", "")
    posted, _ = await run(world, HIGH, sql="SELECT region, revenue FROM ledger")
    assert posted.startswith("Alert: revenue is above 100: South (140). The query changed")
    assert await run(world, HIGH) == ("", "")

    posted, told = await run(world, QUIET, columns=["region", "sales"])
    assert (posted, "no column named revenue" in told) == ("", True)
    assert await run(world, []) == ("", "")
    assert await run(world, QUIET, total=50) == ("", "")
    posted, _ = await run(world, QUIET)
    assert posted.startswith("Alert over: revenue is no longer above 100")

    script_rows(world, QUIET)
    posted, _ = await news(world, click_home(world, world.ana, "Run now"))
    assert posted.startswith("Run on request. Posts when")
    await run(world, HIGH)
    script_rows(world, HIGH)
    posted, _ = await news(world, click_home(world, world.ana, "Run now"))
    assert posted.startswith("Run on request. The alert is still on.")


async def test_three_failures_in_a_row_or_a_spent_budget_pause_it(world):
    await scheduled(world)

    async def fail(action):
        world.factql.script(("error", {"message": "The warehouse is down.", "status": 502}))
        return await news(world, action)

    posted, told = await fail(pass_time(world))
    assert (posted, "try again at its next run" in told) == ("", True)
    await run(world, QUIET)
    await fail(pass_time(world))
    await fail(pass_time(world))
    posted, told = await fail(click_home(world, world.ana, "Run now"))
    assert (posted, "no answer" in told, "paused" in told) == ("", True, False)

    posted, told = await fail(pass_time(world))
    assert "I've paused it, because it failed 3 times in a row" in told
    assert "“revenue by region” is paused" in posted
    assert "warehouse" not in posted
    assert await news(world, pass_time(world)) == ("", "")

    assert "Next run" in (await click_home(world, world.ana, "Resume")).plain
    world.factql.account_state = "budget"
    posted, told = await news(world, pass_time(world))
    assert "budget is spent" in posted
    assert "budget is spent" in told
    assert "budget is spent" in (await home(world, world.ana)).plain


async def test_a_run_under_way_is_not_posted_once_its_schedule_is_paused_or_moved(world):
    await scheduled(world)

    async def overtake(label, words, **values):
        gate = world.factql.pause_after("sql")
        world.advance(DAY)
        await gate.reached()
        view = await home(world, world.ana)
        if values:
            await open_form(world, world.ana, view, label)
            await world.slack.submit(world.ana, values)
        else:
            await world.slack.click(world.ana, view, label)
        await world.until(lambda: words in world.slack.home(world.ana).plain)
        gate.release()
        await world.settled()

    assert await news(world, overtake("Pause", "You paused it")) == ("", "")
    await click_home(world, world.ana, "Resume")
    assert await news(world, overtake("Edit", "To your DM", to="dm")) == ("", "")


async def test_every_run_checks_its_owner_and_its_audience(world):
    _, answer = await world.answered("revenue by region")
    slack, cai = world.slack, world.slack.add_user("Cai Sample")
    sales, partners = slack.add_channel("sales"), slack.add_channel("partners")
    await schedule(world, world.ana, answer, channel=partners)
    await schedule(world, world.ben, answer, channel=world.data)
    await schedule(world, world.ben, answer)
    await schedule(world, cai, answer, channel=sales)

    await world.bot.stop()
    slack.channels[partners].ext_shared = True
    slack.users[world.ben].deleted = True
    slack.channels[sales].members.remove(cai)
    await world.bot.start()
    posted, told = await news(world, pass_time(world))
    assert "“revenue by region” is paused" in posted
    assert "written by AI" in told
    assert "shared with another organisation" in told
    assert world.from_bot(partners) == []
    assert ["is paused" in message.plain for message in world.from_bot(sales)] == [True]
    assert "no longer in the channel" in world.from_bot(slack.dm(cai))[0].plain
    assert len(world.factql.calls) == 2

    await pass_time(world)
    assert runs(world) == 4 + 1


async def test_a_hitkeep_digest_needs_its_owners_session_and_the_channels_site(world):
    ana, dm = world.ana, world.slack.dm(world.ana)
    await connect(world, ana, ANA)
    answer = await command(world, ana, world.data, "hitkeep: top pages country:PT", "written by AI")
    form = await open_form(world, ana, answer, "Schedule")
    await change(world, ana, "to", "channel")
    await change(world, ana, "channel", world.data)
    assert "no admin has opened this site" in form.plain

    await set_up(world, ana, world.data, hitkeep=SHOP)
    await schedule(world, ana, answer, channel=world.data)
    posted, _ = await news(world, pass_time(world))
    assert "country: PT" in posted
    assert world.hitkeep.calls[-1].body == world.hitkeep.calls[0].body
    _, public = await world.answered("hitkeep: top pages")
    assert "/ask connect" in (await open_form(world, world.ben, public, "Schedule")).plain

    await set_up(world, ana, world.data, hitkeep="Not set")
    posted, told = await news(world, pass_time(world))
    assert (posted, "/pricing" in told) == ("", True)

    world.hitkeep.revoke(ANA)
    world.hitkeep.expire_tokens()
    posted, told = await news(world, pass_time(world))
    assert "is paused" in posted
    assert "/ask connect" in told
    asked = len(world.hitkeep.calls)
    await sign_in(world, await command(world, ana, world.data, "connect", "The link is yours"), ANA)
    assert "1 paused schedule" in world.from_bot(dm)[-1].plain
    assert len(world.hitkeep.calls) == asked

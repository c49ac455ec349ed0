"""`/ask settings`, and which source and target a question gets."""

from tests.support.routines import (
    ANA,
    BLOG,
    SHOP,
    click,
    click_home,
    command,
    connect,
    next_message,
    open_form,
    pass_time,
    schedule,
    set_up,
)


async def test_a_prefix_then_the_thread_then_the_setting_picks_the_source(stage):
    await stage.start(hitkeep=True)
    shown = await command(stage, stage.ben, stage.data, "settings", "Source: FactQL")
    assert "answers go to each asker's DM" in shown.plain
    assert shown.buttons == []

    form = await open_form(
        stage, stage.ana, await command(stage, stage.ana, stage.data, "settings", ":"), "Change"
    )
    assert "sign in first" in form.plain
    await connect(stage, stage.ana, ANA, [SHOP, BLOG])
    before, _ = await stage.answered("revenue by region")
    await set_up(stage, stage.ana, stage.data, source="HitKeep", hitkeep=SHOP)
    await stage.shown(stage.data, "Saved.", stage.ana)
    assert "Source: HitKeep" in (await command(stage, stage.ben, stage.data, "settings", SHOP)).plain

    _, answer = await stage.answered("top pages")
    assert f"HitKeep · {SHOP}" in answer.plain
    await stage.reply(before, "and last month?")
    assert "FactQL ·" in (await stage.ending(before, 2)).plain
    _, answer = await stage.answered("FACTQL: revenue by region")
    assert "FactQL ·" in answer.plain

    dm = stage.slack.dm(stage.ana)

    async def say(words):
        return await next_message(stage, dm, "written by AI", stage.slack.say(stage.ana, dm, words))

    assert "FactQL ·" in (await say("revenue by region")).plain
    form = await open_form(
        stage, stage.ana, await command(stage, stage.ana, dm, "settings", "Source"), "Change"
    )
    assert "workspace" not in form.plain
    await set_up(stage, stage.ana, dm, source="HitKeep", hitkeep=BLOG)
    assert f"HitKeep · {BLOG}" in (await say("top pages")).plain
    assert "FactQL ·" in (await say("factql: revenue by region")).plain
    assert "FactQL ·" in (await say("and last month?")).plain


async def test_only_an_admin_changes_a_channel_and_only_to_what_they_can_see(stage):
    await stage.start(hitkeep=True)
    account = await connect(stage, stage.ana, ANA, [SHOP, BLOG])
    await open_form(stage, stage.ana, await command(stage, stage.ana, stage.data, "settings", ":"), "Change")
    account.sites = [SHOP]
    saving = stage.slack.submit(stage.ana, {"target:hitkeep": BLOG, "source": "HitKeep"})
    await next_message(stage, stage.data, "Nothing was saved", saving, stage.ana)

    shown = await command(stage, stage.ana, stage.data, "settings", "Source: FactQL")
    await open_form(stage, stage.ana, shown, "Change")
    stage.slack.users[stage.ana].admin = False
    await stage.bot.stop()
    await stage.start(hitkeep=True)
    saving = stage.slack.submit(stage.ana, {"target:hitkeep": SHOP})
    await next_message(stage, stage.data, "Only an admin", saving, stage.ana)
    assert "Only an admin" in (await open_form(stage, stage.ana, shown, "Change")).plain
    assert SHOP not in (await command(stage, stage.ben, stage.data, "settings", "Source")).plain


async def test_a_channels_workspace_is_for_those_who_are_still_in_it(stage):
    stage.factql.workspaces = ("general", "payroll")
    settings = {"clock": True, "FACTQL_WORKSPACE_ID": "general"}
    await stage.start(**settings)
    ben, calls = stage.ben, stage.factql.calls
    finance, dm = stage.slack.add_channel("finance", private=True), stage.slack.dm(ben)
    await set_up(stage, stage.ana, finance, factql="payroll")

    _, answer = await stage.answered("revenue by region", user=ben, channel=finance)
    assert "payroll" in answer.plain
    await schedule(stage, ben, answer)
    await click_home(stage, ben, "Ask again")
    await pass_time(stage)
    again, digest = stage.from_bot(dm)
    await next_message(stage, dm, "written by AI", stage.reply(digest, "and last month?", user=ben))
    await next_message(stage, dm, "written by AI", stage.slack.say(ben, dm, "orders by month"))
    assert [call.workspace_id for call in calls] == ["payroll"] * 4 + ["general"]

    await stage.settled()
    await stage.bot.stop()
    stage.slack.channels[finance].members.remove(ben)
    await stage.start(**settings)
    await click(stage, ben, again, "Ask again", "no longer in")
    await next_message(stage, dm, "no longer in", stage.reply(digest, "and by month?", user=ben), ben)
    await next_message(stage, dm, "I've paused it", pass_time(stage))
    assert len(calls) == 5


async def test_no_form_is_offered_when_there_is_nothing_to_choose(world):
    shown = await command(world, world.ana, world.slack.dm(world.ana), "settings", "Source: FactQL")
    assert "nothing to change" in shown.plain
    assert shown.buttons == []

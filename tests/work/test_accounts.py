"""Signing in to HitKeep and picking a site, as people meet it in Slack."""

from tests.support.routines import (
    ANA,
    BEN,
    BLOG,
    HOUR,
    PASSWORD,
    SHOP,
    click,
    command,
    connect,
    next_message,
    sign_in,
    urls,
)


async def say(world, words, expected):
    dm = world.slack.dm(world.ana)
    return await next_message(world, dm, expected, world.slack.say(world.ana, dm, words))


async def test_a_question_waits_for_its_askers_sign_in_and_disconnect_ends_it(stage):
    await stage.start(hitkeep=True)
    stage.hitkeep.add_account(ANA, PASSWORD, sites=[SHOP])
    dm = stage.slack.dm(stage.ana)

    for _ in range(2):
        await stage.mention("HitKeep: visits by country")
    await stage.settled()
    prompt = await stage.shown(stage.data, "kept your question", stage.ana)
    assert urls(prompt)[0].startswith(f"{stage.bot.url}/hitkeep/sign-in/")
    assert stage.from_bot(stage.data, stage.ben) == []
    assert stage.hitkeep.calls == []

    await sign_in(stage, prompt, ANA)
    welcome, answer = stage.from_bot(dm)
    assert ANA in welcome.plain
    assert "visits by country" in answer.plain
    assert SHOP in answer.plain
    assert [(call.email, call.body["query"]) for call in stage.hitkeep.calls] == [(ANA, "visits by country")]

    await command(stage, stage.ana, stage.data, "connect", f"signed in to HitKeep as {ANA}")
    await command(stage, stage.ana, stage.data, " Disconnect ", "signed you out")
    assert stage.hitkeep.requests[-1] == ("POST", "/api/logout")
    assert stage.sql("SELECT * FROM sign_ins") == []
    await command(stage, stage.ana, stage.data, "disconnect", "weren't signed in")

    await sign_in(
        stage, await command(stage, stage.ana, stage.data, "hitkeep: top pages", "sign in first"), ANA
    )
    private = await stage.shown(stage.data, "/pricing", stage.ana)
    assert private.visible_to == stage.ana
    assert len(stage.hitkeep.calls) == 2

    stage.hitkeep.fail(500, path="/api/logout", times=10)
    await command(stage, stage.ana, stage.data, "disconnect", "couldn't tell HitKeep")
    assert PASSWORD not in stage.bot.log
    assert all(PASSWORD.encode() not in file.read_bytes() for file in stage.directory.glob("factbot.db*"))


async def test_the_site_is_picked_once_and_outlasts_an_ended_session_and_a_new_key(stage):
    await stage.start(hitkeep=True)
    await connect(stage, stage.ana, ANA, [SHOP, BLOG])
    calls = stage.hitkeep.calls

    picker = await say(stage, "hitkeep: top pages", "Which site")
    assert picker.buttons == [BLOG, SHOP]
    await click(stage, stage.ana, picker, BLOG, "/posts/hello")
    await say(stage, f"top pages site:{SHOP}", "/cart")
    await say(stage, "top pages site:news.example.org", "no HitKeep site")
    assert [call.site for call in calls] == [BLOG, SHOP]

    stage.hitkeep.revoke(ANA)
    stage.hitkeep.expire_tokens()
    await say(stage, "new", "afresh")
    await sign_in(stage, await say(stage, "hitkeep: visits by device", "sign-in has ended"), ANA)
    assert (calls[-1].email, calls[-1].site, calls[-1].body["query"]) == (ANA, BLOG, "visits by device")

    await stage.bot.stop()
    await stage.start(hitkeep=True, FACTBOT_SECRET_KEY="another key that is also long enough")
    await say(stage, "new", "afresh")
    await sign_in(stage, await say(stage, "hitkeep: visits by city", "sign-in has ended"), ANA)
    assert (calls[-1].site, calls[-1].body["query"]) == (BLOG, "visits by city")
    await command(stage, stage.ana, stage.slack.dm(stage.ana), "settings", f"HitKeep site: {BLOG}")

    await connect(stage, stage.ana, BEN, [SHOP])
    await say(stage, "new", "afresh")
    await say(stage, "hitkeep: top pages", "/cart")
    assert (calls[-1].email, calls[-1].site) == (BEN, SHOP)


async def test_an_old_question_is_not_sprung_on_its_asker_but_a_late_pick_is_answered(stage):
    await stage.start(hitkeep=True, clock=True)
    many = [f"site{number}.example.org" for number in range(6)]
    stage.hitkeep.sites |= {site: f"00000000-0000-4000-8000-00000000000{at}" for at, site in enumerate(many)}
    await say(stage, "hitkeep: visits by country", "kept your question for an hour")
    await stage.settled()
    stage.advance(2 * HOUR)
    await connect(stage, stage.ana, ANA, [SHOP, *many])
    assert all("Which site" not in message.plain for message in stage.from_bot(stage.slack.dm(stage.ana)))

    picker = await say(stage, "hitkeep: top pages", "Which site")
    assert picker.buttons == [SHOP, *many]
    await stage.settled()
    stage.advance(2 * HOUR)
    await click(stage, stage.ana, picker, SHOP, "/cart")
    await stage.settled()
    assert [call.body["query"] for call in stage.hitkeep.calls] == ["top pages"]


async def test_without_hitkeep_there_is_nothing_to_sign_in_to(world):
    await command(world, world.ana, world.data, "connect", "No source here needs you to sign in")
    await command(world, world.ana, world.data, "hitkeep: top pages", "isn't set up here")
    assert world.factql.calls == []

"""What Delete and `factbot forget` have erased does not come back by another route."""

from tests.support.asking import follow_up
from tests.support.clicking import NOT_YOURS, download, on_disk, refused, script, turn_id, with_button
from tests.support.commands import factbot, settings_of
from tests.support.routines import home, next_message, open_form, pass_time, schedule, submit

LONG_SQL = "SELECT " + ", ".join(f"column_{n}" for n in range(2000))


def sales(world, north, sql="SELECT 1"):
    script(world, ["region", "revenue"], [["North", north], ["South", 7]], sql=sql)


async def test_delete_takes_the_later_files_that_quote_its_figures_and_sql_and_no_others(world):
    sales(world, 135791, "SELECT quokka")
    question, first = await world.answered("Revenue by region")
    sales(world, 2222, LONG_SQL)
    await world.slack.click(world.ben, first, "Ask again")
    second = await with_button(world, question, "Ask again", number=2)
    whole, table = [await download(world, world.ben, second, label) for label in ("Show all", "Download CSV")]
    assert b"135791" in whole.content
    assert b"quokka" in whole.content

    await world.slack.click(world.ana, first, "Delete")
    await world.settled()
    assert (whole.deleted, table.deleted) == (True, False)
    afresh = await download(world, world.ana, second, "Show all")
    for words in ("135791", "quokka"):
        assert words not in afresh.content.decode() + second.plain + second.text
        assert on_disk(world, words) == []


async def test_an_answer_redrawn_after_its_channel_was_shared_moves_to_the_dm(world):
    sales(world, 135791)
    question, first = await world.answered("Revenue by region")
    sales(world, 2222)
    await world.slack.click(world.ben, first, "Ask again")
    await with_button(world, question, "Ask again", number=2)
    world.slack.channels[world.data].ext_shared = True
    await world.slack.say(world.ana, world.data, "Welcome, partners")
    await world.slack.delivered()

    await world.slack.click(world.ana, first, "Delete")
    moved = await world.shown(world.slack.dm(world.ben), "2222")
    await world.settled()
    assert (moved.deleted, "135791" in moved.plain) == (False, False)
    assert world.from_bot(question) == []


async def test_a_deleted_answer_is_gone_from_home_open_forms_and_its_schedules_comparison(stage):
    await stage.start(clock=True)
    sales(stage, 135791)
    question, answer = await stage.answered("Revenue by region")
    # Slack shows a private note in a thread only if that has a reply.
    await stage.reply(question, "Interesting", user=stage.ben)
    await schedule(stage, stage.ana, answer)
    await open_form(stage, stage.ben, answer, "Schedule")
    await stage.slack.click(stage.ana, answer, "Delete")
    await stage.settled()

    await next_message(stage, stage.data, NOT_YOURS, submit(stage, stage.ben), stage.ben)
    await refused(stage, stage.ben, answer, "Download CSV", NOT_YOURS)
    assert "Ask again" not in (await home(stage, stage.ana)).buttons
    sales(stage, 2222)
    digest = await next_message(stage, stage.slack.dm(stage.ana), "2222", pass_time(stage))
    assert "135791" not in digest.plain
    assert stage.from_bot(stage.slack.dm(stage.ben)) == []


async def test_after_forget_no_button_gives_the_answer_and_delete_still_takes_it_out_of_slack(stage):
    await stage.start(clock=True)
    ana, ben = stage.ana, stage.ben
    sales(stage, 135791, "SELECT quokka")
    question, answer = await stage.answered("Revenue by quokka", user=ben)
    file = await download(stage, ben, answer)
    await schedule(stage, ben, answer, channel=stage.data)
    await open_form(stage, ana, answer, "Bad answer")
    await submit(stage, ana, reason="not a quokka")
    _, other = await stage.answered("Orders by month")
    await stage.settled()

    assert (await factbot(stage.directory, "forget", ben, **settings_of(stage))).code == 0

    for label in ("Ask again", "Download CSV"):
        await refused(stage, ana, answer, label, "has been deleted")
    assert "has been deleted" in (await open_form(stage, ana, answer, "Schedule")).plain
    assert "quokka" not in (await home(stage, ana)).plain + (await home(stage, ben)).plain
    assert (await follow_up(stage, question, "units by product", mention=True)).query == "units by product"
    await pass_time(stage)
    assert len(stage.factql.calls) == 3
    assert on_disk(stage, "quokka") == on_disk(stage, "135791") == []

    await refused(stage, stage.slack.add_user("Cleo Sample"), answer, "Delete", "or an admin")
    await refused(stage, ana, other, "Delete", NOT_YOURS, value=turn_id(answer))
    assert not answer.deleted
    await stage.slack.click(ana, answer, "Delete")
    await stage.until(lambda: answer.deleted and file.deleted)

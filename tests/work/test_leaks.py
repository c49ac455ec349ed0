"""An answer's readers, or a person's standing, change between the answer and the next click or run."""

from datetime import timedelta

from tests.support.asking import follow_up
from tests.support.clicking import NOT_YOURS, ask_privately, download, refused, restart, script, turn_id
from tests.support.routines import (
    ANA,
    BEN,
    SHOP,
    change,
    click_home,
    command,
    connect,
    next_message,
    open_form,
    pass_time,
    schedule,
    script_rows,
    set_up,
    submit,
)

LONG_SQL = "SELECT " + ", ".join(f"column_{n}" for n in range(2000))


def ever_shown(world, channel):
    """All that the bot ever put before everyone there, in any version of a message or its notification."""
    posted = (m for m in world.slack.history[channel].values() if m.from_bot and not m.visible_to)
    return str([(version.text, version.blocks) for message in posted for version in message.versions])


def files_in(world, channel):
    return [file for file in world.slack.files.values() if file.channel == channel]


async def test_a_file_or_share_sees_at_once_that_its_channel_is_about_to_be_shared(world):
    script(world, sql=LONG_SQL)
    _, answer = await world.answered("Revenue by region")
    script(world, explanation="quokka")
    private = await ask_privately(world, "Top 5 customers by spend")
    await world.settled()

    world.slack.channels[world.data].pending_ext_shared = True
    await refused(world, world.ana, private, "Share to channel", "about to be shared")
    for label in ("Download CSV", "Show all"):
        assert (await download(world, world.ben, answer, label)).channel == world.slack.dm(world.ben)
    assert files_in(world, world.data) == []
    assert "quokka" not in ever_shown(world, world.data)


async def test_nothing_new_reaches_a_channel_that_was_shared_after_the_answer(stage):
    await stage.start(clock=True)
    dm, outsider = stage.slack.dm(stage.ana), stage.slack.add_user("Ola Sample", external=True)
    script_rows(stage, [["North", 90]])
    _, answer = await stage.answered("revenue by region")
    await schedule(stage, stage.ana, answer, channel=stage.data, when="above", threshold="100")
    stage.factql.script(("sql", {"sql": "SELECT 1"}))
    _, failed = await stage.answered("orders by month")
    await open_form(stage, stage.ben, answer, "Schedule")
    await change(stage, stage.ben, "to", "channel")
    await change(stage, stage.ben, "channel", stage.data)

    stage.slack.channels[stage.data].ext_shared = True
    await stage.slack.say(outsider, stage.data, "Hello from next door")
    await stage.settled()
    for label in ("Ask again", "Download CSV", "Good answer", "Delete"):
        await refused(stage, outsider, answer, label, "members of the organisation")
    assert "revenue" not in (await open_form(stage, outsider, answer, "Schedule")).plain
    await next_message(stage, stage.data, "can't schedule", submit(stage, stage.ben), stage.ben)

    for start in (stage.slack.click(stage.ana, answer, "Ask again"), pass_time(stage)):
        script_rows(stage, [["North", 424242]], sql="SELECT quokka")
        assert "quokka" in (await next_message(stage, dm, "90 → 424242", start)).plain
    script_rows(stage, [["North", 424242]], sql="SELECT quokka")
    await next_message(stage, dm, "written by AI", stage.slack.click(stage.ana, failed, "Retry"))
    stage.factql.account_state = "budget"
    await next_message(stage, dm, "I've paused it", pass_time(stage))

    assert not any(words in ever_shown(stage, stage.data) for words in ("424242", "quokka", "paused"))
    assert stage.slack.files == {}


async def test_a_site_closed_to_a_channel_gives_it_no_more_files_pictures_or_answers(stage):
    await stage.start(hitkeep=True, FACTQL_API_KEY=None, FACTQL_BASE_URL=None)
    ana, ben = stage.ana, stage.ben
    await connect(stage, ana, ANA)
    await connect(stage, ben, BEN)
    await set_up(stage, ana, stage.data, hitkeep=SHOP)
    _, answer = await stage.answered("top pages")
    await open_form(stage, ana, await command(stage, ana, stage.data, "settings", "Source:"), "Change")
    stage.slack.fail("files.getUploadURLExternal", retry_after=1, times=None)
    _, series = await stage.answered(f"visits by day from:{stage.hitkeep.today - timedelta(days=119)}")

    await next_message(
        stage, stage.data, "Saved.", stage.slack.submit(ana, {"target:hitkeep": "Not set"}), ana
    )
    stage.slack.heal()
    await stage.settled()
    assert len(stage.slack.files) == 1
    assert "slack_file" not in ever_shown(stage, stage.data)

    await refused(stage, ben, series, "Download CSV", "only to the person who asked")
    assert (await download(stage, ana, series)).channel == stage.slack.dm(ana)
    again = stage.slack.click(ben, answer, "Ask again")
    diverted = await next_message(stage, stage.slack.dm(ben), "No change since the last run", again)
    assert files_in(stage, stage.data) == []
    assert stage.from_bot(stage.data) == [answer, series]

    shared = await next_message(
        stage, stage.data, "Shared by", stage.slack.click(ben, diverted, "Share to channel")
    )
    assert (await download(stage, ana, shared)).channel == stage.data


async def test_a_chat_that_heard_a_private_run_never_answers_in_the_channel(world):
    question, _ = await world.answered("Revenue by region")
    await world.settled()
    script(world, explanation="quokka")
    await click_home(world, world.ana, "Ask again")
    # A scripted answer names no chat, so a real one follows it.
    await click_home(world, world.ana, "Ask again")

    for user in (world.ana, world.ben):
        call = await follow_up(world, question, "and last month?", user=user, mention=True)
        assert call.new_session
        assert "Revenue by region" in call.query
        assert "quokka" not in call.query


async def test_home_shows_nothing_that_a_channel_said_after_the_person_left(world):
    ben, dm = world.ben, world.slack.dm(world.ben)
    finance = world.slack.add_channel("finance", private=True)
    question, _ = await world.answered("Revenue by region", channel=finance)
    script_rows(world, [["North", 1111]])
    await follow_up(world, question, "North only", user=ben, mention=True)
    first, bens = world.from_bot(question)

    world.slack.channels[finance].members.remove(ben)
    for answer in (first, bens):
        script(world, ["region", "revenue"], [["North", 2468]], sql="SELECT quokka")
        await world.slack.click(world.ana, answer, "Ask again")
        await world.settled()
    script_rows(world, [["North", 3333]])
    await click_home(world, ben, "Ask again")

    (again,) = world.from_bot(dm)
    assert "1111 → 3333" in again.plain
    assert "Revenue by region" in world.factql.calls[-1].query
    await schedule(world, ben, again)
    kept = str(world.sql("SELECT context FROM schedules"))
    assert "Revenue by region" in kept
    assert "quokka" not in again.plain + world.factql.calls[-1].query + kept


async def test_leaving_the_listed_channel_ends_asking_from_home_and_by_schedule(stage):
    finance, dm = stage.slack.add_channel("finance", private=True), stage.slack.dm(stage.ben)
    await stage.start(clock=True, FACTBOT_ALLOWED_CHANNELS=finance)
    _, answer = await stage.answered("revenue by region", user=stage.ben, channel=finance)
    await schedule(stage, stage.ben, answer)
    await next_message(stage, dm, "written by AI", pass_time(stage))

    stage.slack.channels[finance].members.remove(stage.ben)
    await restart(stage)
    await click_home(stage, stage.ben, "Ask again")
    await click_home(stage, stage.ben, "Run now")
    await pass_time(stage)
    assert len(stage.factql.calls) == 2
    assert "I've paused it" in stage.from_bot(dm)[-1].plain


async def with_payroll(stage):
    """A private channel with a FactQL workspace of its own, which only Ana is in."""
    stage.factql.workspaces = ("general", "payroll")
    await stage.start(clock=True, FACTQL_WORKSPACE_ID="general")
    finance = stage.slack.add_channel("finance", private=True, members=[stage.ana])
    await set_up(stage, stage.ana, finance, factql="payroll")
    return finance


async def test_a_workspace_taken_from_its_channel_is_closed_to_old_threads_buttons_and_schedules(stage):
    finance = await with_payroll(stage)
    question, answer = await stage.answered("revenue by region", channel=finance)
    await schedule(stage, stage.ana, answer)

    await set_up(stage, stage.ana, finance, factql="general")
    await refused(stage, stage.ana, answer, "Ask again", "no longer set to")
    await next_message(stage, finance, "no longer set to", stage.reply(question, "and by month?"), stage.ana)
    await next_message(stage, stage.slack.dm(stage.ana), "I've paused it", pass_time(stage))

    question, _ = await stage.answered("orders by month", channel=finance)
    await set_up(stage, stage.ana, finance, factql="payroll")
    await follow_up(stage, question, "and last year?")
    assert [call.workspace_id for call in stage.factql.calls] == ["payroll", "general", "general"]


async def test_a_digests_readers_cannot_go_on_with_a_workspace_of_a_channel_they_are_not_in(stage):
    finance, ben = await with_payroll(stage), stage.ben
    _, answer = await stage.answered("revenue by region", channel=finance)
    await schedule(stage, stage.ana, answer, channel=stage.data)
    digest = await next_message(stage, stage.data, "Scheduled by", pass_time(stage))

    await refused(stage, ben, digest, "Ask again", "no longer in")
    await next_message(
        stage, stage.data, "no longer in", stage.mention("by person", user=ben, thread=digest), ben
    )
    await refused(stage, ben, digest, "Pause", NOT_YOURS, value=turn_id(answer))
    await refused(stage, stage.slack.add_user("Gus Sample", guest=True), digest, "Pause", "guests")
    assert len(stage.factql.calls) == 2


async def test_the_shortcut_asks_its_channels_workspace(stage):
    finance = await with_payroll(stage)
    said = await stage.slack.say(stage.ana, finance, "revenue by region")
    await stage.slack.shortcut(stage.ana, said, "ask_about")
    await stage.until(lambda: (form := stage.slack.modal(stage.ana)) and "revenue" in form.plain)
    await submit(stage, stage.ana)
    assert [call.workspace_id for call in stage.factql.calls] == ["payroll"]


async def test_the_schedule_form_shows_no_one_elses_question_and_warns_of_ones_own_earlier_ones(world):
    ana, ben, dm = world.ana, world.ben, world.slack.dm(world.ana)
    for words in ("Top 5 customers by spend", "Revenue by region"):
        private = await next_message(world, dm, "written by AI", world.slack.say(ana, dm, words))
    await schedule(world, ana, private)
    _, public = await world.answered("Orders by month", user=ben)
    await schedule(world, ben, public)

    assert NOT_YOURS in (await open_form(world, ben, public, "Schedule", value=turn_id(private))).plain
    await world.slack.open_home(ben)
    view = await world.until(lambda: (view := world.slack.home(ben)) and "Edit" in view.buttons and view)
    assert "has been deleted" in (await open_form(world, ben, view, "Edit", value=":1")).plain
    for label, value in (("Ask again", turn_id(private)), ("Run now", ":1")):
        await click_home(world, ben, label, value=value)
    assert len(world.factql.calls) == 3

    for user, answer, warned in ((ana, private, True), (ben, public, False)):
        form = await open_form(world, user, answer, "Schedule")
        await change(world, user, "to", "channel")
        await change(world, user, "channel", world.data)
        assert ("earlier questions of this conversation" in form.plain) == warned

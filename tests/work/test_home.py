"""App Home."""

from bot.sandbox.slack.reading import walk
from tests.support.routines import (
    BEN,
    DAY,
    PASSWORD,
    SHOP,
    click_home,
    command,
    home,
    open_form,
    pass_time,
    runs,
    schedule,
    sign_in,
    submit,
)


async def test_a_person_sees_and_manages_only_their_own(stage):
    await stage.start(clock=True, hitkeep=True)
    ben, dm = stage.ben, stage.slack.dm(stage.ben)
    await stage.answered("orders by month")
    empty = await home(stage, ben)
    assert "orders by month" not in empty.plain
    assert "For admins" not in empty.plain
    example = empty.buttons[0]
    await stage.slack.click(ben, empty, example)
    assert example in (await stage.ending(dm)).plain

    question, answer = await stage.answered("revenue by region", user=ben)
    await schedule(stage, ben, answer)
    calls = len(stage.slack.calls)
    view = await home(stage, ben)
    assert [call.method for call in stage.slack.calls[calls:]] in ([], ["views.publish"])
    assert view.plain.index("revenue by region") < view.plain.index(example)
    link = f"/archives/{stage.data}/p{answer.ts.replace('.', '')}?thread_ts={question.ts}"
    assert any(link in node["text"] for node in walk(view.blocks) if node.get("type") == "mrkdwn")

    await click_home(stage, ben, "Ask again")
    assert "Same query" in stage.from_bot(dm)[-1].plain
    assert stage.from_bot(question) == [answer]
    assert (await home(stage, ben)).buttons.count("Ask again") == 2

    assert "You paused it" in (await click_home(stage, ben, "Pause")).plain
    await pass_time(stage)
    assert "Resume" in (await click_home(stage, ben, "Run now")).buttons
    assert "Your scheduled question" in stage.from_bot(dm)[-1].plain
    assert "Next run" in (await click_home(stage, ben, "Resume")).plain
    assert "Daily at" not in (await home(stage, stage.ana)).plain
    await schedule(stage, stage.ana, answer, every="monthly")
    await click_home(stage, stage.ana, "Delete", value=":1")
    assert "Daily at" in (await home(stage, ben)).plain
    await click_home(stage, stage.ana, "Delete")
    assert "None yet" in (await click_home(stage, ben, "Delete")).plain
    await pass_time(stage)
    assert runs(stage) == 1

    stage.hitkeep.add_account(BEN, PASSWORD, sites=[SHOP])
    await sign_in(stage, await click_home(stage, ben, "Connect"), BEN)
    assert f"Signed in as {BEN}" in stage.slack.home(ben).plain
    assert "not signed in" in (await click_home(stage, ben, "Disconnect")).plain

    guest = await home(stage, stage.slack.add_user("Gus Sample", guest=True))
    assert (guest.buttons, "guests" in guest.plain) == ([], True)


async def test_admins_see_the_months_totals_and_only_public_questions(stage):
    await stage.start(clock=True)
    ben, private = stage.ben, stage.slack.add_channel("private", private=True)
    await stage.answered("weather in Porto", user=ben)
    await stage.answered("weather in Oslo", user=ben, channel=private)
    await command(stage, ben, stage.data, "weather in Lima", "written by AI")
    for words, channel in (("revenue by region", stage.data), ("orders by month", private)):
        _, answer = await stage.answered(words, user=ben, channel=channel)
        await open_form(stage, ben, answer, "Bad answer")
        await submit(stage, ben, reason=f"<!here> wrong {words.split()[0]}")
    stage.factql.script(("sql", {"sql": "SELECT 1"}))
    await stage.answered("units by product")
    await stage.settled()

    view = (await home(stage, stage.ana)).plain
    for figure in ("Questions: 6", "People: 2", "Answered: 2", "Declined: 3", "Failed: 1", "Mean wait"):
        assert figure in view
    assert "weather in Porto" in view
    assert "revenue by region — <!here> wrong revenue" in view
    assert not any(words in view for words in ("Oslo", "Lima", "orders"))

    stage.advance(31 * DAY)
    view = (await home(stage, stage.ana)).plain
    assert "Questions: 0" in view
    assert "Porto" not in view

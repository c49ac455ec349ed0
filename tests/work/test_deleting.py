"""Delete, and the ratings that are stored with an answer."""

from tests.support.clicking import (
    ask_privately,
    click_twice,
    download,
    on_disk,
    refused,
    restart,
    script,
    script_failure,
    turn_id,
    with_button,
)

TRACES = ("quokka-question", "quokka_sql", "quokka-cell", "quokka-explanation", "quokka-reason")


def script_traces(world):
    rows = [["quokka-cell", 1], ["other " * 2000, 2]]
    script(world, ["name", "n"], rows, sql="SELECT quokka_sql", explanation="quokka-explanation")


def traces(world):
    return [words for words in TRACES if on_disk(world, words)]


async def thumb_down(world, user, answer, reason):
    await world.slack.click(user, answer, "Bad answer")
    await world.until(lambda: (form := world.slack.modal(user)) and "What was wrong?" in form.plain)
    await world.slack.submit(user, {"reason": reason} if reason else {})
    await world.settled()


async def test_the_asker_deletes_the_message_its_files_and_every_stored_copy(world):
    script_failure(world)
    _, answer = await world.answered("quokka-question", user=world.ben)
    script_traces(world)
    await world.slack.click(world.ben, answer, "Retry")
    await world.until(lambda: "Download CSV" in answer.buttons)
    files = [await download(world, world.ana, answer, label) for label in ("Download CSV", "Show all")]
    await thumb_down(world, world.ana, answer, "quokka-reason")
    assert traces(world) == list(TRACES)

    await restart(world)
    await refused(world, world.slack.add_user("Cleo Sample"), answer, "Delete", "or an admin")
    assert not answer.deleted
    await click_twice(world, world.ben, answer, "Delete")
    await world.until(lambda: answer.deleted)
    await world.settled()

    assert [file.deleted for file in files] == [True, True]
    assert world.from_bot(world.data) == []
    assert world.sql('SELECT "user", outcome, deleted_by FROM turns ORDER BY id') == [
        (world.ben, "interrupted", world.ben),
        (world.ben, "answered", world.ben),
    ]
    assert traces(world) == []


async def test_an_admin_deletes_and_the_next_question_opens_a_chat_that_never_heard_it(stage):
    cleo = stage.slack.add_user("Cleo Sample")
    await stage.start(FACTBOT_ADMINS=cleo)
    question, _ = await stage.answered("Revenue by region", user=stage.ben)
    for admin in (stage.ana, cleo):
        await stage.reply(question, "Top 5 customers by spend", user=stage.ben)
        answer = await stage.ending(question, 2)
        await stage.slack.click(admin, answer, "Delete")
        await stage.until(lambda answer=answer: answer.deleted)
    await stage.settled()

    await stage.reply(question, "and last month?", user=stage.ben)
    await stage.ending(question, 2)
    call = stage.factql.calls[-1]
    assert call.new_session
    assert "Revenue by region" in call.query
    assert "Top 5" not in call.query
    assert stage.sql("SELECT deleted_by FROM turns ORDER BY id") == [(None,), (stage.ana,), (cleo,), (None,)]

    await stage.slack.click(stage.ben, answer, "Ask again")
    await stage.shown(stage.data, "has been deleted", stage.ben)
    assert len(stage.factql.calls) == 4


async def test_a_private_answer_goes_with_its_file_and_a_shared_one_with_its_private_original(world):
    for shared in (False, True):
        script_traces(world)
        answer = await ask_privately(world, "quokka-question")
        file = await download(world, world.ana, answer)
        if shared:
            await world.slack.click(world.ana, answer, "Share to channel")
            answer = await with_button(world, world.data, "Delete")
        await world.slack.click(world.ana, answer, "Delete")
        await world.settled()

        assert answer.deleted
        assert file.deleted
        assert traces(world) == []


async def test_each_person_has_one_rating_and_a_repeated_thumb_keeps_its_reason(stage):
    await stage.start(clock=True)
    _, answer = await stage.answered("Revenue by region")
    await restart(stage)

    def ratings():
        return {
            user: (bool(good), why)
            for user, good, why in stage.sql("SELECT user, good, reason FROM feedback")
        }

    await click_twice(stage, stage.ana, answer, "Good answer")
    await thumb_down(stage, stage.ben, answer, " Refunds are\x00missing. ")
    stage.advance(11)
    await thumb_down(stage, stage.ben, answer, None)
    assert ratings()[stage.ana] == (True, None)
    assert ratings()[stage.ben] == (False, "Refunds are␀missing.")
    assert sum("noted" in m.plain for m in stage.from_bot(stage.data, stage.ana)) == 1

    await refused(stage, stage.ana, answer, "Good answer", "isn't a rating", value=f"{turn_id(answer)}:left")
    await stage.slack.click(stage.ben, answer, "Good answer")
    guest = stage.slack.add_user("Gus Sample", guest=True)
    await stage.slack.click(guest, answer, "Bad answer")
    await stage.until(lambda: (form := stage.slack.modal(guest)) and "guests" in form.plain)
    await stage.settled()
    assert ratings() == {stage.ana: (True, None), stage.ben: (True, None)}

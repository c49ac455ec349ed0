"""Stop, Retry, Ask again and suggestions."""

from tests.support.clicking import (
    NOT_YOURS,
    ask_privately,
    click_twice,
    refused,
    restart,
    script_failure,
    turn_id,
    with_button,
)


async def test_stop_closes_the_stream_frees_the_thread_and_the_next_question_opens_a_new_chat(world):
    question, _ = await world.answered("Revenue by region")
    gate = world.factql.pause_after("result")
    await world.reply(question, "and last month?")
    await gate.reached()
    running = await with_button(world, question, "Stop")
    await world.reply(question, "by country instead")
    waiting = await world.shown(question, "Waiting")

    await refused(world, world.ben, running, "Stop", "Only the person who asked")
    await click_twice(world, world.ana, waiting, "Stop")
    await world.until(lambda: "Stopped" in waiting.plain)
    assert world.factql.open_streams == 1

    await click_twice(world, world.ana, running, "Stop")
    await world.until(lambda: "Stopped" in running.plain and world.factql.open_streams == 0)
    assert running.buttons == waiting.buttons == ["Retry", "Delete"]

    await world.reply(question, "and this year?")
    finished = await world.ending(question, 4)
    _, stopped, after = world.factql.calls
    assert stopped.closed_early
    assert after.new_session
    assert "Revenue by region" in after.query
    assert "last month" not in after.query
    assert "by country" not in after.query

    await refused(world, world.ana, running, "Stop", NOT_YOURS, stale=True, value=turn_id(finished))


async def test_stop_turns_a_private_note_into_the_ending_and_retry_takes_it_on_from_there(world):
    gate = world.factql.pause_after("sql")
    note = await ask_privately(world, "Revenue by region", button="Stop")
    await gate.reached()
    await click_twice(world, world.ana, note, "Stop")
    await world.until(lambda: "Stopped" in note.plain and world.factql.open_streams == 0)

    await restart(world)
    gate = world.factql.pause_after("sql")
    await click_twice(world, world.ana, note, "Retry")
    await world.until(lambda: note.buttons == ["Stop"])
    await gate.reached()
    gate.release()
    await world.until(lambda: "Share to channel" in note.buttons)
    await world.settled()

    assert world.from_bot(world.data, world.ana) == [note]
    assert world.from_bot(world.data, world.ben) == []
    assert [(call.query, call.new_session) for call in world.factql.calls] == [
        ("Revenue by region", True)
    ] * 2


async def test_stop_works_on_a_question_that_waited_through_a_crash(world):
    gate = world.factql.pause_after("sql")
    question = await world.mention("Revenue by region")
    await gate.reached()
    await world.reply(question, "Top 3 products by units")
    waiting = await world.shown(question, "Waiting")
    await world.bot.kill()

    gate = world.factql.pause_after("sql")
    await world.bot.start()
    await gate.reached()
    await world.slack.click(world.ana, waiting, "Stop")
    await world.until(lambda: "Stopped" in waiting.plain and world.factql.open_streams == 0)
    assert len(world.from_bot(question)) == 2


async def test_a_late_stop_leaves_the_answer_as_it_is(world):
    answer = await ask_privately(world, "Revenue by region")
    note = await with_button(world, world.data, "Stop", world.ana)
    await world.slack.click(world.ana, note, "Stop")
    await world.until(lambda: "already finished" in note.plain)
    assert len(answer.versions) == 1
    assert world.sql("SELECT outcome FROM turns") == [("answered",)]


async def test_retry_reuses_its_message_in_a_new_chat_that_is_caught_up(world):
    question, _ = await world.answered("Revenue by region")
    script_failure(world)
    await world.reply(question, "and the month before?")
    failed = await with_button(world, question, "Retry")

    await restart(world)
    gate = world.factql.pause_after("sql")
    await world.reply(question, "Top 3 products by units")
    await gate.reached()
    await click_twice(world, world.ana, failed, "Retry")
    await world.until(lambda: "Waiting" in failed.plain and failed.buttons == ["Stop"])
    gate.release()
    await world.until(lambda: "Ask again" in failed.buttons)
    await world.settled()

    *_, retried = world.factql.calls
    assert (len(world.factql.calls), len(world.from_bot(question))) == (4, 3)
    assert retried.new_session
    assert "Revenue by region" in retried.query
    assert retried.query.count("and the month before?") == 1
    assert "Top 3 products" not in retried.query


async def test_a_colleagues_retry_is_their_own_question_and_is_not_compared_with_the_failure(world):
    script_failure(world)
    question, failed = await world.answered("Revenue by region")
    await world.slack.click(world.ben, failed, "Retry")
    theirs = await with_button(world, question, "Ask again")

    assert "Retry" in failed.buttons
    assert "Ben Sample" in theirs.plain
    assert "last run" not in theirs.plain
    assert world.factql.calls[-1].end_user.endswith(world.ben)


async def test_ask_again_posts_a_new_message_and_leaves_earlier_runs_out_of_the_account(world):
    question, _ = await world.answered("Revenue by region last month")
    await world.reply(question, "and the month before?")
    answer = await world.ending(question, 2)

    await restart(world)
    await click_twice(world, world.ana, answer, "Ask again")
    second = await world.ending(question, 3)
    await world.slack.click(world.ben, second, "Ask again")
    third = await world.ending(question, 4)
    await world.settled()

    _, _, anas, bens = world.factql.calls
    for call in (anas, bens):
        assert call.new_session
        assert "Revenue by region last month" in call.query
        assert call.query.count("and the month before?") == 1
    assert bens.end_user.endswith(world.ben)
    assert "Asked again by Ben Sample" in third.plain
    assert "Same query. No change" in third.plain


async def test_a_suggestion_is_asked_once_by_whoever_clicks_it(world):
    question, declined = await world.answered("What is the weather?")
    await restart(world)
    await refused(
        world, world.ben, declined, "Revenue by region", "not one of this", value=f"{turn_id(declined)}:9"
    )
    await click_twice(world, world.ben, declined, "Revenue by region")
    answer = await with_button(world, question, "Ask again")
    await world.settled()

    _, call = world.factql.calls
    assert call.query == "Revenue by region"
    assert call.end_user.endswith(world.ben)
    assert "Asked by Ben Sample\nRevenue by region" in answer.plain


async def test_what_starts_from_a_private_or_diverted_answer_stays_with_its_asker(world):
    declined = await ask_privately(world, "What is the weather?", button="Revenue by region")
    await world.slack.click(world.ana, declined, "Revenue by region")
    answer = await with_button(world, world.data, "Ask again", world.ana)
    await world.slack.click(world.ana, answer, "Ask again")
    again = await with_button(world, world.data, "Ask again", world.ana, 2)
    assert world.from_bot(world.data, world.ana)[-1] is again
    assert "Share to channel" in again.buttons

    partners, dm = world.slack.add_channel("partners", pending_ext_shared=True), world.slack.dm(world.ana)
    script_failure(world)
    await world.mention("Revenue by region", channel=partners)
    diverted = await with_button(world, dm, "Retry")
    await world.slack.click(world.ana, diverted, "Retry")
    await world.until(lambda: "Ask again" in diverted.buttons)
    await world.slack.click(world.ana, diverted, "Ask again")
    assert "Share to channel" not in (await with_button(world, dm, "Ask again", number=2)).buttons

    assert world.from_bot(world.data, world.ben) == world.from_bot(partners, world.ben) == []


async def test_every_button_turns_away_a_guest_and_a_forged_value(world):
    guest = world.slack.add_user("Gus Sample", guest=True)
    secret = await ask_privately(world, "Top 5 customers by spend")
    _, answer = await world.answered("Revenue by region")
    _, declined = await world.answered("What is the weather?")
    script_failure(world)
    _, failed = await world.answered("Revenue by country")
    buttons = [(answer, label) for label in ("Ask again", "Download CSV", "Good answer", "Delete")]
    buttons += [(failed, "Retry"), (declined, "Revenue by region")]

    for message, label in buttons:
        await refused(world, guest, message, label, "guests")
        for forged in (turn_id(secret), "999999999999"):
            await refused(world, world.ben, message, label, NOT_YOURS, value=forged)
        for nonsense in ("-1", "1 OR 1=1", "9" * 40):
            await world.slack.click(world.ben, message, label, value=nonsense)
    await world.settled()

    assert len(world.factql.calls) == 4
    assert world.slack.files == {}
    assert world.sql("SELECT * FROM feedback") == []
    assert world.from_bot(world.data) == [answer, declined, failed]


async def test_a_private_answers_id_on_a_public_button_never_touches_the_public_message(world):
    script_failure(world)
    private = await ask_privately(world, "Top 5 customers by spend", user=world.ben, button="Retry")
    script_failure(world)
    _, public = await world.answered("Revenue by region")
    shown = public.plain

    for label in ("Retry", "Delete"):
        await world.slack.click(world.ben, public, label, value=turn_id(private))
        await world.settled()
    assert world.from_bot(world.data) == [public]
    assert public.plain == shown

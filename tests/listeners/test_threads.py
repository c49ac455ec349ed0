"""Follow-ups: their order, their chats, catching up, and who is talking to the bot."""

from tests.support.asking import follow_up, on_disk, private, queries


async def test_a_quick_follow_up_shows_that_it_waits_and_joins_the_same_chat(world):
    gate = world.factql.pause_after("sql")
    question = await world.mention("revenue by region")
    await world.reply(question, "EMEA only")
    waiting = await world.shown(question, "Waiting for the question before this one")
    await gate.reached()
    assert queries(world) == ["revenue by region"]

    await world.answered("orders [another thread does not wait]")
    gate.release()
    await world.settled()

    first, _, second = world.factql.calls
    assert (second.query, second.session_id) == ("EMEA only", first.chat_id)
    top, bottom = world.from_bot(question)
    assert bottom is waiting
    assert "EMEA" not in top.plain.partition("SELECT")[2]
    assert "EMEA" in bottom.plain.partition("SELECT")[2]


async def test_thanks_are_ignored_and_talk_between_people_silences_the_bot_until_a_mention(world):
    ana, ben = world.ana, world.ben
    question, _ = await world.answered("revenue by region")
    for words, user in (("thanks!", ana), (":+1:", ana), ("Nice 🎉", ben)):
        await world.reply(question, words, user=user)
    await follow_up(world, question, "and by month?")

    await world.reply(question, f"<@{ben}> is this right?")
    await world.reply(question, "the medlar deal is missing", user=ben)
    aside = await world.reply(question, "which medlar deal?")
    await world.reply(question, "don't you remember the medlar deal? :eyes:", user=ben)
    await world.slack.say(ana, world.data, "medlar, anyone?")
    await world.settled()
    assert len(world.factql.calls) == 2
    for person in (ana, ben):
        (hint,) = private(world, question, person)
        assert "mention me" in hint.plain

    await follow_up(world, question, "and last year?", mention=True)
    await world.slack.redeliver(aside)
    await follow_up(world, question, "by country")
    assert queries(world) == ["revenue by region", "and by month?", "and last year?", "by country"]
    assert len(world.from_bot(world.data)) == 4
    assert b"by country" in on_disk(world)
    assert b"medlar" not in on_disk(world)


async def test_someone_who_has_not_asked_gets_one_hint_in_each_of_the_bots_threads(world):
    chat = await world.slack.say(world.ana, world.data, "lunch at noon")
    threads = [(await world.answered(words))[0] for words in ("revenue", "orders")]
    for thread in (chat, *threads):
        await world.reply(thread, "and by month?", user=world.ben)
        await world.reply(thread, "by month, please?", user=world.ben)
    await world.settled()

    assert [len(private(world, thread, world.ben)) for thread in (chat, *threads)] == [0, 1, 1]
    assert queries(world) == ["revenue", "orders"]


async def test_a_chat_outlives_days_and_a_restart_and_a_lost_one_is_caught_up(stage):
    await stage.start(clock=True)
    question, _ = await stage.answered("revenue by region")
    await stage.settled()
    await stage.bot.stop()
    stage.advance(3 * 86400)
    await stage.bot.start()
    later = await follow_up(stage, question, "and last year?")
    assert (later.query, later.session_id) == ("and last year?", stage.factql.calls[0].chat_id)

    stage.factql.forget_sessions()
    await stage.reply(question, "EMEA only")
    answer = await stage.ending(question, 3)
    lost, renewed = stage.factql.calls[2:]
    assert (lost.status, renewed.new_session) == (404, True)
    assert "Q: revenue by region" in renewed.query
    assert "Q: and last year?" in renewed.query
    assert renewed.query.endswith("EMEA only")
    assert "no longer had this chat" in answer.plain

    await stage.settled()
    last = await follow_up(stage, question, "by month")
    assert (last.query, last.session_id) == ("by month", renewed.chat_id)


async def test_colleagues_have_their_own_chats_each_caught_up_once_with_the_others_turns(world):
    question, _ = await world.answered("revenue by month")
    (anas,) = world.factql.calls
    bens = await follow_up(world, question, "same for Germany", user=world.ben, mention=True)
    assert bens.new_session
    assert bens.end_user == f"slack:{world.slack.team_id}:{world.ben}"
    assert "Q: revenue by month\nSQL: SELECT" in bens.query
    assert bens.query.endswith("same for Germany")
    assert "Germany" in world.from_bot(question)[1].plain.partition("SELECT")[2]

    again = await follow_up(world, question, "and last year?")
    assert (again.session_id, again.end_user) == (anas.chat_id, anas.end_user)
    assert "Q: same for Germany" in again.query
    assert "Q: revenue by month" not in again.query

    assert (await follow_up(world, question, "by product")).query == "by product"
    back = await follow_up(world, question, "top 3", user=world.ben)
    assert back.session_id == bens.chat_id
    assert [line for line in back.query.splitlines() if line.startswith("Q: ")] == [
        "Q: and last year?",
        "Q: by product",
    ]


async def test_a_colleagues_turn_is_told_once_its_retry_has_answered_it(world):
    question, _ = await world.answered("revenue by month")
    world.factql.fail(401)
    await follow_up(world, question, "same for Germany", user=world.ben, mention=True)
    assert (await follow_up(world, question, "and last year?")).query == "and last year?"

    await world.slack.click(world.ben, world.from_bot(question)[1], "Retry")
    await world.settled()
    assert "Q: same for Germany" in (await follow_up(world, question, "by product")).query


async def test_a_question_after_a_stopped_or_deleted_turn_opens_a_new_chat_without_it(world):
    question, _ = await world.answered("revenue by region")
    gate = world.factql.pause_after("sql")
    await world.reply(question, "and last month?")
    await gate.reached()
    running = await world.until(lambda: [m for m in world.from_bot(question) if "Stop" in m.buttons])
    await world.slack.click(world.ana, running[0], "Stop")
    await world.settled()

    after_stop = await follow_up(world, question, "EMEA only")
    await world.slack.delete(world.from_bot(question)[-1])
    await world.settled()
    after_delete = await follow_up(world, question, "by product")

    for call in (after_stop, after_delete):
        assert call.new_session
        assert [line for line in call.query.splitlines() if line.startswith("Q: ")] == [
            "Q: revenue by region"
        ]


async def test_catching_up_drops_the_oldest_turns_and_never_cuts_the_question(world):
    question, _ = await world.answered(f"revenue [{'old ' * 250}]")
    await follow_up(world, question, "by region")
    words = f"and last year? [{'new ' * 750}]"
    call = await follow_up(world, question, words, user=world.ben, mention=True)

    assert len(call.query) <= 4096
    assert "Q: by region" in call.query
    assert "old old" not in call.query
    assert call.query.endswith(words)

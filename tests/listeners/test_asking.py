"""A mention: what the source is asked, and what the person and the log get back."""

from bot.sandbox.factql import CUT
from tests.support.asking import command, follow_up, on_disk, private, queries, slack_calls


async def test_a_mention_is_answered_in_one_message_and_its_thread_takes_follow_ups(world):
    world.factql.seconds = 4
    question, answer = await world.answered("Top 5 customers by spend")

    seen = [version.plain for version in answer.versions]
    assert "SELECT" not in seen[0]
    assert any("SELECT" in state and "Stop" in state for state in seen)
    (sql,) = world.sql("SELECT sql FROM turns")[0]
    for name, spend in world.factql.shop.query(sql):
        assert name in answer.plain
        assert f"{spend:.2f}" in answer.plain
    assert "written by AI" in answer.plain

    world.factql.seconds = 0
    await world.reply(question, "and last month?")
    await world.ending(question, 2)
    first, second = world.factql.calls
    assert (second.query, second.session_id) == ("and last month?", first.chat_id)
    assert second.end_user == f"slack:{world.slack.team_id}:{world.ana}"
    assert len(world.from_bot(world.data)) == 2
    assert world.slack.violations == []


async def test_one_message_shows_each_part_as_it_arrives_and_never_the_reasoning(world):
    gate = world.factql.pause_after("thinking")
    question = await world.mention("revenue by customer")
    message = await world.shown(question, "Writing the query")
    assert "SELECT" not in message.plain
    gate.release()
    await world.ending(question)
    assert "10 of " in message.plain
    assert {"table", "data_table"} & {block["type"] for block in message.blocks}
    assert "FactQL · " in message.plain

    for event, words, not_yet in (("sql", "SELECT", "10 of "), ("result", "10 of ", "written by AI")):
        gate = world.factql.pause_after(event)
        question = await world.mention("revenue by customer")
        message = await world.shown(question, words)
        assert not_yet not in message.plain
        gate.release()
        assert await world.ending(question) is message

    await world.settled()
    reasoning = "The orders table can give"
    assert not any(reasoning in repr(v) for m in world.from_bot(world.data) for v in m.versions)
    assert reasoning.encode() not in on_disk(world)
    assert world.slack.violations == []


async def test_the_source_gets_the_question_as_its_author_saw_it(world):
    slack = world.slack
    hidden = slack.add_channel("layoffs", private=True, members=[world.ben])
    typed = {
        "R&amp;D orders &gt; 500 from <http://example.com|example.com>": "R&D orders > 500 from example.com",
        f"deals closed by <@{world.ben}>": "deals closed by Ben Sample",
        f"orders in <#{world.data}|> and <#{hidden}|>": f"orders in #data and #{hidden}",
        ": FactQL: Revenue  “today”\nby region ": "Revenue  “today”\nby region",
        "help me find revenue": "help me find revenue",
    }
    for words in typed:
        await world.answered(words)
    await world.ending(await slack.say(world.ana, world.data, f"orders last week, {slack.mention}?"))

    assert queries(world) == [*typed.values(), "orders last week?"]
    assert all(call.new_session for call in world.factql.calls)
    assert slack.violations == []


async def test_what_comes_with_a_question_is_read_or_said_to_be_unread(world):
    rows = [[{"type": "raw_text", "text": cell} for cell in row] for row in (("id", "city"), ("7", "Oslo"))]
    await world.answered("revenue for these", attachments=[{"blocks": [{"type": "table", "rows": rows}]}])
    await world.answered("revenue for these", attachments=[{"is_share": True, "text": "Lyon &amp; Nice"}])
    file = {"subtype": "file_share", "files": [{"id": "F1", "name": "accounts.xlsx"}]}
    _, answer = await world.answered("revenue for these", **file)
    _, help_message = await world.answered("", **file)

    assert queries(world) == [
        "revenue for these\n\nid | city\n7 | Oslo",
        "revenue for these\n\nForwarded message:\nLyon & Nice",
        "revenue for these",
    ]
    for message in (answer, help_message):
        assert "I can't read attachments, so I left out accounts.xlsx." in message.plain


async def test_a_bare_mention_gets_help_whose_examples_can_be_answered(world):
    for words in ("", " HELP? ", "factql:"):
        question, message = await world.answered(words)
        await world.slack.redeliver(question)
        await world.settled()
        assert world.from_bot(question) == [message]
        assert "Top 5 customers by spend" in message.plain
        assert "/ask public:" in message.plain
    assert world.factql.calls == []

    await world.slack.edit(question, f"{world.slack.mention} Top 5 customers by spend")
    assert "written by AI" in (await world.ending(question, 2)).plain


async def test_thanks_gets_a_private_word_back_and_costs_nothing(world):
    question, answer = await world.answered("Top 5 customers by spend")
    for words in ("thanks!", ":+1:", "factql: great, thank you 🙏"):
        await world.slack.redeliver(await world.mention(words, thread=question))
    await world.settled()

    assert [m.plain.startswith("Any time.") for m in private(world, question, world.ana)] == [True] * 3
    assert world.from_bot(question) == [answer]
    assert "Any time." in (await command(world, "thanks")).plain

    await follow_up(world, question, "thanks, and last month?", mention=True)
    assert queries(world) == ["Top 5 customers by spend", "thanks, and last month?"]


async def test_a_decline_shows_factqls_words_and_its_suggestions_ask(world):
    question, decline = await world.answered("what is the weather like?")
    assert "knows only a sample shop" in decline.plain
    assert "Retry" not in decline.buttons
    suggestion = decline.buttons[0]

    await world.slack.click(world.ana, decline, suggestion)
    answer = await world.ending(question, 2)
    assert suggestion in answer.plain
    assert "Ask again" in answer.buttons
    declined, suggested = world.factql.calls
    assert (suggested.query, suggested.session_id) == (suggestion, declined.chat_id)
    assert '"no answer"' not in world.bot.log


async def test_the_reply_to_a_clarifying_question_continues_its_chat(world):
    question, unclear = await world.answered("how are we doing?")
    assert "Which figure do you mean" in unclear.plain
    call = await follow_up(world, question, "revenue")
    assert (call.query, call.session_id) == ("revenue", world.factql.calls[0].chat_id)


async def test_a_failure_tells_the_person_what_to_do_and_the_log_why(world):
    world.factql.fail(401, body={"detail": "internal-key-detail"})
    _, refused = await world.answered("revenue")
    assert "refused this bot's key" in refused.plain
    assert "Ask whoever runs this bot to check FACTQL_API_KEY" in refused.plain
    assert "internal-key-detail" not in refused.plain

    world.factql.account_state = "budget"
    _, spent = await world.answered("revenue")
    assert "usage limit is reached" in spent.plain

    world.factql.account_state = None
    world.factql.script(("session", {"session_id": "s1"}), ("sql", {"sql": "SELECT 1"}), CUT)
    _, cut = await world.answered("revenue")
    assert "interrupted" in cut.plain
    assert "Retry" in cut.buttons

    await world.settled()
    assert len(world.factql.calls) == 3
    causes = [line for line in world.bot.log.splitlines() if '"no answer"' in line]
    assert len(causes) == 3
    assert "HTTP 401" in causes[0]
    assert "budget_exceeded" in causes[1]


async def test_a_source_that_is_not_set_up_is_named(world):
    await world.mention("HitKeep: visitors today")
    await world.shown(world.data, "“hitkeep:” isn't set up here", world.ana)
    assert world.factql.calls == []


async def test_the_log_holds_no_question_row_or_secret(stage):
    bot = await stage.start(FACTBOT_LOG_LEVEL="debug")
    question, _ = await stage.answered("Top 5 customers by spend [quince]")
    await stage.answered("the weather [quince]")
    await stage.slack.command(stage.ana, stage.data, "revenue [quince]")
    await stage.settled()
    stage.factql.fail(422, body={"detail": [{"msg": "bad query quince"}]})
    stage.slack.fail("chat.postMessage", error="internal_error")
    await follow_up(stage, question, "and last month? [quince]")
    assert any(call.error for call in slack_calls(stage, "chat.postMessage"))
    await bot.stop()

    (sql,) = stage.sql("SELECT sql FROM turns ORDER BY id")[0]
    cells = [str(cell) for row in stage.factql.shop.query(sql) for cell in row]
    slack = stage.slack
    secrets = (
        slack.bot_token,
        slack.app_token,
        slack.socket_path,
        stage.factql.api_key,
        *slack.response_urls,
    )
    assert "question ended" in bot.log
    assert [each for each in ("quince", "SELECT", *cells, *secrets) if each in bot.log] == []

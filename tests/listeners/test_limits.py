"""Each limit, by its setting."""

import pytest

from tests.support.asking import command, direct, follow_up, private, queries


@pytest.mark.parametrize(("setting", "limit"), [(None, 4096), (60, 60)])
async def test_a_long_question_is_refused_by_the_length_that_its_author_sees(stage, setting, limit):
    await stage.start(FACTBOT_MAX_QUESTION_CHARACTERS=setting)
    longest = f"revenue [{'&' * (limit - 10)}]"
    typed = longest.replace("&", "&amp;")
    await stage.answered(f"factql: {typed}")

    refusal = f"has {limit + 1:,} characters, and the limit is {limit:,}"
    too_long = await stage.mention(f"{typed}?")
    await stage.shown(stage.data, refusal, stage.ana)
    given_back = await command(stage, f"{typed}?", user=stage.ben)
    assert refusal in given_back.plain
    assert "revenue [&&&" in given_back.plain
    assert private(stage, stage.data, stage.ben) == [given_back]
    assert queries(stage) == [longest]

    await stage.slack.edit(too_long, f"{stage.slack.mention} orders")
    offer = await stage.shown(stage.data, "You edited", stage.ana)
    await stage.slack.click(stage.ana, offer, "Ask the new text")
    assert "written by AI" in (await stage.ending(too_long)).plain


async def test_a_person_has_so_many_questions_a_minute_however_they_ask(stage):
    await stage.start(clock=True, FACTBOT_MAX_QUESTIONS_PER_MINUTE=3)
    await stage.mention("revenue")
    await stage.slack.command(stage.ana, stage.data, "revenue")
    await direct(stage, "revenue")
    assert "limit of 3 questions a minute" in (await command(stage, "orders")).plain
    await stage.answered("units", user=stage.ben)

    stage.advance(61)
    await stage.answered("orders")
    assert queries(stage) == ["revenue", "revenue", "revenue", "units", "orders"]


async def test_a_full_thread_refuses_at_once_and_takes_questions_again_later(stage):
    await stage.start(FACTBOT_MAX_WAITING_PER_THREAD=2)
    gate = stage.factql.pause_after("sql")
    question = await stage.mention("revenue")
    await gate.reached()
    for words in ("by region", "by product", "by country"):
        await stage.reply(question, words)
    await stage.shown(question, "already has 2 questions waiting", stage.ana)

    gate.release()
    await stage.settled()
    await follow_up(stage, question, "by month")
    assert queries(stage) == ["revenue", "by region", "by product", "by month"]
    assert len(stage.from_bot(question)) == 4


@pytest.mark.parametrize(
    ("setting", "steps", "words"),
    [
        (
            {"FACTBOT_MAX_STREAM_BYTES": 20_000},
            [("thinking", {"text": "x" * 30_000})],
            "more than 20,000 bytes",
        ),
        ({"FACTBOT_MAX_STREAM_SECONDS": 2}, [0.2, b": still here\n\n"] * 600, "took more than 2 s"),
        ({"FACTBOT_MAX_SILENCE_SECONDS": 2}, [120], "was silent for 2 s"),
    ],
)
async def test_a_stream_past_its_limit_is_closed_and_offers_retry(stage, setting, steps, words):
    await stage.start(**setting)
    stage.factql.script(("sql", {"sql": "SELECT 1"}), *steps, 120)
    _, ending = await stage.answered("revenue")
    assert words in ending.plain
    assert "Retry" in ending.buttons
    await stage.eventually(lambda: stage.factql.open_streams == 0)
    assert len(stage.factql.calls) == 1

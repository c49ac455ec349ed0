"""What is kept for how long, and the buttons that outlive it."""

import pytest

from tests.support.routines import (
    DAY,
    click,
    click_home,
    home,
    open_form,
    pass_time,
    schedule,
    script_rows,
)


async def purged(world, column, turn):
    await world.eventually(lambda: world.sql(f"SELECT {column} FROM turns WHERE id = {turn}") == [(None,)])


def everything(world):
    tables = world.sql("SELECT name FROM sqlite_master WHERE type = 'table'")
    return str([world.sql(f'SELECT * FROM "{name}"') for (name,) in tables])


async def test_rows_go_after_a_month_and_questions_after_a_year(stage):
    await stage.start(clock=True)
    script_rows(stage, [["Narnia", 90]])
    question, answer = await stage.answered("revenue by kingdom")
    await open_form(stage, stage.ana, answer, "Bad answer")
    await stage.slack.submit(stage.ana, {"reason": "counts refunds"})
    await stage.settled()

    stage.advance(29 * DAY)
    await click(stage, stage.ana, answer, "Download CSV", ".csv")
    stage.advance(2 * DAY)
    await purged(stage, "answer", 1)
    assert not any(words in everything(stage) for words in ("Narnia", "Answer number"))
    assert all(words in everything(stage) for words in ("by kingdom", "FROM sales", "counts refunds"))
    await click(stage, stage.ana, answer, "Download CSV", "30 days")
    assert "30 days" in (await open_form(stage, stage.ana, answer, "Schedule")).plain
    script_rows(stage, [["Narnia", 95]])
    again = await click(stage, stage.ana, answer, "Ask again", "written by AI")
    assert "last run" not in again.plain
    await stage.settled()

    stage.advance(366 * DAY)
    await purged(stage, "question", 2)
    assert not any(words in everything(stage) for words in ("Narnia", "kingdom", "FROM sales", "refunds"))
    await click(stage, stage.ana, answer, "Ask again", "365 days")
    assert "kingdom" not in (await home(stage, stage.ana)).plain
    assert "Narnia" in answer.plain

    await stage.slack.redeliver(question)
    await stage.settled()
    assert len(stage.factql.calls) == 2
    await stage.slack.click(stage.ana, answer, "Delete")
    await stage.until(lambda: answer.deleted)


@pytest.mark.parametrize("on_postgres", [False, True])
async def test_a_live_schedule_keeps_what_it_needs_and_the_queue_forgets(stage, request, on_postgres):
    if on_postgres:
        stage.database_url = request.getfixturevalue("postgres_url")
    await stage.start(clock=True, FACTBOT_KEEP_ROWS_DAYS=2, FACTBOT_KEEP_QUESTIONS_DAYS=3)
    await stage.answered("orders by month")
    script_rows(stage, [["North", 90]])
    _, answer = await stage.answered("revenue by region")
    await schedule(stage, stage.ana, answer)
    workflows = f"SELECT name FROM {'dbos.' * on_postgres}workflow_status WHERE name != 'tick'"
    assert ("answer",) in stage.sql(workflows)

    stage.slack.fail("chat.postMessage", retry_after=2)
    script_rows(stage, [["North", 95]])
    stage.advance(10 * DAY)
    assert "90 → 95" in (await stage.ending(stage.slack.dm(stage.ana))).plain
    await purged(stage, "question", 1)
    await stage.eventually(lambda: not stage.sql(workflows))

    await pass_time(stage)
    await purged(stage, "question", 2)
    assert stage.factql.calls[-1].query == "revenue by region"
    await click_home(stage, stage.ana, "Pause")
    stage.advance(10 * DAY)
    await purged(stage, "answer", 4)
    assert "revenue by region" in (await home(stage, stage.ana)).plain

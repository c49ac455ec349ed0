import asyncio

import pytest

from bot.core.answer import Outcome
from bot.core.events import Fault, Status
from bot.core.question import PastTurn, Question, Target
from bot.core.values import Number
from bot.sandbox.factql import CUT, EVERY_VARIANT, Variants
from bot.sources.factql import reading
from bot.sources.source import SourceError
from tests.support.sources import DANA, OMAR, answer_to, events_of

TOP = "Top 5 customers by spend"
ROWS = ("result", {"columns": ["n"], "rows": [[1]], "total_rows": 1, "truncated": False})
TEXT = ("explanation", {"text": "One."})
DONE = ("done", {"duration_ms": 5, "session_id": "s1"})


async def test_an_answer_has_the_rows_of_its_sql(factql, factql_server):
    answer = await answer_to(factql, TOP)
    assert answer.outcome is Outcome.ANSWERED
    expected = [[str(cell) for cell in row] for row in factql_server.shop.query(answer.sql)]
    assert [[getattr(cell, "text", cell) for cell in row] for row in answer.tables[0].rows] == expected
    [call] = factql_server.calls
    assert (call.query, call.end_user, call.new_session, call.chat_id) == (TOP, DANA, True, answer.session_id)


async def test_a_follow_up_continues_the_chat(factql, factql_server):
    first = await answer_to(factql, TOP)
    second = await answer_to(factql, "and last month?", session_id=first.session_id)
    assert (second.outcome, second.session_id) == (Outcome.ANSWERED, first.session_id)
    assert (factql_server.calls[1].query, factql_server.calls[1].new_session) == ("and last month?", False)


@pytest.mark.parametrize(("switch", "value"), EVERY_VARIANT)
async def test_every_open_variant_of_the_stream(factql, factql_server, switch, value):
    plain = await answer_to(factql, TOP)
    factql_server.variants = Variants(**{switch: value})
    answer, decline = await answer_to(factql, TOP), await answer_to(factql, "Will it rain?")
    assert answer.session_id == factql_server.calls[1].chat_id
    if switch in ("no_ending", "error_after_rows"):
        assert answer.outcome is (Outcome.INTERRUPTED if switch == "no_ending" else Outcome.FAILED)
        assert not answer.tables
        return
    assert (answer.outcome, decline.outcome) == (Outcome.ANSWERED, Outcome.DECLINED)
    assert decline.message
    assert bool(decline.suggestions) == (
        (switch, value) not in [("suggestions", "missing"), ("suggestions", "null")]
    )
    if switch not in ("leave_out", "odd_cells", "markdown"):
        assert (answer.sql, answer.tables, answer.explanation) == (plain.sql, plain.tables, plain.explanation)


@pytest.mark.parametrize("form", ["error", "explanation", "status", "done", "clarify"])
async def test_a_question_back_wants_a_reply(factql, factql_server, form):
    factql_server.variants = Variants(clarification=form)
    answer = await answer_to(factql, "how are we doing?")
    assert answer.outcome is Outcome.CLARIFY
    assert answer.message.endswith("?")
    assert answer.session_id


@pytest.mark.parametrize("shown_by", ["both", "total_rows", "truncated"])
async def test_partial_rows_come_with_advice(factql, factql_server, shown_by):
    factql_server.variants = Variants(partial_shown_by=shown_by)
    [table] = (await answer_to(factql, "revenue by customer")).tables
    assert table.partial
    assert "at most 10 rows" in table.partial_advice


@pytest.mark.parametrize("form", ["http", "event", "json"])
@pytest.mark.parametrize(
    ("state", "fault", "words"),
    [
        ("no_data", Fault.SETUP, "No data"),
        ("preparing", Fault.TRANSIENT, "preparing"),
        ("email_unverified", Fault.SETUP, "verify"),
        ("budget", Fault.BUDGET, "The spending limit has been reached."),
    ],
)
async def test_account_states(factql, factql_server, form, state, fault, words):
    await factql.check()
    factql_server.account_state, factql_server.state_form = state, form
    answer = await answer_to(factql, TOP)
    assert (answer.fault, len(factql_server.calls)) == (fault, 1)
    assert words in answer.message


@pytest.mark.parametrize(
    ("status", "body", "fault", "words"),
    [
        (400, "<html>secret trace</html>", Fault.QUESTION, "did not accept"),
        (401, None, Fault.SETUP, "FACTQL_API_KEY"),
        (402, b"\xff", Fault.BUDGET, "usage limit"),
        (403, {"detail": "no"}, Fault.SETUP, "FACTQL_API_KEY"),
        (404, None, Fault.SETUP, "workspace"),
        (413, None, Fault.QUESTION, "too long"),
        (422, {"detail": [{"msg": "workspace_id is required"}]}, Fault.QUESTION, "workspace_id is required"),
        (429, {"detail": {"error": "budget_exceeded"}}, Fault.BUDGET, "usage limit"),
        (502, "<html>secret trace</html>", Fault.TRANSIENT, "Try again"),
        (200, "<html>secret trace</html>", Fault.SETUP, "FACTQL_BASE_URL"),
        (200, {"result": "error", "error": "secret trace"}, Fault.TRANSIENT, "could not answer"),
    ],
)
async def test_refusals_that_are_not_tried_again(factql, factql_server, status, body, fault, words):
    factql_server.fail(status, body=body)
    answer = await answer_to(factql, TOP)
    assert (answer.fault, len(factql_server.calls)) == (fault, 1)
    assert words in answer.message
    assert "secret trace" not in answer.message


async def test_an_answer_that_is_json_instead_of_a_stream(factql, factql_server):
    data = {"columns": ["n"], "rows": [[5820]]}
    factql_server.fail(200, body={"result": "success", "sql": "SELECT 1", "data": data, "answer": "Many."})
    answer = await answer_to(factql, TOP)
    assert (answer.outcome, answer.sql, answer.explanation) == (Outcome.ANSWERED, "SELECT 1", "Many.")
    assert answer.tables[0].rows == ((Number("5820"),),)


async def test_cells_are_kept_as_sent(factql, factql_server):
    rows = r'[[12345678901234567.89, "00731"], [null], [1.10, "a\u0000\ud83d", {"x": 1e5}], []]'
    factql_server.script(("result", f'{{"columns": ["", "n"], "rows": {rows}}}'), DONE)
    [table] = (await answer_to(factql, TOP)).tables
    assert (table.columns, table.total_rows) == (("", "n", ""), 4)
    assert table.rows == (
        (Number("12345678901234567.89"), "00731", None),
        (None, None, None),
        (Number("1.10"), "a␀\ufffd", '{"x": 1e5}'),
        (None, None, None),
    )


@pytest.mark.parametrize(
    ("steps", "outcome"),
    [
        ([ROWS, TEXT], Outcome.INTERRUPTED),
        ([ROWS, TEXT, CUT], Outcome.INTERRUPTED),
        ([ROWS, ("done", {}), CUT], Outcome.INTERRUPTED),
        ([ROWS, TEXT, DONE, 0.05, CUT], Outcome.ANSWERED),
        ([ROWS, TEXT, DONE, ("error", {"message": "No."})], Outcome.FAILED),
        ([("result", '{"rows": [[1'), TEXT, DONE], Outcome.INTERRUPTED),
        ([("result", "[" * 100_000), TEXT, DONE], Outcome.INTERRUPTED),
        ([("result", {"rows": [[0] * 2000, *[[]] * 2000]}), DONE], Outcome.INTERRUPTED),
        ([("thinking", "not JSON"), ("surprise", "[]"), ("status", "7"), ROWS, DONE], Outcome.ANSWERED),
        ([DONE], Outcome.FAILED),
    ],
)
async def test_only_a_whole_answer_is_an_answer(factql, factql_server, steps, outcome):
    factql_server.script(*steps)
    answer = await answer_to(factql, TOP)
    assert (answer.outcome, bool(answer.tables)) == (outcome, outcome is Outcome.ANSWERED)
    assert len(factql_server.calls) == 1


async def test_a_stream_that_stays_open_after_done_ends_despite_pings(factql, factql_server, monkeypatch):
    monkeypatch.setattr(reading, "GRACES", (600, 600, 0.1))
    factql_server.script(ROWS, ("done", {}), 0.3, TEXT, DONE, *[b": ping\r\n\r\n", 0.02] * 10_000)
    answer = await answer_to(factql, TOP)
    assert (answer.outcome, answer.explanation) == (Outcome.ANSWERED, "One.")


async def test_a_closed_stream_waits_for_no_grace(factql, monkeypatch):
    monkeypatch.setattr(reading, "GRACES", (600, 600, 600))
    assert (await answer_to(factql, TOP)).outcome is Outcome.ANSWERED


async def test_reasoning_is_never_passed_on(factql, factql_server):
    factql_server.script(("thinking", {"message": "hmm"}), ("status", {"message": "Writing"}), TEXT, DONE)
    events = await events_of(factql, TOP)
    assert Status("Writing") in events
    assert "hmm" not in repr(events)


async def test_a_lost_chat_is_replaced_once_and_caught_up(factql, factql_server):
    history = (PastTurn(TOP, "SELECT 1", "Ada leads."),)
    answer = await answer_to(factql, "and last month?", session_id="gone", history=history)
    assert answer.outcome is Outcome.ANSWERED
    assert "new one was started" in answer.notes[0]
    lost, new = factql_server.calls
    assert (lost.query, new.new_session, answer.session_id) == ("and last month?", True, new.chat_id)
    assert f"Q: {TOP}\n" in new.query

    factql_server.fail(404, times=5)
    assert (await answer_to(factql, TOP, session_id="gone")).fault is Fault.SETUP
    assert len(factql_server.calls) == 4


async def test_the_workspace_is_the_target_or_else_the_default(replicas, factql_server):
    factql_server.workspaces = ("sales", "ops")
    factql = replicas.factql(factql_server, factql_workspace_id="sales")
    await answer_to(factql, TOP)
    await answer_to(factql, TOP, target=Target("ops", "ops"))
    assert [call.workspace_id for call in factql_server.calls] == ["sales", "ops"]
    assert await factql.targets(DANA) == [Target("sales", "sales"), Target("ops", "ops")]


@pytest.mark.parametrize("bound", [None, "sales"])
async def test_a_keys_only_workspace_needs_no_setting(factql, factql_server, bound):
    factql_server.workspaces, factql_server.bound_workspace = ("sales",), bound
    first = await answer_to(factql, TOP)
    second = await answer_to(factql, "and last month?", session_id=first.session_id)
    assert (second.outcome, second.session_id) == (Outcome.ANSWERED, first.session_id)


@pytest.mark.parametrize(("target", "words"), [(None, "none is chosen"), (Target("x", "x"), "not reach")])
async def test_a_missing_or_wrong_workspace_is_not_blamed_on_the_question(
    factql, factql_server, target, words
):
    factql_server.workspaces = ("sales", "payroll")
    answer = await answer_to(factql, TOP, target=target)
    assert answer.fault is Fault.SETUP
    assert words in answer.message
    assert "set FACTQL_WORKSPACE_ID" in answer.message
    assert "payroll" not in answer.message


@pytest.mark.parametrize("key", ["message", "error", "detail", "detail.message"])
async def test_a_fault_in_the_stream_is_quoted_from_any_field(factql, factql_server, key):
    factql_server.variants = Variants(error_key=key, error_after_rows=True)
    assert "“The rows could not be explained.”" in (await answer_to(factql, TOP)).message


async def test_one_whoami_serves_a_rush_and_a_failure_is_not_kept(factql, factql_server):
    factql_server.fail(401, path="/whoami")
    refused = await asyncio.gather(*(answer_to(factql, TOP) for _ in range(20)))
    assert {answer.fault for answer in refused} == {Fault.SETUP}
    assert (await answer_to(factql, TOP)).outcome is Outcome.ANSWERED
    factql_server.fail(401, path="/whoami")
    assert (await answer_to(factql, TOP)).outcome is Outcome.ANSWERED


async def test_stopping_the_first_asker_does_not_fail_whoami_for_the_next(factql):
    first, second = (asyncio.create_task(answer_to(factql, TOP, asker)) for asker in (DANA, OMAR))
    await asyncio.sleep(0)
    first.cancel()
    assert (await second).outcome is Outcome.ANSWERED


@pytest.mark.parametrize("text", [" \n", "x" * 4097])
async def test_an_empty_or_overlong_question_is_refused(factql, text):
    with pytest.raises(SourceError) as refused:
        await factql.prepare(Question(text, DANA))
    assert refused.value.failure.fault is Fault.QUESTION


async def test_check_names_each_fix_and_asks_nothing(replicas, factql_server):
    async def fixes(**settings):
        return " ".join(
            found.fix for found in await replicas.factql(factql_server, **settings).check()
        ).strip()

    assert await fixes() == ""
    assert "FACTQL_API_KEY" in await fixes(factql_api_key="wrong")
    lost = await fixes(factql_base_url=f"{factql_server.base_url}/v1")
    assert lost.endswith("Please check FACTQL_BASE_URL.")
    factql_server.workspaces = ("sales", "ops")
    assert "sales, ops" in await fixes()
    assert "sales, ops" in await fixes(factql_workspace_id="typo")
    factql_server.account_state = "no_data"
    assert "No data" in await fixes(factql_workspace_id="ops")
    assert factql_server.calls == []

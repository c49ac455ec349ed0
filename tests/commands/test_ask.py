import json
import re
import signal
from decimal import Decimal

import pytest

from bot.sandbox.factql import CUT, FactQLSandbox
from tests.support.commands import CLOSED, factbot, files_in, finished, started

TOP = "Top 5 customers by spend"
DONE = ("done", {"session_id": "chat-1", "duration_ms": 5})


@pytest.fixture
async def factql():
    async with FactQLSandbox() as sandbox:
        yield sandbox


@pytest.fixture
def key(factql):
    return {"FACTQL_API_KEY": factql.api_key, "FACTQL_BASE_URL": factql.base_url}


async def test_progress_streams_to_stderr_the_answer_is_stdout_and_the_chat_goes_on(tmp_path, factql, key):
    gate = factql.pause_after("sql")
    async with started(tmp_path, "ask", *TOP.split(), **key, SLACK_BOT_TOKEN="not needed") as process:
        await process.stderr.readuntil(b"SELECT")
        gate.release()
        first = await finished(process)

    assert first.code == 0
    for name, spend in factql.shop.query(first.out[first.out.index("SELECT") :]):
        assert re.search(rf"^{re.escape(name)} +{spend:.2f}$", first.out, re.MULTILINE)
    assert "written by AI" in first.err
    assert "**" not in first.out

    chat = re.search(r"factbot ask --chat (\S+)", first.err)[1]
    second = await factbot(tmp_path, "ask", "--chat", chat, "FactQL: and last month?", **key)
    opening, follow_up = factql.calls
    assert (second.code, opening.query, opening.new_session) == (0, TOP, True)
    assert (follow_up.query, follow_up.chat_id) == ("and last month?", opening.chat_id)
    assert opening.end_user.startswith("cli:")
    assert files_in(tmp_path) == {}


async def test_every_digit_is_kept_and_part_of_a_result_says_so(tmp_path, factql, key):
    row = '[9007199254740995, "00731", 12345678901234567.89, 1.10, "1e5", null, "", false, NaN, "東京"]'
    result = f'{{"columns": {json.dumps(list("abcdefghij"))}, "rows": [{row}], "total_rows": 140}}'
    factql.script(("result", result), DONE)
    as_json = await factbot(tmp_path, "ask", "--json", TOP, **key, PYTHONIOENCODING="ascii")
    factql.script(("result", result), DONE)
    as_text = await factbot(tmp_path, "ask", TOP, **key, PYTHONIOENCODING="ascii")

    document = json.loads(as_json.out, parse_float=Decimal, parse_constant=pytest.fail)
    assert row.replace("NaN", '"NaN"') in as_json.out
    assert (document["outcome"], document["chat"]) == ("answered", "chat-1")
    assert (document["tables"][0]["total_rows"], document["tables"][0]["partial"]) == (140, True)
    cells = "9007199254740995 00731 12345678901234567.89 1.10 1e5 (null) (empty) false NaN"
    assert cells in " ".join(as_text.out.split())
    assert "1 of 140 rows" in as_text.out


@pytest.mark.parametrize("options", [(), ("--json",)])
async def test_outside_text_can_not_command_the_terminal(tmp_path, factql, key, options):
    text = "1\b2 \x1b[2J\x1b]0;title\x07\x9b31m\r\u202e"
    factql.script(
        ("status", {"message": text}),
        ("sql", {"sql": text}),
        ("result", {"columns": [text], "rows": [[text]]}),
        ("explanation", {"text": text}),
        ("done", {"session_id": text, "duration_ms": 5}),
    )
    code, out, err = await factbot(tmp_path, "ask", *options, TOP, **key)

    assert code == 0
    assert not set(out + err) & set("\b\x1b\x07\x9b\r\u202e")
    assert json.loads(out)["explanation"] == text if options else "1\ufffd2" in out


async def test_each_ending_has_its_exit_code(tmp_path, factql, key):
    declined = await factbot(tmp_path, "ask", "Will it rain?", **key)
    assert (declined.code, "You could ask:\n- " in declined.out) == (3, True)

    factql.script(("result", {"columns": ["n"], "rows": [[1]]}), CUT)
    cut = await factbot(tmp_path, "ask", TOP, **key)
    assert (cut.code, cut.out, "interrupted" in cut.err) == (4, "", True)

    refused = await factbot(tmp_path, "ask", "--json", TOP, **key | {"FACTQL_API_KEY": "sample-wrong"})
    assert (refused.code, json.loads(refused.out)["outcome"]) == (1, "failed")
    assert "FACTQL_API_KEY" in refused.out
    assert "sample-wrong" not in refused.out + refused.err

    told = await factbot(tmp_path, "ask", TOP, **key | {"FACTQL_API_KEY": "sample-wrong"})
    assert told.err.endswith("Please check FACTQL_API_KEY.\n")

    too_long = await factbot(tmp_path, "ask", "x" * 4097, **key)
    assert (too_long.code, "4,096" in too_long.err, len(factql.calls)) == (1, True, 2)


async def test_ctrl_c_ends_it_quietly(tmp_path, factql, key):
    gate = factql.pause_after("sql")
    async with started(tmp_path, "ask", TOP, **key) as process:
        await gate.reached()
        process.send_signal(signal.SIGINT)
        assert (await finished(process))[:2] == (130, "")


async def test_a_workspace_and_an_unusual_login_reach_factql(tmp_path):
    async with FactQLSandbox(workspaces=["sales", "support"]) as factql:
        key = {"FACTQL_API_KEY": factql.api_key, "FACTQL_BASE_URL": factql.base_url}
        ran = await factbot(tmp_path, "ask", "--workspace", "support", TOP, **key, LOGNAME="CORP\\zoë ~s")

    assert (ran.code, factql.calls[0].workspace_id) == (0, "support")
    assert "--workspace support" in ran.err


async def test_hitkeep_is_sent_to_slack(tmp_path, factql, key):
    by_prefix = await factbot(tmp_path, "ask", "HitKeep: visits today", **key)
    only_source = await factbot(tmp_path, "ask", "visits today", HITKEEP_BASE_URL=CLOSED)

    for ran in (by_prefix, only_source):
        assert (ran.code, "only in Slack" in ran.err) == (1, True)
    assert factql.calls == []


async def test_it_loads_nothing_that_only_the_server_needs(tmp_path, key):
    ran = await factbot(tmp_path, "ask", TOP, python=("-X", "importtime"), **key)

    loaded = set(re.findall(r"^import time:.*\| +(\w+)", ran.err, re.MULTILINE))
    assert "httpx" in loaded
    assert not loaded & {"sqlalchemy", "alembic", "dbos", "slack_sdk", "cryptography", "vl_convert"}

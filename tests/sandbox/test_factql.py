import asyncio
import json
from decimal import Decimal

import aiohttp
import pytest

from bot.sandbox.factql import CUT, EVERY_VARIANT, FactQLSandbox


@pytest.fixture
async def factql():
    async with FactQLSandbox() as sandbox:
        yield sandbox


@pytest.fixture
async def post(factql):
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as http:

        def post(query="revenue by region", *, user="ann", key=factql.api_key, tenant=None, **fields):
            headers = {"X-API-Key": key} | ({"X-End-User-Id": user} if user else {})
            url = f"{factql.base_url}/clients/{tenant or factql.client_id}/ask/stream"
            return http.post(url, json={"query": query, **fields}, headers=headers)

        yield post


async def events(request):
    frames = (await (await request).text()).removesuffix("\r\n\r\n").split("\r\n\r\n")
    pairs = [frame.removeprefix("event: ").split("\r\ndata: ") for frame in frames]
    return [(name, json.loads(data, parse_float=Decimal)) for name, data in pairs]


async def new_chat(post, query="revenue by region", **fields):
    return dict(await events(post(query, new_session=True, **fields)))


async def test_an_answer_has_the_events_in_order_and_the_shops_own_rows(factql, post):
    sent = await events(post("Top 5 customers by spend", new_session=True))
    assert [name for name, _ in sent] == [
        "session",
        "status",
        "thinking",
        "sql",
        "result",
        "explanation",
        "done",
    ]
    answer = dict(sent)
    rows = answer["result"]["rows"]
    assert rows == factql.shop.query(answer["sql"]["sql"])
    assert [amount.as_tuple().exponent for _, amount in rows] == [-2] * 5
    assert f"**{rows[0][1]:,}**" in answer["explanation"]["text"]
    assert "stand-in" in answer["explanation"]["text"]
    assert answer["done"]["session_id"] == answer["session"]["session_id"] == factql.calls[0].chat_id


async def test_ten_rows_at_most_are_inline(post):
    result = (await new_chat(post, "orders by product"))["result"]
    assert (len(result["rows"]), result["total_rows"], result["truncated"]) == (10, 14, True)


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"key": "wrong"}, 401),
        ({"tenant": "another"}, 403),
        ({"user": None}, 400),
        ({"user": "ann smith"}, 400),
        ({"user": "a" * 129}, 400),
        ({"query": " "}, 422),
        ({"query": "x" * 4097}, 422),
        ({"query": 5}, 422),
        ({"new_session": True, "session_id": "s"}, 422),
        ({"new_session": False, "session_id": "s"}, 422),
        ({"locale": "en-GB"}, 422),
        ({"workspace_id": "unknown"}, 422),
        ({"session_id": "unknown"}, 404),
    ],
)
async def test_bad_requests_are_refused_unpaid(factql, post, change, status):
    assert (await post(**change)).status == status
    assert [(call.status, call.paid) for call in factql.calls] == [(status, False)]


async def test_a_chat_is_its_end_users_until_it_is_forgotten(factql, post):
    chat = (await new_chat(post))["session"]
    assert (await post("EMEA only", user="bob", **chat)).status == 404
    assert [row[0] for row in dict(await events(post("EMEA only", **chat)))["result"]["rows"]] == ["EMEA"]
    factql.ask_only = False
    assert (await post("EMEA only", user=None, **chat)).status == 200
    factql.forget_sessions()
    assert (await post("EMEA only", **chat)).status == 404


async def test_neither_session_field_means_the_persons_default_chat(post):
    await events(post("orders by region"))
    assert dict(await events(post("EMEA only")))["result"]["columns"] == ["region", "orders"]
    assert "result" not in dict(await events(post("EMEA only", user="bob")))


async def test_workspaces(factql, post):
    factql.workspaces = ("sales", "ops")
    assert (await post(new_session=True)).status == 422
    chat = (await new_chat(post, workspace_id="sales"))["session"]
    assert (await post(workspace_id="ops", **chat)).status == 404
    factql.bound_workspace = "sales"
    assert (await post(**chat)).status == 200


async def test_whoami(factql):
    async with aiohttp.ClientSession(factql.base_url, headers={"X-API-Key": factql.api_key}) as http:
        assert (await http.get("/whoami", headers={"X-API-Key": "wrong"})).status == 401
        factql.fail(503, path="/whoami")
        assert (await http.get("/whoami")).status == 503
        factql.account_state = "no_data"
        reply = await (await http.get("/whoami")).json()
        assert (reply["client_id"], reply["has_data"]) == (factql.client_id, False)
        factql.account_state = "email_unverified"
        assert (await http.get("/whoami")).status == 403


@pytest.mark.parametrize(
    ("state", "status", "mark"),
    [
        ("no_data", 422, "no_data"),
        ("preparing", 200, "workspace_preparing"),
        ("email_unverified", 403, "email_unverified"),
        ("budget", 402, 402),
    ],
)
async def test_account_states_in_each_form(factql, post, state, status, mark):
    factql.account_state = state
    reply = await post()
    assert (reply.status, "X-FactQL-Reason" in reply.headers) == (status, state == "no_data")
    factql.state_form = "json"
    as_json = await post()
    assert (as_json.status, await as_json.json()) == (200, await reply.json())
    factql.state_form = "event"
    assert mark in (await new_chat(post))["error"].values()


async def test_a_declines_suggestions_can_be_answered(post):
    error = (await new_chat(post, "Will it rain in Germany?"))["error"]
    assert error["decline_reason"] == "no_safe_sql"
    assert [bool((await new_chat(post, text))["result"]["rows"]) for text in error["suggestions"]] == [
        True
    ] * 3


async def test_a_vague_question_is_settled_by_the_reply(post):
    first = await new_chat(post, "How are we doing in Japan?")
    assert first["explanation"]["text"].startswith("Which figure")
    assert "'Japan'" in dict(await events(post("revenue", **first["session"])))["sql"]["sql"]


async def test_an_account_of_earlier_turns_counts_as_asked_and_only_new_tags_are_echoed(post):
    turns = ["Top 5 customers by spend [q1]", "and last month?", "tell me a joke"]
    account = "".join(f"Q: {turn}\nSQL: SELECT 1\nFROM orders\nA: In Japan.\n\nOr not.\n\n" for turn in turns)
    caught_up = await new_chat(
        post, f"Earlier in this conversation:\n\n{account}New question: and the month before? [q2]"
    )
    for turn in [*turns, "and the month before?"]:
        in_one_chat = dict(await events(post(turn)))
    assert caught_up["sql"] == in_one_chat["sql"]
    assert caught_up["explanation"]["text"] == in_one_chat["explanation"]["text"] + " [q2]"


@pytest.mark.parametrize(("switch", "value"), EVERY_VARIANT)
async def test_each_variant_changes_what_is_sent(factql, post, switch, value):
    async def transcript():
        factql.forget_sessions()
        gate = factql.pause_after("status")
        abandoned = await post("orders by country")
        await gate.reached()
        abandoned.close()
        await until(lambda: not factql.open_streams)
        sent = [await (await post(query)).text() for query in ("and by product?", "rain?")]
        sent.append(await (await post("how are we doing?")).text())
        factql.account_state, factql.state_form = "budget", "event"
        sent.append(await (await post()).text())
        factql.account_state = None
        return "".join(sent).replace(factql.calls[-1].chat_id, "")

    usual = await transcript()
    assert await transcript() == usual
    setattr(factql.variants, switch, value)
    assert await transcript() != usual


async def until(condition):
    while not condition():  # noqa: ASYNC110
        await asyncio.sleep(0.001)


async def test_a_paused_stream_goes_on_when_released(factql, post):
    gate = factql.pause_after("sql")
    reply = await post()
    await gate.reached()
    await reply.content.readuntil(b"event: sql")
    assert b"event: result" not in reply.content.read_nowait()
    assert factql.open_streams == 1
    gate.release()
    assert b"event: done" in await reply.content.read()
    assert (factql.open_streams, factql.calls[0].closed_early) == (0, False)


async def test_a_client_that_leaves_is_noticed_and_has_paid(factql, post):
    factql.seconds = lambda query: 600
    (await post()).close()
    await until(lambda: not factql.open_streams)
    assert (factql.calls[0].paid, factql.calls[0].closed_early) == (True, True)


async def test_leaving_the_sandbox_ends_its_open_streams():
    async with aiohttp.ClientSession() as http:
        async with FactQLSandbox(seconds=600) as factql:
            headers = {"X-API-Key": factql.api_key, "X-End-User-Id": "ann"}
            url = f"{factql.base_url}/clients/{factql.client_id}/ask/stream"
            reply = await http.post(url, json={"query": "revenue"}, headers=headers)
        with pytest.raises(aiohttp.ClientPayloadError):
            await reply.read()


async def test_faults_and_scripts_come_in_the_order_given(factql, post):
    factql.fail(429, body={"detail": "Slow down"}, headers={"Retry-After": "3"}, times=2)
    factql.script(
        ("session", {"session_id": "s1"}), 0.001, ("result", "[1.10]"), b": raw\n", ("x", ["\ud83d"])
    )
    factql.hang_up()
    factql.script(("status", {}), CUT)
    for _ in range(2):
        reply = await post()
        assert (reply.status, reply.headers["Retry-After"]) == (429, "3")
    assert await (await post()).read() == (
        b'event: session\r\ndata: {"session_id": "s1"}\r\n\r\nevent: result\r\ndata: [1.10]\r\n\r\n'
        b': raw\nevent: x\r\ndata: ["\\ud83d"]\r\n\r\n'
    )
    with pytest.raises(aiohttp.ServerDisconnectedError):
        await post()
    with pytest.raises(aiohttp.ClientPayloadError):
        await (await post()).read()
    assert "result" in dict(await events(post(session_id="s1")))
    assert [call.status for call in factql.calls] == [429, 429, 200, None, 200, 200]


async def test_random_faults_repeat_with_their_seed(factql, post):
    async def outcome():
        reply = await post()
        try:
            await reply.read()
        except aiohttp.ClientPayloadError:
            return "cut"
        return reply.status

    runs = []
    for _ in range(2):
        factql.random_faults(seed=7, rate=0.6)
        runs.append([await outcome() for _ in range(60)])
    assert runs[0] == runs[1]
    assert set(runs[0]) == {200, 429, 500, 503, "cut"}

import asyncio
import uuid
from datetime import timedelta

import aiohttp
import pytest

from bot.sandbox.hitkeep import ERROR_STATUSES, HitKeepSandbox
from tests.support.hitkeep_client import EMAIL, PASSWORD, SHOP, Client, said


@pytest.fixture
async def hitkeep():
    async with HitKeepSandbox(prefix="/stats") as sandbox:
        yield sandbox


@pytest.fixture
async def client(hitkeep):
    async with aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()) as http:
        yield Client(hitkeep, http)


@pytest.fixture
async def dana(hitkeep, client):
    account = hitkeep.add_account(EMAIL, PASSWORD, sites=[SHOP])
    await client.login()
    return account


async def test_login_refusals(hitkeep, client):
    hitkeep.add_account(EMAIL, PASSWORD)
    hitkeep.add_account("sso@example.org", PASSWORD, password_login=False)
    for change in ({"password": "wrong"}, {"email": EMAIL.upper()}, {"email": "sso@example.org"}):
        assert await said(client.login(**change)) == (401, "Invalid email or password")
    for change in ({"code": "1"}, {"password": "x" * 4096}, {"remember_me": "yes"}):
        assert await said(client.login(**change)) == (400, "Invalid request body")
    assert client.cookies == {}
    await client.login(remember_me=False)
    assert list(client.cookies) == ["hk_token"]


async def test_totp(hitkeep, client):
    account = hitkeep.add_account(EMAIL, PASSWORD, totp=True)
    reply = await (await client.login()).json()
    assert (reply["status"], reply["factors"], client.cookies) == (
        "mfa_required",
        ["totp", "recovery_code"],
        {},
    )
    challenge, stale = reply["challenge_token"], account.totp_code()
    hitkeep.advance(30)
    assert await said(client.verify("totp", challenge, stale)) == (401, "Invalid TOTP code")
    assert await said(client.verify("totp", "nonsense", stale)) == (400, "Invalid challenge token")
    assert (await client.verify("totp", challenge, account.totp_code())).status == 200
    assert set(client.cookies) == {"hk_token", "hk_remember_me"}
    assert await said(client.verify("totp", challenge, account.totp_code())) == (
        409,
        "MFA challenge not found",
    )


async def test_a_recovery_code_works_once_and_a_challenge_for_five_minutes(hitkeep, client):
    codes = hitkeep.add_account(EMAIL, PASSWORD, totp=True).recovery_codes
    first, second = [(await (await client.login()).json())["challenge_token"] for _ in range(2)]
    assert (await client.verify("recovery-code", first, codes[0])).status == 200
    assert await said(client.verify("recovery-code", second, codes[0])) == (401, "Invalid recovery code")
    hitkeep.advance(300)
    assert await said(client.verify("recovery-code", second, codes[1])) == (410, "MFA challenge expired")


@pytest.mark.parametrize(("site", "status"), [(SHOP, 200), ("blog.example.org", 403)])
async def test_any_reply_renews_an_expired_token(hitkeep, client, dana, site, status):
    before = dict(client.cookies)
    hitkeep.advance(900)
    assert (await client.ask(site=site)).status == status
    assert {name for name in before if client.cookies[name] != before[name]} == {"hk_token"}
    hitkeep.advance(30 * 86400)
    assert await said(client.ask(site=site)) == (401, "Unauthorized")


@pytest.mark.parametrize("path", ["/api/auth/session/extend", "/api/logout"])
async def test_extend_and_logout_end_the_remember_token_that_was_sent(client, dana, path):
    old, elsewhere = client.cookies["hk_remember_me"], dana.browser_cookie()
    await client.send("POST", path)
    new = client.cookies["hk_remember_me"]
    for value, works in [(old, False), (elsewhere, True), (new, path.endswith("extend"))]:
        client.cookies = {"hk_remember_me": value}
        assert (await client.send("GET", "/api/user/profile")).ok == works


async def test_a_revoked_session_lasts_as_long_as_its_token(hitkeep, client, dana):
    assert (await client.get("/api/auth/session"))["remembered"]
    hitkeep.revoke(EMAIL)
    session = await client.get("/api/auth/session")
    assert (session["remembered"], "remember_expires_at" in session) == (False, False)
    hitkeep.expire_tokens()
    assert (await client.send("GET", "/api/auth/session")).status == 401


async def test_who_may_ask_about_which_site(hitkeep, client, dana):
    assert [site["domain"] for site in await client.get("/api/sites")] == [SHOP]
    assert (await client.ask(site=hitkeep.sites[SHOP].upper())).status == 200
    assert await said(client.ask(site="shop")) == (400, "Invalid site ID")
    assert await said(client.ask(site=str(uuid.uuid4()))) == (404, "Site not found")
    assert (await client.ask(headers={"Authorization": f"Bearer {client.cookies['hk_token']}"})).status == 401
    refused = await said(client.ask(headers={"X-Api-Key": dana.api_token}))
    assert refused == (403, "Ask AI requires a dashboard session")
    dana.other_team_active = True
    assert await said(client.ask()) == (403, "Access denied")
    assert not await client.get("/api/sites")
    assert [call.status for call in hitkeep.calls] == [200, 400, 404, 401, 403, 403]
    assert (hitkeep.calls[0].email, hitkeep.calls[0].site) == (EMAIL, SHOP)


@pytest.mark.parametrize(
    ("version", "headers", "passes"),
    [
        ("2.19.0", {}, True),
        ("2.19.0", {"Origin": "{own}"}, True),
        ("2.19.0", {"Origin": "https://example.net"}, False),
        ("2.19.0", {"Sec-Fetch-Site": "cross-site", "Origin": "{own}"}, False),
        ("v2.11.0", {}, False),
        ("v2.11.0", {"Origin": "{own}"}, True),
        ("v2.11.0", {"Referer": "{own}/stats/"}, True),
    ],
)
async def test_cross_origin_rule(hitkeep, client, dana, version, headers, passes):
    hitkeep.version = version
    own = hitkeep.base_url.removesuffix("/stats")
    status, text = await said(client.login({name: value.format(own=own) for name, value in headers.items()}))
    assert (status, text == "Not found") == ((200, False) if passes else (404, True))


async def test_routes_depend_on_prefix_and_version(hitkeep, client, dana):
    status = f"/api/sites/{hitkeep.sites[SHOP]}/ask-ai/status"
    assert (await client.get(status))["available"]
    hitkeep.version = "2.13.1"
    assert await said(client.send("GET", status)) == (404, "404 page not found")
    assert (await client.get("/api/status"))["ask_ai"]["available"]
    unprefixed = hitkeep.base_url.replace("/stats", "/api/status")
    assert await said(client.http.get(unprefixed)) == (404, "404 page not found")
    assert hitkeep.requests[-2:] == [("GET", "/stats/api/status"), ("GET", "/api/status")]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"query": " "}, "query is required"),
        ({"query": "é" * 1001}, "query is too long"),
        ({"query": "\ud83d"}, "invalid request body"),
        ({"route": "é" * 11000}, "invalid request body"),
        ({"history": ["hello"]}, "invalid request body"),
        ({"from": "2026-02-30"}, "Invalid date range"),
        ({"from": "20260201"}, "Invalid date range"),
        ({"from": "2999-01-01"}, "Invalid date range"),
        ({"to": "2001-01-01"}, "Invalid date range"),
        ({"from": "2025-01-01", "to": "2026-01-02"}, "Date range is too large"),
        ({"filters": [{"type": "country", "value": " "}]}, "filter type and value are required together"),
        ({"filters": [{"type": "planet", "value": "Mars"}]}, "invalid filter type"),
    ],
)
async def test_bad_bodies(client, dana, fields, message):
    assert await said(client.ask(**fields)) == (400, message)


async def test_history_is_trimmed(hitkeep, client, dana):
    roles = ["user", "assistant", "system", *["user", "assistant"] * 3]
    await client.events(history=[{"role": role, "content": "x" + "é" * 600} for role in roles])
    kept = hitkeep.calls[0].history
    assert kept == [{"role": role, "content": "x" + "é" * 599 + "\ufffd"} for role in roles[3:]]


@pytest.mark.parametrize(
    ("state", "status"), [("disabled", 409), ("not_configured", 409), ("budget_exhausted", 429)]
)
async def test_an_unavailable_instance_sends_its_status(hitkeep, client, dana, state, status):
    hitkeep.state = state
    reply = await client.ask()
    assert (reply.status, (await reply.json())["status"]) == (status, state)


async def test_the_daily_limit_counts_completed_answers_one_at_a_time(hitkeep, client, dana):
    hitkeep.daily_limit = 1
    hitkeep.fail_in_stream("timeout")
    await client.events()
    gate = hitkeep.pause_after("delta")
    await client.ask()
    waiting = asyncio.create_task(client.ask())
    await client.get("/api/status")
    assert not waiting.done()
    gate.release()
    refusal = await (await waiting).json()
    assert (refusal["status"], refusal["budget_exhausted"]) == ("daily_limit_exhausted", False)
    hitkeep.advance(86400)
    assert (await client.ask()).status == 200


async def test_the_sign_in_bucket_empties_and_refills(hitkeep, client, dana):
    hitkeep.rate_limits = True
    assert (429, "Too Many Requests") in [await said(client.login()) for _ in range(30)]
    assert (await client.ask()).status == 200
    hitkeep.advance(1)
    assert (await client.login()).status == 200


@pytest.mark.parametrize("status", ERROR_STATUSES)
async def test_an_error_can_follow_deltas(hitkeep, client, dana, status):
    hitkeep.fail_in_stream(status)
    *_, delta, error = await client.events()
    assert (delta["type"], error["type"], error["status"]) == ("delta", "error", status)
    assert ("error" in error) == (status != "audit_failed")


@pytest.mark.parametrize(("version", "differs"), [("2.19.0", True), ("2.13.0", False)])
async def test_the_draft_differs_from_the_final_answer_on_newer_servers(
    hitkeep, client, dana, version, differs
):
    hitkeep.version, hitkeep.deltas = version, 200
    events = await client.events("why did sign-ups dip? [q7]")
    assert [event["status"] for event in events[:4]] == [
        "accepted",
        "generating",
        "tool_call_start",
        "tool_call_finish",
    ]
    deltas = [event["delta_markdown"] for event in events if event["type"] == "delta"]
    final = events[-1]["response"]["answer_markdown"]
    assert "".join(deltas).endswith(final)
    assert (len(deltas), "".join(deltas) != final) == (200, differs)
    assert "stand-in" in final
    assert final.endswith("[q7]")


async def test_the_dip_is_found_in_the_traffic(client, dana):
    answer = await client.answer("Why did SIGN-UPS dip?")
    line, bars = answer["charts"]
    daily = [row["signups"] for row in line["rows"]]
    before, after = sum(daily[:7]), sum(daily[7:])
    assert after < 0.7 * before
    assert f"fell to **{after:,}**, against {before:,}" in answer["answer_markdown"]
    assert "**Mobile** moved most" in answer["answer_markdown"]
    assert sum(row["after"] for row in bars["rows"]) == after
    assert [action["type"] for action in answer["actions"]] == ["navigate", "download_export"]
    assert "hitkeep_get_event_breakdown" in [citation["tool_call_id"] for citation in answer["citations"]]


@pytest.mark.parametrize(
    ("query", "kind", "rows"),
    [
        ("pageviews by day", "line", 30),
        ("pageviews by day, last 300 days", "line", 120),
        ("top 3 pages", "table", 3),
        ("visits by country", "bar", 6),
    ],
)
async def test_charts(client, dana, query, kind, rows):
    [chart] = (await client.answer(query))["charts"]
    assert (chart["type"], len(chart["rows"])) == (kind, rows)
    assert list(chart["rows"][0]) == sorted([chart["x_key"], *(series["key"] for series in chart["series"])])


async def test_dates_filters_and_history_narrow_the_same_traffic(hitkeep, client, dana):
    days = {"from": str(hitkeep.today - timedelta(days=9)), "to": str(hitkeep.today - timedelta(days=5))}
    by_country = (await client.answer("visits by country", **days))["charts"][0]["rows"]
    filtered = await client.answer("visits by day", filters=[{"type": "Country", "value": "PT"}], **days)
    points = filtered["charts"][0]["rows"]
    assert [points[0]["day"], points[-1]["day"]] == list(days.values())
    assert {"country": "PT", "visits": sum(row["visits"] for row in points)} in by_country
    history = [{"role": "user", "content": "visits by day"}, {"role": "assistant", "content": "Here."}]
    assert (await client.answer("and in Portugal?", history=history, **days))["charts"] == filtered["charts"]
    assert (await client.answer("and in Portugal?"))["charts"] == []
    nobody = await client.answer("top pages", filters=[{"type": "country", "value": "AQ"}])
    assert nobody["answer_markdown"].startswith("No traffic")


async def test_scripts_and_failures(hitkeep, client, dana):
    hitkeep.fail(500, body="Internal server error\n")
    hitkeep.script(("delta", {"type": "delta", "delta_markdown": "Half"}))
    hitkeep.fail(503, path="/api/sites")
    assert await said(client.ask()) == (500, "Internal server error")
    assert await client.events() == [{"type": "delta", "delta_markdown": "Half"}]
    assert (await client.send("GET", "/api/sites")).status == 503

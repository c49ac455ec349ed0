import asyncio
from datetime import timedelta

import pytest

from bot.core.answer import Outcome
from bot.core.events import Draft, Explanation, Fault, Link, Status
from bot.core.question import PastTurn, Question, Target
from bot.core.table import Plot
from bot.core.values import Number
from bot.sandbox.hitkeep import CUT, ERROR_STATUSES
from bot.sources.source import SourceError
from tests.support.sources import DANA, OMAR, SHOP, answer_to, events_of, sign_in

DELTA = ("delta", {"type": "delta", "delta_markdown": "A draft"})


def final(**response):
    return "final", {"type": "final", "response": {"answer_markdown": "Done.", **response}}


async def refusal_of(source, text, asker=DANA, **fields):
    with pytest.raises(SourceError) as refused:
        await source.prepare(Question(text, asker, **fields))
    return refused.value.failure


async def test_an_answer_has_progress_a_draft_and_a_chart(hitkeep):
    events = await events_of(hitkeep, "visits by day")
    assert Status("Reading traffic totals…") in events
    assert any(isinstance(event, Draft) for event in events)
    answer = await answer_to(hitkeep, "visits by day")
    assert Explanation(answer.explanation) in events
    assert (answer.tables[0].plot, len(answer.tables[0].rows)) == (Plot("line", 0, (1,)), 30)
    assert answer.citations


async def test_every_example_gets_figures(hitkeep):
    assert all([(await answer_to(hitkeep, example)).tables for example in hitkeep.examples])


async def test_a_second_question_makes_no_call_but_its_own(hitkeep, hitkeep_server):
    await answer_to(hitkeep, "visits")
    hitkeep_server.requests.clear()
    await answer_to(hitkeep, f"visits site:{SHOP}")
    await answer_to(hitkeep, "visits")
    assert [method for method, _ in hitkeep_server.requests] == ["POST", "POST"]


async def test_options_go_into_their_fields(hitkeep, hitkeep_server):
    day = str(hitkeep_server.today - timedelta(days=3))
    answer = await answer_to(hitkeep, f"visits from:{day} to:{day} country:pt", options={"path": "/pricing"})
    assert answer.outcome is Outcome.ANSWERED
    filters = [{"type": "path", "value": "/pricing"}, {"type": "country", "value": "PT"}]
    assert hitkeep_server.calls[0].body == {"query": "visits", "from": day, "to": day, "filters": filters}


async def test_the_longest_period_is_asked_and_a_longer_one_is_not(hitkeep, hitkeep_server):
    assert (await answer_to(hitkeep, "visits from:2024-01-01 to:2024-12-31")).outcome is Outcome.ANSWERED
    refused = await refusal_of(hitkeep, "visits to:2025-01-01", options={"from": "2024-01-01"})
    assert "is 367 days, and HitKeep takes 366" in refused.message
    assert len(hitkeep_server.calls) == 1


@pytest.mark.parametrize(("days_ago", "warned"), [(300, False), (400, True)])
async def test_a_start_that_hitkeep_moves_in_silence_gets_a_note(hitkeep, hitkeep_server, days_ago, warned):
    answer = await answer_to(hitkeep, f"visits from:{hitkeep_server.today - timedelta(days=days_ago)}")
    assert (answer.outcome, "366 days at most" in "".join(answer.notes)) == (Outcome.ANSWERED, warned)


async def test_options_alone_narrow_the_last_question(hitkeep):
    prepared = await hitkeep.prepare(Question("country:PT", DANA, history=(PastTurn("visits", "", "5"),)))
    assert (prepared.text, prepared.options) == ("visits", {"country": "PT"})
    assert (await refusal_of(hitkeep, "country:PT")).fault is Fault.QUESTION


async def test_history_fits_so_that_hitkeep_cuts_nothing(hitkeep, hitkeep_server):
    await answer_to(
        hitkeep, "visits", history=tuple(PastTurn(f"q{n}", "", "x" + "東" * 900) for n in range(9))
    )
    [call] = hitkeep_server.calls
    assert call.body["history"] == call.history
    assert [entry["content"] for entry in call.history[::2]] == ["q5", "q6", "q7", "q8"]


async def test_the_question_is_measured_in_bytes_without_its_options(hitkeep):
    assert (await answer_to(hitkeep, "é" * 1000 + " country:PT")).outcome is Outcome.ANSWERED
    assert "2,001 bytes" in (await refusal_of(hitkeep, "é" * 1000 + "?")).message


async def test_which_site(hitkeep, hitkeep_server, account):
    shop = Target(hitkeep_server.sites[SHOP], SHOP)
    other = next(Target(id_, domain) for domain, id_ in hitkeep_server.sites.items() if domain != SHOP)

    async def site(text, **fields):
        return (await hitkeep.prepare(Question(text, DANA, **fields))).target

    assert await site("visits") == shop
    unknown = await refusal_of(hitkeep, f"visits site:{other.label}")
    assert unknown.fault is Fault.QUESTION
    assert SHOP not in unknown.message

    account.sites.append(other.label)
    assert await site(f"visits site:https://WWW.{other.label.upper()}/", target=shop) == other
    assert await site("visits", target=other) == other
    assert (await refusal_of(hitkeep, "visits")).fault is Fault.CHOICE
    assert set(await hitkeep.targets(DANA)) == {shop, other}


async def test_another_active_team_is_explained(hitkeep, account):
    await answer_to(hitkeep, "visits")
    account.other_team_active = True
    assert "active team" in (await answer_to(hitkeep, "visits")).message
    assert "active team" in (await refusal_of(hitkeep, "visits")).message


async def test_an_unlinked_person_is_asked_to_sign_in(hitkeep, hitkeep_server):
    hitkeep_server.requests.clear()
    assert (await refusal_of(hitkeep, "visits", OMAR)).fault is Fault.SIGN_IN
    assert hitkeep_server.requests == []


@pytest.mark.parametrize(
    ("state", "fault", "words"),
    [
        ("disabled", Fault.SETUP, "switched off"),
        ("not_configured", Fault.SETUP, "no model"),
        ("budget_exhausted", Fault.BUDGET, "AI budget"),
    ],
)
async def test_an_unavailable_server(hitkeep, hitkeep_server, state, fault, words):
    assert not any(finding.fix for finding in await hitkeep.check())
    hitkeep_server.state = state
    answer = await answer_to(hitkeep, "visits")
    assert (answer.fault, len(hitkeep_server.calls)) == (fault, 1)
    assert words in answer.message
    assert words in (await hitkeep.check())[-1].fix


async def test_check_finds_a_wrong_prefix_and_a_server_without_ask_ai(replicas, hitkeep, hitkeep_server):
    lost = replicas.hitkeep(hitkeep_server, hitkeep_base_url=hitkeep_server.base_url.removesuffix("/stats"))
    assert "HITKEEP_BASE_URL" in (await lost.check())[0].fix
    hitkeep_server.version = "2.8.1"
    assert "2.9" in (await hitkeep.check())[-1].fix


async def test_the_daily_limit_says_when_it_resets(hitkeep, hitkeep_server):
    hitkeep_server.daily_limit = 0
    answer = await answer_to(hitkeep, "visits")
    assert (answer.fault, len(hitkeep_server.calls)) == (Fault.BUDGET, 1)
    assert f"00:00 UTC on {hitkeep_server.today + timedelta(days=1)}" in answer.message


async def test_the_limiter_is_outlasted(hitkeep, hitkeep_server):
    hitkeep_server.fail(429, body="Too Many Requests\n", times=6)
    assert (await answer_to(hitkeep, "visits")).outcome is Outcome.ANSWERED


async def test_a_rush_stays_inside_the_limiter(hitkeep, hitkeep_server):
    await answer_to(hitkeep, "visits")
    hitkeep_server.rate_limits = True
    answers = await asyncio.gather(*(answer_to(hitkeep, "visits") for _ in range(35)))
    assert {answer.outcome for answer in answers} == {Outcome.ANSWERED}
    assert {call.status for call in hitkeep_server.calls} == {200}


@pytest.mark.parametrize("as_json", [False, True])
@pytest.mark.parametrize(
    ("status", "text", "words"),
    [
        (400, "Date range is too large", "period is too long"),
        (400, "Invalid date range", "from:all"),
        (400, "invalid filter type", "filter"),
        (400, "invalid request body", "did not accept"),
        (403, "Ask AI requires a dashboard session", "API client"),
        (404, "Site not found", "site:"),
        (404, "404 page not found", "HITKEEP_BASE_URL"),
        (409, "Ask AI is not configured", "no model"),
    ],
)
async def test_refusals_as_text_and_as_json(hitkeep, hitkeep_server, as_json, status, text, words):
    hitkeep_server.fail(status, body={"message": text} if as_json else f"{text}\n")
    assert words in (await answer_to(hitkeep, "visits")).message
    assert len(hitkeep_server.calls) == 1


async def test_each_error_in_the_stream_has_its_own_advice_and_withdraws_the_draft(hitkeep, hitkeep_server):
    messages = set()
    for status in ERROR_STATUSES:
        hitkeep_server.fail_in_stream(status)
        answer = await answer_to(hitkeep, "visits")
        assert (answer.outcome, answer.explanation) == (Outcome.FAILED, "")
        messages.add(answer.message)
    hitkeep_server.script(("error", {"type": "error", "status": "new in 3.0"}))
    messages.add((await answer_to(hitkeep, "visits")).message)
    assert len(messages) == len(hitkeep_server.calls) == len(ERROR_STATUSES) + 1


@pytest.mark.parametrize("steps", [[DELTA], [DELTA, CUT], [DELTA, ("final", '{"type": "fin')]])
async def test_a_draft_alone_is_not_an_answer(hitkeep, hitkeep_server, steps):
    hitkeep_server.script(*steps)
    answer = await answer_to(hitkeep, "visits")
    assert (answer.outcome, answer.explanation, len(hitkeep_server.calls)) == (Outcome.INTERRUPTED, "", 1)


async def test_final_replaces_the_draft_without_waiting_for_the_close(hitkeep, hitkeep_server):
    hitkeep_server.script(DELTA, final(charts=None), 600)
    assert (await answer_to(hitkeep, "visits")).explanation == "Done."


async def test_overlapping_tools_name_the_one_still_running(hitkeep, hitkeep_server):
    calls = [
        ("start", "hitkeep_get_ecommerce"),
        ("start", "new"),
        ("finish", "new"),
        ("finish", "hitkeep_get_ecommerce"),
    ]
    steps = [
        (
            "progress",
            {"type": "progress", "status": f"tool_call_{when}", "tool_call_id": name, "tool_name": name},
        )
        for when, name in calls
    ]
    hitkeep_server.script(*steps, final())
    assert [event.text for event in (await events_of(hitkeep, "visits"))[:4]] == [
        "Reading revenue and orders…",
        "Reading the site's data…",
        "Reading revenue and orders…",
        "Writing the answer…",
    ]


async def test_charts_keep_every_cell_and_fall_back_to_tables(hitkeep, hitkeep_server):
    chart = {
        "type": "bar",
        "title": "By city",
        "x_key": "x",
        "series": [{"key": "v", "label": "Visits"}, {"key": "absent", "label": "Absent"}],
        "rows": [{"a": "12%", "v": 9007199254740995, "x": "Braga"}, {"x": "Faro"}],
    }
    hitkeep_server.script(
        final(charts=[chart, chart | {"x_key": "absent"}, chart | {"type": "pie"}, chart | {"rows": []}])
    )
    bar, no_axis, pie, empty = (await answer_to(hitkeep, "visits")).tables
    assert (bar.title, bar.columns, bar.plot) == ("By city", ("x", "Visits", "a"), Plot("bar", 0, (1,)))
    assert bar.rows == pie.rows == (("Braga", Number("9007199254740995"), "12%"), ("Faro", None, None))
    assert no_axis.plot == pie.plot == Plot("table")
    assert (empty.columns, empty.rows) == (("x", "Visits", "Absent"), ())


async def test_links_lead_only_to_the_configured_server(hitkeep, hitkeep_server):
    export = f"/api/sites/{hitkeep_server.sites[SHOP]}/takeout?format=csv"
    targets = [
        "//example.com",
        "https://example.com",
        "/\\example.com",
        "/../x",
        "@example.com",
        export,
        "/goals",
    ]
    actions = [
        {"type": kind, "label": "Go", "target": target}
        for kind in ("navigate", "download_export", "unknown")
        for target in targets
    ]
    hitkeep_server.script(final(actions=actions))
    assert (await answer_to(hitkeep, "visits")).links == (
        Link("Go", f"{hitkeep_server.base_url}/goals"),
        Link("Export all site data (CSV)", hitkeep_server.base_url + export),
    )
    assert not any("takeout" in path for _, path in hitkeep_server.requests)


async def test_a_server_before_2_12_gets_an_origin_and_no_direct_export_link(
    replicas, hitkeep_server, account
):
    hitkeep_server.version = "2.11.0"
    await sign_in(replicas.hitkeep(hitkeep_server))
    export = {"type": "download_export", "label": "x", "target": "/api/sites/a/takeout?format=csv"}
    hitkeep_server.script(final(actions=[export]))
    answer = await answer_to(replicas.hitkeep(hitkeep_server), "visits")
    assert answer.links[0].url == f"{hitkeep_server.base_url}/import-export"


async def test_a_cross_origin_refusal_that_lasts_is_the_operators(hitkeep, hitkeep_server):
    hitkeep_server.fail(404, body="Not found\n", times=10)
    assert "HITKEEP_PUBLIC_URL" in (await answer_to(hitkeep, "visits")).message

"""Slack's rarer replies and payloads, and the other outcome of each fact that only Slack can confirm."""

import aiohttp
import pytest

from bot.resources import EVENTS_PATH
from bot.sandbox.slack import events
from tests.support.asking import queries, slack_calls
from tests.support.clicking import ask_privately, block_types, download, refused, script

TABLE = (["region", "orders"], [["North", 9007199254740995], ["South", 7]])
ANSWERED = "written by AI"


async def edited_answer(world, **answer):
    """An answer that replaces a message in progress."""
    script(world, *TABLE, **answer)
    gate = world.factql.pause_after("sql")
    question = await world.mention("Orders by region")
    await world.shown(question, "SELECT")
    gate.release()
    await world.settled()
    (message,) = world.from_bot(question)
    assert ANSWERED in message.plain
    assert "9007199254740995" in message.plain
    return message


async def test_a_full_message_quota_or_a_migration_is_waited_out(world):
    slack = world.slack
    slack.fail("chat.postMessage", error="org_login_required")
    slack.fail("chat.postMessage", error="message_limit_exceeded")
    private = await ask_privately(world, "Revenue by region")
    await slack.click(world.ana, private, "Share to channel")
    await world.settled()
    assert [ANSWERED in message.plain for message in world.from_bot(world.data)] == [True]
    assert world.from_bot(slack.dm(world.ana)) == []


async def test_a_start_waits_for_as_long_as_slack_asks(stage):
    stage.slack.fail("apps.connections.open", retry_after=3)
    await stage.start()
    throttled, taken, *_ = slack_calls(stage, "apps.connections.open")
    assert taken.time - throttled.time >= 3


async def test_a_throttled_private_answer_waits_and_stays_where_it_was_asked(world):
    world.slack.fail("response_url", retry_after=1, times=3)
    assert (await ask_privately(world, "Revenue by region")).visible_to == world.ana
    assert world.from_bot(world.slack.dm(world.ana)) == []


async def test_response_and_upload_urls_may_answer_in_bare_words(world):
    slack = world.slack
    slack.unconfirmed.url_replies_are_plain = True
    slack.unconfirmed.click_response_replaces = False
    slack.fail("response_url", error="msg_blocks_too_many")
    script(world, *TABLE)
    answer = await ask_privately(world, "Orders by region")
    assert "table" in block_types(answer)
    assert (await download(world, world.ana, answer)).channel == slack.dm(world.ana)


async def test_an_upload_host_that_never_answers_is_given_up_on_and_delete_still_works(world):
    _, answer = await world.answered("Revenue by region")
    world.slack.fail("upload", drop=True, times=None)
    await refused(world, world.ana, answer, "Download CSV", "wouldn't take the file")
    await world.slack.click(world.ana, answer, "Delete")
    await world.until(lambda: answer.deleted)
    assert '"host": "127.0.0.1"' in world.bot.log


async def test_a_post_in_bare_text_keeps_its_code_blocks(world):
    world.slack.unconfirmed.blocks_refused_by = {"chat.postMessage": {"rich_text"}}
    script(world, *TABLE)
    await world.slack.click(world.ana, await ask_privately(world, "Orders by region"), "Share to channel")
    shared = await world.shown(world.data, ANSWERED)
    assert (shared.blocks, "```\nSELECT 1\n```" in shared.text) == ([], True)
    assert [line for line in world.slack.violations if not line.startswith("invalid_blocks")] == []


@pytest.mark.parametrize("outcome", [{"total_without_markdown": 3_000}, {"code_language_refused": True}])
async def test_an_answer_arrives_once_under_stricter_rules_for_blocks(world, outcome):
    vars(world.slack.unconfirmed).update(outcome)
    script(world, *TABLE, explanation="North leads. " * 500)
    question = await world.mention("Orders by region")
    await world.settled()
    (answer,) = world.from_bot(question)
    assert ANSWERED in answer.plain
    assert "9007199254740995" in answer.plain
    # Only bare text, which has no buttons, holds so long an explanation under so small a total.
    assert ("Ask again" in answer.buttons) == ("code_language_refused" in outcome)


async def test_blocks_on_which_slack_always_fails_do_not_hold_up_the_thread(world):
    for method in ("chat.update", "chat.postMessage"):
        world.slack.fail(
            method, error="internal_error", times=None, when=lambda call: "data_table" in str(call)
        )
    script(world, *TABLE)
    _, answer = await world.answered("Orders by region")
    assert "9007199254740995" in answer.plain
    assert "Ask again" in answer.buttons


async def test_an_ending_that_cannot_replace_its_progress_is_posted_in_its_place(world):
    world.slack.unconfirmed.block_mismatch = True
    # Only bare text is left for the ending, and the progress had rich text.
    world.slack.fail("chat.update", error="invalid_blocks", times=3, when=lambda call: ANSWERED in str(call))
    await edited_answer(world)
    assert "block_mismatch" in {call.error for call in slack_calls(world, "chat.update")}


async def test_no_edit_holds_a_link_that_slack_could_fetch(world):
    explanation = "See [this](https://example.com/?rows=1), <https://example.com/b|b> or www.example.com."
    for refused_blocks in (set(), {"data_table", "table", "context_actions", "rich_text_section"}):
        world.slack.unconfirmed.blocks_refused_by = {"chat.update": refused_blocks}
        answer = await edited_answer(world, explanation=explanation)
        assert bool(answer.blocks) != bool(refused_blocks)
    assert [line for line in world.slack.violations if line.startswith("unfurl")] == []


@pytest.mark.parametrize("fails", [False, True])
async def test_a_question_about_a_message_that_has_gone_is_still_answered(world, fails):
    slack = world.slack
    slack.unconfirmed.reply_to_missing_root_fails = fails
    remark = await slack.say(world.ben, world.data, "Revenue by region")
    await slack.shortcut(world.ana, remark, "ask_about")
    await world.until(lambda: (modal := slack.modal(world.ana)) and modal.callback_id)
    await slack.delete(remark)
    await slack.delivered()
    await slack.submit(world.ana)
    await world.shown(slack.dm(world.ana) if fails else world.data, ANSWERED)


async def test_a_mention_in_a_group_dm_is_answered_once_whichever_events_it_causes(world):
    group = world.slack.add_group_dm(world.ana, world.ben)
    for both in (False, True):
        world.slack.unconfirmed.app_mention_in_group_dms = both
        question, _ = await world.answered(f"revenue [{both}]", channel=group)
        assert len(question.events) == 1 + both
    await world.settled()
    assert queries(world) == ["revenue [False]", "revenue [True]"]


async def test_a_throttled_notice_spends_no_history_call(world):
    slack = world.slack
    slack.unconfirmed.history_restricted = True
    slack.fail("chat.postMessage", retry_after=1, times=2)
    await slack.say(world.ana, slack.dm(world.ana), "help")
    await world.shown(slack.dm(world.ana), "Ask me a data question")
    assert slack_calls(world, "conversations.history") == []


async def test_an_answer_with_no_room_for_a_placeholder_needs_no_thread_status(world):
    slack = world.slack
    slack.unconfirmed.thread_status_works = False
    slack.fail("chat.postMessage", retry_after=2)
    gates = [world.factql.pause_after("sql") for _ in range(4)]
    questions = [await world.mention(f"revenue [{n}]") for n in range(4)]
    await world.until(lambda: slack_calls(world, "assistant.threads.setStatus"))
    for gate in gates:
        gate.release()
    await world.settled()
    assert "method_deprecated" in {call.error for call in slack_calls(world, "assistant.threads.setStatus")}
    assert [[ANSWERED in m.plain for m in world.from_bot(each)] for each in questions] == [[True]] * 4


async def test_on_grid_the_whole_organisation_may_ask_and_only_this_workspaces_admins_are_admins(stage):
    slack = stage.slack
    slack.enterprise_id = "E0SAMPLE01"
    cai, dee = slack.add_user("Cai Sample", admin=True), slack.add_user("Dee Sample", external=True)
    slack.users[cai].sibling = True
    await stage.start()

    await stage.mention("revenue [outsider]", user=dee)
    await stage.shown(stage.data, "only answer members of the organisation", dee)
    _, theirs = await stage.answered("revenue [sibling]", user=cai)
    _, ours = await stage.answered("revenue [here]", user=stage.ben)
    assert queries(stage) == ["revenue [sibling]", "revenue [here]"]

    await refused(stage, cai, ours, "Delete", "or an admin")
    await slack.click(stage.ana, theirs, "Delete")
    await stage.until(lambda: theirs.deleted)


async def test_word_of_dropped_events_is_acknowledged_and_logged(world, monkeypatch):
    monkeypatch.setattr(events, "EVENTS_AN_HOUR", 1)
    for words in ("one", "two"):
        await world.slack.say(world.ben, world.data, words)
    await world.slack.delivered()
    assert sorted(ack.kind for ack in world.slack.acks) == ["app_rate_limited", "message"]
    assert "Slack is dropping events" in world.bot.log


async def test_slacks_unsigned_certificate_probe_gets_a_200_and_starts_nothing(stage):
    bot = await stage.start(SLACK_APP_TOKEN=None, SLACK_SIGNING_SECRET=stage.slack.signing_secret)
    stage.slack.request_url = bot.url + EVENTS_PATH
    command = {"command": "/ask", "text": "revenue", "user_id": stage.ana, "channel_id": stage.data}
    command |= {"trigger_id": "1.2", "response_url": f"{stage.slack.base_url}/respond/none"}
    async with aiohttp.ClientSession() as session:
        for form, status in (({"token": "legacy", "ssl_check": "1"}, 200), (command, 401)):
            async with session.post(stage.slack.request_url, data=form) as response:
                assert response.status == status
        async with session.post(stage.slack.request_url, data=command | {"ssl_check": "1"}) as response:
            assert await response.text() == ""
    assert stage.sql("SELECT count(*) FROM turns") == [(0,)]

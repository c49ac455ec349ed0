"""The stand-in's Web API, called through Slack's own client."""

from contextlib import suppress
from pathlib import Path

import aiohttp
import pytest
import yaml
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from bot.sandbox.slack import SlackSandbox
from bot.sandbox.slack.limits import Limits

MANIFEST = yaml.safe_load((Path(__file__).parents[2] / "manifest.yml").read_text())


@pytest.fixture
async def slack():
    async with SlackSandbox(MANIFEST, rate_limits=False) as sandbox:
        yield sandbox


@pytest.fixture
def client(slack):
    return AsyncWebClient(slack.bot_token, base_url=slack.api_url, retry_handlers=[])


@pytest.fixture
def ana(slack):
    return slack.add_user("ana", admin=True, tz="Europe/Lisbon")


@pytest.fixture
def data(slack):
    return slack.add_channel("data")


async def refusal(call):
    with pytest.raises(SlackApiError) as raised:
        await call
    return raised.value.response


async def error(call):
    return (await refusal(call))["error"]


def section(text):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text}}


async def test_tokens_and_scopes_are_checked(slack, client, ana):
    identity = await client.auth_test()
    assert identity["user_id"] == slack.bot_user_id
    assert set(identity.headers["x-oauth-scopes"].split(",")) == slack.scopes
    assert await error(client.auth_test(token="xoxb-wrong")) == "invalid_auth"
    assert await error(client.apps_connections_open(app_token=slack.bot_token)) == "not_allowed_token_type"
    assert await error(client.api_call("chat.invented")) == "unknown_method"

    assert (await client.users_info(user=ana))["user"]["tz"] == "Europe/Lisbon"
    slack.scopes.remove("users:read")
    assert (await refusal(client.users_info(user=ana)))["needed"] == "users:read"
    assert slack.violations[-1] == "missing_scope: users:read"
    slack.revoke_token()
    assert await error(client.auth_test()) == "token_revoked"


async def test_a_message_keeps_its_versions_until_deleted(slack, client, data):
    ts = (await client.chat_postMessage(channel=data, text="n", blocks=[section("Working")]))["ts"]
    await client.chat_update(channel=data, ts=ts, text="Done")
    [message] = slack.messages(data)
    assert [version.plain for version in message.versions] == ["Working", "Done"]
    await client.chat_delete(channel=data, ts=ts)
    assert slack.messages(data) == []
    assert await error(client.chat_update(channel=data, ts=ts, text="x")) == "message_not_found"


async def test_a_refused_block_has_slacks_error_shape(slack, client, data):
    response = await refusal(client.chat_postMessage(channel=data, text="n", blocks=[section("x" * 3001)]))
    detail = "must be less than 3001 characters [json-pointer:/blocks/0/text/text]"
    assert response.data == {
        "ok": False,
        "error": "invalid_blocks",
        "errors": [detail],
        "response_metadata": {"messages": [f"[ERROR] {detail}"]},
    }
    assert detail in slack.violations[0]
    slack.refused_blocks = {"section"}
    assert (
        await error(client.chat_postMessage(channel=data, text="n", blocks=[section("x")]))
        == "invalid_blocks"
    )
    assert slack.messages(data) == []


async def test_an_argument_that_is_not_modelled_is_refused_rather_than_ignored(slack, client, data):
    posting = client.chat_postMessage(channel=data, text="n", reply_broadcast=True)
    assert await error(posting) == "invalid_arguments"
    assert "reply_broadcast" in slack.violations[0]


async def test_the_bot_writes_only_where_it_may(slack, client, ana, data):
    ben = slack.add_user("ben")
    slack.channels[data].archived = True
    for channel, expected in {
        data: "is_archived",
        slack.add_channel("open", bot_is_member=False): "not_in_channel",
        slack.add_channel("closed", private=True, bot_is_member=False): "channel_not_found",
        slack.add_people_dm(ana, ben): "channel_not_found",
    }.items():
        assert await error(client.chat_postMessage(channel=channel, text="x")) == expected
    small = slack.add_channel("small", members=[ana])
    assert await error(client.chat_postEphemeral(channel=small, user=ben, text="x")) == "user_not_in_channel"
    theirs = await slack.say(ana, small, "mine")
    assert await error(client.chat_update(channel=small, ts=theirs.ts, text="x")) == "cant_update_message"
    assert (await client.chat_postMessage(channel=ana, text="x"))["channel"] == slack.dm(ana)
    assert (await client.conversations_open(users=ana))["channel"]["id"] == slack.dm(ana)


@pytest.mark.filterwarnings("ignore:assistant.threads.setStatus is deprecated")
async def test_an_ephemeral_in_a_thread_shows_only_once_it_has_replies(slack, client, ana, data):
    root = await slack.say(ana, data, "question")
    await client.assistant_threads_setStatus(channel_id=data, thread_ts=root.ts, status="is thinking")
    await client.chat_postEphemeral(channel=data, user=ana, thread_ts=root.ts, text="lost")
    assert slack.thread_status(data, root.ts) == "is thinking"
    await client.chat_postMessage(channel=data, thread_ts=root.ts, text="reply")
    await client.chat_postEphemeral(channel=data, user=ana, thread_ts=root.ts, text="seen")
    assert slack.thread_status(data, root.ts) is None
    assert [m.text for m in slack.messages(data, viewer=ana, thread_ts=root.ts)] == [
        "question",
        "reply",
        "seen",
    ]
    assert [m.text for m in slack.messages(data)] == ["question", "reply"]
    assert [m.text for m in slack.unseen] == ["lost"]


async def test_pings_and_previews_are_recorded(slack, client, data):
    link = "https://example.com/?rows=12"
    await client.chat_postMessage(channel=data, text=link, unfurl_links=False, unfurl_media=False)
    assert slack.violations == []
    await client.chat_postMessage(channel=data, text=f"<!here> {link}", unfurl_links=False)
    assert slack.violations == ["ping: <!here> in chat.postMessage", f"unfurl: {link} in chat.postMessage"]


async def test_reading_is_paged(slack, client, ana, data):
    root = await slack.say(ana, data, "root")
    for number in range(4):
        await slack.say(ana, data, str(number), thread_ts=root.ts)
    pages = [
        page["messages"]
        async for page in await client.conversations_replies(channel=data, ts=root.ts, limit=2)
    ]
    assert [[m["text"] for m in page] for page in pages] == [["root", "0"], ["1", "2"], ["3"]]
    members = [page["members"] async for page in await client.conversations_members(channel=data, limit=1)]
    assert members == [[ana], [slack.bot_user_id]]

    await client.chat_postMessage(channel=data, text="top")
    newest, oldest = (await client.conversations_history(channel=data))["messages"]
    assert (newest["text"], oldest["reply_count"]) == ("top", 4)
    assert (await client.conversations_history(channel=data, oldest=root.ts))["messages"] == [newest]
    slack.channels[data].ext_shared = True
    assert (await client.conversations_info(channel=data))["channel"]["is_ext_shared"]


async def test_a_shared_file_gets_its_own_message(slack, client, data):
    upload = await client.files_upload_v2(channel=data, filename="rows.csv", content="é,1")
    [message] = await slack.until(lambda: slack.messages(data))
    assert (message.plain, message.files[0].content) == ("rows.csv", "é,1".encode())
    await client.files_delete(file=upload["file"]["id"])
    assert slack.files[upload["file"]["id"]].deleted
    assert slack.messages(data) == []


async def test_a_fresh_upload_is_not_yet_an_image(slack, client, data):
    slack.unconfirmed.file_ready_after = 600
    upload = await client.files_upload_v2(filename="chart.png", content=b"png")
    blocks = [{"type": "image", "alt_text": "Chart", "slack_file": {"id": upload["file"]["id"]}}]
    response = await refusal(client.chat_postMessage(channel=data, text="n", blocks=blocks))
    assert response["errors"][0].startswith("invalid slack file")
    slack.unconfirmed.file_ready_after = 0
    await client.chat_postMessage(channel=data, text="n", blocks=blocks)
    assert [m.plain for m in slack.messages(data)] == ["Chart"]


async def test_too_many_edits_get_a_429(slack, client, data):
    slack.rate_limits = True
    ts = (await client.chat_postMessage(channel=data, text="x"))["ts"]
    for number in range(50):
        await client.chat_update(channel=data, ts=ts, text=str(number))
    response = await refusal(client.chat_update(channel=data, ts=ts, text="late"))
    assert (response.status_code, response["error"]) == (429, "ratelimited")
    assert 1 <= int(response.headers["Retry-After"]) <= 60
    assert slack.messages(data)[0].text == "49"


def test_the_window_slides():
    limits = Limits()
    assert [limits.take("chat.update", 2, None, now) for now in (0, 30, 45, 60, 61)] == [0, 0, 15, 0, 29]


def test_posts_are_limited_by_channel_and_by_workspace():
    limits = Limits()
    assert [limits.take("chat.postMessage", 5, "a", now) for now in (0, 0, 0, 0.5, 1)] == [0, 0, 0, 0.5, 0]
    assert [limits.take("chat.postMessage", 5, "b", 1) for _ in range(2)] == [0, 59]


async def test_faults_come_before_or_after_the_write(slack, client, data):
    slack.fail("chat.postMessage", status=503, when=lambda arguments: arguments["text"] == "never")
    slack.fail("chat.postMessage", drop=True, after_effect=True)
    with pytest.raises(aiohttp.ClientError):
        await client.chat_postMessage(channel=data, text="written")
    assert (await refusal(client.chat_postMessage(channel=data, text="never"))).status_code == 503
    slack.fail("*", retry_after=7, times=None)
    for _ in range(2):
        assert (await refusal(client.auth_test())).headers["Retry-After"] == "7"
    slack.heal()
    await client.chat_postMessage(channel=data, text="healed")
    assert [m.text for m in slack.messages(data)] == ["written", "healed"]
    assert [call.status for call in slack.calls] == [0, 503, 429, 429, 200]


async def test_random_faults_repeat_with_their_seed(slack, client):
    for _ in range(2):
        slack.fail_randomly(7, rate=0.5)
        for _ in range(20):
            with suppress(SlackApiError, aiohttp.ClientError):
                await client.auth_test()
    errors = [call.error for call in slack.calls]
    assert errors[:20] == errors[20:]
    assert None in errors and len(set(errors)) > 3

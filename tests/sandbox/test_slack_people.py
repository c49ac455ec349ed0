"""What people do reaches a plain Bolt app, over Socket Mode and over HTTP."""

import asyncio
from contextlib import asynccontextmanager
from pathlib import Path
from types import SimpleNamespace

import aiohttp
import pytest
import yaml
from aiohttp.test_utils import TestServer as LoopbackServer
from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.webhook.async_client import AsyncWebhookClient

from bot.sandbox.slack import NotAcknowledged, SlackSandbox

MANIFEST = yaml.safe_load((Path(__file__).parents[2] / "manifest.yml").read_text())


def pt(text):
    return {"type": "plain_text", "text": text}


def option(value):
    return {"text": pt(value.title()), "value": value}


def field(block_id, kind, *, dispatch=False, **element):
    element = {"type": kind, "action_id": "it", **element}
    return {
        "type": "input",
        "block_id": block_id,
        "label": pt("L"),
        "dispatch_action": dispatch,
        "element": element,
    }


BUTTON = {"type": "button", "action_id": "again", "text": pt("Ask again"), "value": "q1"}
THUMBS = {
    "type": "feedback_buttons",
    "action_id": "rate",
    "positive_button": option("good"),
    "negative_button": option("bad"),
}
CONTROLS = [
    {
        "type": "actions",
        "elements": [BUTTON, {"type": "overflow", "action_id": "more", "options": [option("csv")]}],
    },
    {"type": "context_actions", "elements": [THUMBS]},
]
FORM = {
    "type": "modal",
    "title": pt("Schedule"),
    "submit": pt("Save"),
    "blocks": [
        field("every", "static_select", dispatch=True, options=[option("day"), option("week")]),
        field("at", "timepicker", initial_time="09:00"),
        field("above", "number_input", is_decimal_allowed=False),
    ],
}


@asynccontextmanager
async def connect(slack, app, transport):
    if transport == "http":
        async with LoopbackServer(app.web_app()) as server:
            slack.request_url = str(server.make_url("/slack/events"))
            yield
        return
    handler = AsyncSocketModeHandler(app, slack.app_token)
    await handler.connect_async()
    await slack.connected()
    yield
    await handler.close_async()


@pytest.fixture
async def slack():
    async with SlackSandbox(MANIFEST, rate_limits=False) as sandbox:
        yield sandbox


@pytest.fixture
def ana(slack):
    return slack.add_user("ana")


@pytest.fixture
def data(slack):
    return slack.add_channel("data")


@pytest.fixture(params=["socket", "http"])
async def app(slack, request):
    """Records each payload, and acknowledges it with `reply`."""
    client = AsyncWebClient(slack.bot_token, base_url=slack.api_url)
    bolt = AsyncApp(client=client, signing_secret=slack.signing_secret, ignoring_self_events_enabled=False)
    app = SimpleNamespace(client=client, bodies=[], reply={})

    @bolt.use
    async def record(body, ack):
        app.bodies.append(body)
        return await ack(app.reply or "")

    async with connect(slack, bolt, request.param):
        yield app


async def events(slack, app):
    await slack.delivered()
    bodies, app.bodies = sorted(app.bodies, key=lambda body: body["event_id"]), []
    return [body["event"] for body in bodies]


async def test_a_mention_is_two_events_and_so_is_its_edit(slack, app, ana, data):
    message = await slack.say(ana, data, f"{slack.mention} orders &gt; 100?")
    mention, twin = await events(slack, app)
    assert (mention["type"], twin["type"], twin["channel_type"]) == ("app_mention", "message", "channel")
    assert mention["ts"] == twin["ts"] == message.ts
    assert mention["blocks"][0]["elements"][0]["elements"][1]["text"] == " orders > 100?"

    slack.unconfirmed.app_mention_first = False
    await slack.edit(message, f"{slack.mention} refunds")
    changed, again = await events(slack, app)
    assert (changed["subtype"], changed["previous_message"]["text"]) == ("message_changed", mention["text"])
    assert (again["type"], again["ts"], again["edited"]["user"]) == ("app_mention", message.ts, ana)
    await slack.redeliver(message)
    assert await events(slack, app) == [mention, twin]


async def test_only_subscribed_events_from_the_bots_conversations_arrive(slack, app, ana, data):
    slack.subscribed.remove("message.channels")
    await slack.say(ana, data, "chatter")
    await slack.say(ana, slack.add_channel("elsewhere", bot_is_member=False), slack.mention)
    await slack.say(ana, slack.dm(ana), slack.mention)
    await slack.open_home(ana)
    assert [event["type"] for event in await events(slack, app)] == ["message", "app_home_opened"]


async def test_the_bot_hears_itself_and_a_deleted_root_is_a_tombstone(slack, app, ana, data):
    root = await slack.say(ana, data, "root")
    reply = await app.client.chat_postMessage(channel=data, thread_ts=root.ts, text="reply")
    await slack.delete(root)
    await app.client.chat_delete(channel=data, ts=reply["ts"])
    _, own, tombstone, deleted = await events(slack, app)
    assert own["bot_id"] and own["parent_user_id"] == ana
    assert tombstone["message"]["subtype"] == "tombstone"
    assert deleted["deleted_ts"] == reply["ts"]


async def test_a_commands_response_url_adds_five_messages_and_replaces_none(slack, app, ana):
    absent = slack.add_channel("absent", bot_is_member=False)
    app.reply = {"text": "ack"}
    assert await slack.command(ana, absent, "top products") == {"text": "ack"}
    assert (app.bodies[0]["command"], app.bodies[0]["text"]) == ("/ask", "top products")
    hook = AsyncWebhookClient(app.bodies[0]["response_url"])
    statuses = [(await hook.send(text=str(n), replace_original=True)).status_code for n in range(6)]
    assert statuses == [200] * 5 + [404]
    assert [m.text for m in slack.messages(absent, viewer=ana)] == ["ack", "0", "1", "2", "3", "4"]
    assert slack.messages(absent) == []


async def test_clicks_carry_their_value_and_can_replace_the_original(slack, app, ana, data):
    await app.client.chat_postEphemeral(channel=data, user=ana, text="n", blocks=CONTROLS)
    [message] = slack.messages(data, viewer=ana)
    assert message.buttons == ["Ask again", "Csv", "Good", "Bad"]
    await slack.click(ana, message, "Ask again")
    await slack.click(ana, message, "again", value="forged")
    await slack.click(ana, message, "Bad")
    await slack.click(ana, message, "Csv")
    clicked = [body["actions"][0] for body in app.bodies]
    assert [each.get("selected_option", each)["value"] for each in clicked] == ["q1", "forged", "bad", "csv"]
    with pytest.raises(LookupError):
        await slack.click(slack.add_user("ben"), message, "Ask again")

    hook = AsyncWebhookClient(app.bodies[0]["response_url"])
    await hook.send(text="replaced", replace_original=True)
    assert message.plain == "replaced"
    await hook.send(delete_original=True)
    assert slack.messages(data, viewer=ana) == []
    slack.response_url_seconds = 0
    assert "expired_url" in (await hook.send(text="late")).body


async def test_a_form_is_opened_once_then_filled_in_and_submitted(slack, app, ana, data):
    await slack.shortcut(ana, await slack.say(ana, data, "hello"), "ask_about")
    trigger_id = next(body["trigger_id"] for body in app.bodies if body["type"] == "message_action")
    opened = (await app.client.views_open(trigger_id=trigger_id, view=FORM))["view"]
    with pytest.raises(SlackApiError, match="exchanged_trigger_id"):
        await app.client.views_open(trigger_id=trigger_id, view=FORM)
    await slack.delivered()

    await slack.change(ana, "every", "Week")
    assert app.bodies[-1]["actions"][0]["selected_option"]["value"] == "week"
    await app.client.views_update(view_id=opened["id"], hash=opened["hash"], view=FORM)
    with pytest.raises(SlackApiError, match="hash_conflict"):
        await app.client.views_update(view_id=opened["id"], hash=opened["hash"], view=FORM)
    for unsendable in ({}, {"above": 1.5}):
        with pytest.raises(ValueError, match="above"):
            await slack.submit(ana, unsendable)

    app.reply = {"response_action": "errors", "errors": {"above": "Too low"}}
    await slack.submit(ana, {"above": 0})
    assert "Too low" in slack.modal(ana).plain
    app.reply = {}
    await slack.submit(ana, {"above": 12})
    assert slack.modal(ana) is None
    assert {name: each["it"] for name, each in app.bodies[-1]["view"]["state"]["values"].items()} == {
        "every": {"type": "static_select", "selected_option": option("week")},
        "at": {"type": "timepicker", "selected_time": "09:00"},
        "above": {"type": "number_input", "value": "12"},
    }


async def test_home_takes_clicks_whose_triggers_expire(slack, app, ana):
    await app.client.views_publish(user_id=ana, view={"type": "home", "blocks": CONTROLS[:1]})
    await slack.click(ana, slack.home(ana), "Ask again")
    [body] = app.bodies
    assert body["view"]["type"] == "home" and "response_url" not in body
    slack.trigger_seconds = 0
    with pytest.raises(SlackApiError, match="expired_trigger_id"):
        await app.client.views_open(trigger_id=body["trigger_id"], view=FORM)


@asynccontextmanager
async def bare_socket(slack):
    client = AsyncWebClient(base_url=slack.api_url)
    url = (await client.apps_connections_open(app_token=slack.app_token))["url"]
    async with aiohttp.ClientSession() as session, session.ws_connect(url, autoping=False) as socket:
        assert (await socket.receive_json())["type"] == "hello"
        yield socket


async def test_an_event_sent_to_nobody_is_retried_and_a_command_is_not(slack, ana):
    slack.ack_timeout, slack.retry_delays = 0.02, (0,) * 1000
    await slack.say(ana, slack.dm(ana), "anyone?")
    with pytest.raises(NotAcknowledged):
        await slack.command(ana, slack.dm(ana), "help")
    slack.ack_timeout = 1
    async with bare_socket(slack) as socket:
        ignored = await socket.receive_json()
        slack.ack_timeout = 60
        envelope = await socket.receive_json()
        assert envelope["payload"] == ignored["payload"]
        assert envelope["retry_attempt"] == ignored["retry_attempt"] + 1 > 1
        await socket.send_json({"envelope_id": envelope["envelope_id"]})
        await slack.delivered()
    assert [ack.kind for ack in slack.acks] == ["message"]


async def test_payloads_are_spread_over_connections_until_they_drop(slack, ana):
    async with bare_socket(slack) as first, bare_socket(slack) as second:
        for text in "ab":
            await slack.say(ana, slack.dm(ana), text)
        envelopes = await asyncio.gather(first.receive_json(), second.receive_json())
        assert {envelope["payload"]["event"]["text"] for envelope in envelopes} == {"a", "b"}
        slack.drop_sockets()
        assert (await first.receive()).type in (aiohttp.WSMsgType.CLOSED, aiohttp.WSMsgType.ERROR)
        assert slack.connections == 0


async def test_pings_are_answered_unless_switched_off(slack, ana):
    async with bare_socket(slack) as socket:
        slack.answer_pings = False
        await socket.ping(b"ignored")
        # Frames are read in order, so once this ack is in, the ping has been seen.
        await slack.say(ana, slack.dm(ana), "marker")
        await socket.send_json({"envelope_id": (await socket.receive_json())["envelope_id"]})
        await slack.delivered()
        slack.answer_pings = True
        await socket.ping(b"answered")
        assert (await socket.receive()).data == b"answered"

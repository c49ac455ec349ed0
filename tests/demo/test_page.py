"""The page alone: the test plays the bot."""

import time

import pytest
from playwright.async_api import expect
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from bot.sandbox.slack import Change
from tests.support.browser import PHONE, Chat, button, from_bot, rows


def plain(text):
    return {"type": "plain_text", "text": text}


def option(text):
    return {"text": plain(text), "value": text.lower()}


def code(text):
    part = {"type": "rich_text_preformatted", "language": "sql", "elements": [{"type": "text", "text": text}]}
    return {"type": "rich_text", "elements": [part]}


def folded(title, block):
    fold = {"is_collapsible": True, "default_collapsed": True}
    return {"type": "container", "title": plain(title), "child_blocks": [block], **fold}


def data_table(figures, page_size=5):
    head = [{"type": "raw_text", "text": name} for name in ("Name", "Orders")]
    body = [
        [{"type": "raw_text", "text": name}, {"type": "raw_number", "value": value, "text": str(value)}]
        for name, value in figures.items()
    ]
    return {"type": "data_table", "caption": "Orders", "page_size": page_size, "rows": [head, *body]}


def chart(kind, figures):
    points = [{"label": label, "value": value} for label, value in figures.items()]
    axes = {"series": [{"name": "Orders", "data": points}], "axis_config": {"categories": list(figures)}}
    shape = {"segments": points} if kind == "pie" else axes
    return {"type": "data_visualization", "title": kind, "chart": {"type": kind, **shape}}


@pytest.fixture
async def chat(window, address):
    return await Chat.open(window, address)


@pytest.fixture
def post(scene):
    channel = scene.channels_of(scene.people[0])[0]
    return lambda *blocks, **more: scene.slack.post(
        channel, scene.slack.bot_user_id, "", list(blocks), **more
    )


async def test_an_edit_keeps_the_readers_sort_page_fold_draft_and_scroll(scene, chat, post):
    blocks = [data_table({"a": 100, "b": 9, "c": 20}, page_size=2), folded("SQL", code("SELECT 'x' -- why"))]
    message = post(*({**block, "block_id": f"first{n}"} for n, block in enumerate(blocks)))
    for _ in range(30):
        post({"type": "header", "text": plain("Later")})
    shown, messages = from_bot(chat.channel).first, chat.channel.get_by_role("log")
    await expect(from_bot(chat.channel)).to_have_count(31)
    await button(shown, "Orders").click()
    assert await rows(shown) == [["b", "9"], ["c", "20"]]
    await button(shown, "Next page").click()
    await button(shown, "SQL").click()
    await chat.channel.get_by_role("textbox").fill("half a thought")
    scrolled = await messages.evaluate("list => list.scrollTop")

    edited = [*blocks, {"type": "context", "elements": [plain("Done")]}]
    scene.slack.rewrite(message, "", [{**block, "block_id": f"second{n}"} for n, block in enumerate(edited)])

    await expect(shown).to_contain_text("Done")
    assert await rows(shown) == [["a", "100"]]
    assert await shown.locator("pre").inner_text() == "SELECT 'x' -- why"
    await expect(shown.locator(".code-keyword")).to_be_visible()
    await expect(chat.channel.get_by_role("textbox")).to_have_value("half a thought")
    await expect(chat.channel.get_by_role("textbox")).to_be_focused()
    assert await messages.evaluate("list => list.scrollTop") == scrolled


async def test_outside_text_stays_text(chat, post):
    markup = "<img src=x><b>1</b>"
    link = {"type": "mrkdwn", "text": "<javascript:void(0)|here> &lt;b&gt; 2*3*4"}
    post(data_table({markup: 1}), chart("bar", {markup: 1}), code(markup), {"type": "section", "text": link})
    await chat.say(chat.channel, markup)

    shown = from_bot(chat.channel)
    await expect(chat.channel.locator(".message .text")).to_have_text(markup)
    assert await rows(shown) == [[markup, "1"]]
    await expect(shown).to_contain_text("here <b> 2*3*4")
    await expect(chat.channel.locator(".message-body :is(b, img, a[href])")).to_have_count(0)


async def test_every_chart_draws_each_point_and_fits_a_phone(chat, post):
    await chat.page.set_viewport_size(PHONE)
    figures = {f"Category number {n}": n for n in range(1, 13)}
    for kind in ("bar", "line", "area", "pie"):
        post(chart(kind, figures))

        drawing = chat.channel.get_by_role("img", name=kind)
        await expect(drawing.locator("title")).to_have_count(12)
        await expect(drawing).to_be_in_viewport(ratio=1)


async def test_no_date_is_cut_off_at_a_phones_edge(chat, post):
    await chat.page.set_viewport_size(PHONE)
    post(chart("line", {f"2026-12-{day}": day for day in range(10, 20)}))

    frame = chat.channel.locator(".block-data_visualization")
    await expect(frame.locator("svg")).to_be_in_viewport(ratio=1)
    await expect(frame.locator("text", has_text="2026-12").last).to_be_in_viewport(ratio=1)


async def test_a_private_message_is_marked_and_only_its_reader_sees_it(scene, chat, post):
    post({"type": "header", "text": plain("For Ana")}, visible_to=scene.people[0])
    await expect(from_bot(chat.channel)).to_contain_text("Only visible to you")

    await chat.become("Ben Sample")

    await expect(from_bot(chat.channel)).to_have_count(0)


async def test_a_person_mentions_edits_and_deletes(scene, chat):
    composer, mine = chat.channel.get_by_role("textbox"), chat.channel.locator(".message")
    await composer.fill("@b")
    await composer.press("Tab")
    await composer.press_sequentially("is 1 < 2?\n")
    await expect(mine.locator(".text")).to_have_text("@Ben Sample is 1 < 2?")
    [message] = scene.slack.messages(scene.channels_of(scene.people[0])[0])
    assert message.text == f"<@{scene.people[1]}> is 1 &lt; 2?"

    await chat.pick(mine, "Edit message")
    await expect(mine.get_by_role("textbox")).to_have_value("@ben is 1 < 2?")
    await mine.get_by_role("textbox").fill("never mind")
    await button(mine, "Save").click()
    await expect(mine.locator(".text")).to_have_text("never mind (edited)")

    await chat.pick(mine, "Delete message…")
    await button(chat.dialog, "Delete").click()
    await expect(mine).to_have_count(0)


async def test_a_questions_thread_opens_only_once_the_bot_is_at_work_in_it(scene, chat, post):
    await chat.say(chat.channel, "@factbot revenue")
    await expect(chat.channel.locator(".message")).to_have_count(1)
    post({"type": "header", "text": plain("Sign in first")}, visible_to=scene.people[0])
    await expect(from_bot(chat.channel)).to_be_visible()
    await expect(chat.thread).to_have_count(0)

    [question] = scene.slack.messages(scene.channels_of(scene.people[0])[0])
    scene.slack.statuses[question.channel, question.ts] = ("is working…", time.monotonic())
    scene.slack.announce(Change("status", question.channel))

    await expect(chat.thread.get_by_role("status")).to_have_text("factbot is working…")


def form(note):
    elements = {
        "Why": {"type": "plain_text_input"},
        "How often": {"type": "static_select", "options": [option("Daily"), option("Weekly")]},
        "When": {"type": "radio_buttons", "options": [option("Always"), option("Changes")]},
        "Time": {"type": "timepicker", "initial_time": "09:00"},
        "Limit": {"type": "number_input", "is_decimal_allowed": True},
        "Where": {"type": "conversations_select"},
    }
    inputs = [
        {"type": "input", "block_id": name, "label": plain(name), "element": {**element, "action_id": name}}
        | {"dispatch_action": name == "How often"}
        for name, element in elements.items()
    ]
    blocks = [*inputs, {"type": "context", "elements": [plain(note)]}]
    frame = {"title": plain("Form"), "submit": plain("Save"), "callback_id": "form"}
    return {"type": "modal", "blocks": blocks, **frame}


async def test_a_menu_opens_a_form_that_updates_shows_errors_and_submits(scene, chat, post):
    slack, submitted = scene.slack, {}
    app = AsyncApp(client=AsyncWebClient(slack.bot_token, base_url=slack.api_url))

    @app.action("menu")
    async def open_form(ack, body, action, client):
        await client.views_open(trigger_id=body["trigger_id"], view=form(action["selected_option"]["value"]))
        await ack()

    @app.action("How often")
    async def update_form(ack, body, action, client):
        await ack()
        await client.views_update(view_id=body["view"]["id"], view=form(action["selected_option"]["value"]))

    @app.view("form")
    async def save(ack, view):
        submitted.update({name: entry[name] for name, entry in view["state"]["values"].items()})
        refusal = {"response_action": "errors", "errors": {"Limit": "Too low"}}
        await ack(**(refusal if submitted["Limit"]["value"] == "1" else {}))

    handler = AsyncSocketModeHandler(app, slack.app_token)
    await handler.connect_async()
    try:
        menu = {"type": "overflow", "action_id": "menu", "options": [option("One"), option("Two")]}
        post({"type": "actions", "elements": [menu]})
        await button(chat.channel, "More options").click()
        await chat.page.get_by_role("menuitem", name="Two").click()
        await expect(chat.dialog.locator(".block-context")).to_have_text("two")

        await chat.dialog.get_by_label("Why").fill("because")
        await chat.dialog.get_by_label("How often").select_option("Weekly")
        await expect(chat.dialog.locator(".block-context")).to_have_text("weekly")
        await chat.dialog.get_by_label("Changes").check()
        await chat.dialog.get_by_label("Limit").press_sequentially("1")
        await chat.dialog.get_by_label("Where").select_option("# data")
        await button(chat.dialog, "Save").click()
        await expect(chat.dialog.get_by_role("alert")).to_have_text("Too low")
        await chat.dialog.get_by_label("Limit").fill("10.50")
        await button(chat.dialog, "Save").click()
        await expect(chat.dialog).to_have_count(0)
    finally:
        await handler.close_async()

    assert submitted["Why"]["value"] == "because"
    assert submitted["How often"]["selected_option"]["value"] == "weekly"
    assert submitted["When"]["selected_option"]["value"] == "changes"
    assert submitted["Time"]["selected_time"] == "09:00"
    assert submitted["Limit"]["value"] == "10.50"
    assert submitted["Where"]["selected_conversation"] == scene.channels_of(scene.people[0])[0]

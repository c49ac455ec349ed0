"""Opening, redrawing and receiving forms, and the message shortcut."""

import asyncio
import contextlib
import json
from collections.abc import Awaitable, Mapping
from typing import Any

from slack_bolt.async_app import AsyncAck, AsyncApp
from sqlalchemy.orm import Session

from bot.core import markup
from bot.core.prefixes import split_prefixes
from bot.core.values import clean
from bot.render import schedule_form
from bot.render.blocks import Block, paragraph
from bot.render.forms import Form, about_form, entered, message_modal
from bot.slack.api import Refusal
from bot.slack.audience import Barrier, is_dm
from bot.sources.registry import SOURCE_NAMES
from bot.store import turns
from bot.store.models import Route, Turn, Via
from bot.work import actions, intake, planning, scheduling
from bot.work.context import Denied, Work
from bot.work.errands import Chore, check_person, errand_from, submit

Payload = Mapping[str, Any]

# A trigger lasts 3 seconds.
_PATIENCE_SECONDS = 1.0


def register(app: AsyncApp, work: Work) -> None:
    @app.shortcut(Form.ABOUT.value)
    async def on_shortcut(ack: AsyncAck, body: Payload) -> None:
        work.slack.tasks.spawn(open_when_ready(work, body["trigger_id"], _about(work, body)))
        await ack()

    @app.view(Form.ABOUT.value)
    async def on_about(ack: AsyncAck, body: Payload, view: Payload) -> None:
        asked = split_prefixes(clean(entered(view)["question"]), SOURCE_NAMES)
        if not asked.text:
            await ack(response_action="errors", errors={"question": "Type a question."})
            return
        memo, user = json.loads(view["private_metadata"]), body["user"]["id"]
        fields = {name: memo[name] for name in ("channel", "thread_ts", "route", "response_url")}
        fields |= {"question": asked.text, "source": asked.source}
        turn = intake.new_turn(work, f"form:{view['id']}", user, Via.SHORTCUT, **fields)
        accepted = await work.inbox.write(_ask_in_thread, work, turn)
        work.slack.tasks.spawn(actions.acknowledge(work, accepted))
        await ack()

    @app.view(Form.REASON.value)
    async def on_reason(ack: AsyncAck, body: Payload, view: Payload) -> None:
        if reason := clean(entered(view)["reason"]).strip():
            await _submit(work, Chore.REASON, body, {"reason": reason})
        await ack()

    @app.view(Form.SETTINGS.value)
    async def on_settings(ack: AsyncAck, body: Payload, view: Payload) -> None:
        await _submit(
            work, Chore.SAVE_SETTINGS, body, {name: clean(value) for name, value in entered(view).items()}
        )
        await ack()

    @app.view(Form.SCHEDULE.value)
    async def on_schedule(ack: AsyncAck, body: Payload, view: Payload) -> None:
        values, memo = entered(view), json.loads(view["private_metadata"])
        try:
            schedule_form.rule_in(values, memo["columns"])
            schedule_form.channel_in(values)
        except schedule_form.FormError as error:
            await ack(response_action="errors", errors={error.field_name: str(error)})
            return
        await _submit(work, Chore.SAVE_SCHEDULE, body, {"entered": values, "zone": memo["zone"]})
        await ack()


async def _open(work: Work, trigger_id: str, view: Block) -> str | None:
    """The view's id, unless the trigger had run out."""
    try:
        return str((await work.slack.api.call("views.open", trigger_id=trigger_id, view=view))["view"]["id"])
    except Refusal:
        return None


async def open_when_ready(work: Work, trigger_id: str, build: Awaitable[Block]) -> None:
    """A form that is slow to build opens empty and is filled in, since the trigger won't wait."""

    async def built() -> Block:
        try:
            return await build
        except Denied as denial:
            return message_modal("factbot", paragraph(str(denial)))

    building = asyncio.create_task(built())
    await asyncio.wait([building], timeout=_PATIENCE_SECONDS)
    if building.done():
        await _open(work, trigger_id, building.result())
    else:
        view_id = await _open(work, trigger_id, message_modal("factbot", paragraph("One moment…")))
        view = await building
        if view_id:
            await _update(work, view_id, view)


async def redraw(work: Work, body: Payload) -> None:
    """The schedule form shows the next run, and the fields that its choices call for."""
    view = body["view"]
    memo = json.loads(view["private_metadata"])
    click = errand_from(Chore.SAVE_SCHEDULE, body["user"]["id"], memo)
    await _update(work, view["id"], await scheduling.redraw_form(work, click, entered(view), memo))


async def _update(work: Work, view_id: str, view: Block) -> None:
    with contextlib.suppress(Refusal):
        await work.slack.api.call("views.update", view_id=view_id, view=view)


async def _about(work: Work, body: Payload) -> Block:
    message, channel = body["message"], body["channel"]["id"]
    _, barrier = await asyncio.gather(
        check_person(work, body["user"]["id"], channel), work.slack.audience.barrier(channel)
    )
    route = Route.DIRECT if is_dm(channel) else Route.PLACE
    if barrier in (Barrier.ABSENT, Barrier.UNKNOWN):
        route = Route.PRIVATE
    text = markup.without_mention(message.get("text") or "", work.slack.workspace.bot_user)
    typed = "\n\n".join(filter(None, [text, markup.attached_text(message)[0]]))
    memo = {
        "channel": channel,
        "route": route,
        "thread_ts": message.get("thread_ts") or message["ts"],
        "response_url": body["response_url"],
    }
    return about_form(await planning.decoded(work, clean(typed)), memo)


def _ask_in_thread(session: Session, work: Work, turn: Turn) -> Turn | None:
    thread = work.key(turn.channel, turn.thread_ts or "")
    intake.put_in_thread(turn, thread, turns.in_thread(session, thread))
    return intake.accept(session, work, turn)


async def _submit(work: Work, kind: Chore, body: Payload, details: dict[str, Any]) -> None:
    view = body["view"]
    errand = errand_from(kind, body["user"]["id"], json.loads(view["private_metadata"]))
    errand.details = details
    await work.inbox.write(submit, work, errand, once=view["id"])

"""Buttons and menus. A click's value is only a name for something; the work checks who may touch it."""

import re
from collections.abc import Mapping
from typing import Any

from slack_bolt.async_app import AsyncAck, AsyncApp

from bot.listeners import forms
from bot.render.card import Action
from bot.render.forms import FIELD
from bot.slack.messages import Whereabouts
from bot.store.models import Errand
from bot.work import actions, preferences, scheduling
from bot.work.context import Work
from bot.work.errands import errand_for, submit
from bot.work.workflows import HANDLERS

_VALUE = re.compile(r"(?P<turn>[0-9]{1,18})?(?::(?P<argument>[ -~]{0,150}))?")


def register(app: AsyncApp, work: Work) -> None:
    @app.action(re.compile(""))
    async def on_click(ack: AsyncAck, body: Mapping[str, Any], action: Mapping[str, Any]) -> None:
        name = action["action_id"].partition(":")[0]
        if name == FIELD:
            work.slack.tasks.spawn(forms.redraw(work, body))
        elif click := _click(name, body, action):
            await _take(work, click, body["trigger_id"])
        await ack()


async def _take(work: Work, click: Errand, trigger_id: str) -> None:
    spawn = work.slack.tasks.spawn
    if click.kind in (Action.SCHEDULE, Action.EDIT_SCHEDULE):
        spawn(forms.open_when_ready(work, trigger_id, scheduling.open_form(work, click)))
    elif click.kind == Action.CHANGE_SETTINGS:
        spawn(forms.open_when_ready(work, trigger_id, preferences.form(work, click)))
    elif click.kind in HANDLERS:
        await work.inbox.write(submit, work, click)
        if click.kind == Action.RATE and click.argument == "down":
            spawn(forms.open_when_ready(work, trigger_id, actions.ask_reason(work, click)))


def _click(name: str, body: Mapping[str, Any], action: Mapping[str, Any]) -> Errand | None:
    """None for a control that is not one of ours."""
    value = _VALUE.fullmatch(action.get("value") or (action.get("selected_option") or {}).get("value") or "")
    if value is None or name not in tuple(Action):
        return None
    container, message = body.get("container") or {}, body.get("message") or {}
    thread_ts = message.get("thread_ts") or container.get("thread_ts")
    in_thread = thread_ts if thread_ts != container.get("message_ts") else None
    where = Whereabouts(body["user"]["id"], container.get("channel_id"), in_thread, body.get("response_url"))
    return errand_for(
        Action(name),
        where,
        turn_id=int(value["turn"]) if value["turn"] else None,
        argument=value["argument"] or "",
        # A private message has no lasting address.
        message_ts=None if container.get("is_ephemeral") else container.get("message_ts"),
    )

"""What people do in Slack, and the payloads that it sends to the app."""

import asyncio
import secrets
import time
from contextlib import suppress
from typing import Any

from bot.sandbox.slack import forms
from bot.sandbox.slack.chat import post_response
from bot.sandbox.slack.delivery import Delivery
from bot.sandbox.slack.events import Events
from bot.sandbox.slack.model import APP_ID, DOMAIN, TEAM_ID, Change, Json, Message, Refusal, View
from bot.sandbox.slack.reading import Control, controls
from bot.sandbox.slack.views import settle_submission
from bot.sandbox.slack.wire import message_json, view_json
from bot.sandbox.slack.workspace import ResponseUrl, Trigger, Workspace


async def _handed_over() -> None:
    await asyncio.sleep(0)  # One turn of the loop lets the sockets write.


class People(Workspace):
    def __init__(self, manifest: Json) -> None:
        super().__init__(manifest)
        self._delivery = Delivery(self)
        self._events = Events(self, self._delivery)
        self._stop_events = self.subscribe(self._events.on_change)

    async def say(
        self, user: str, channel: str, text: str, *, thread_ts: str | None = None, **extra: Any
    ) -> Message:
        if channel not in self.channels or user not in self.users:
            raise LookupError(f"{user} and {channel} must be ids from add_user and add_channel")
        message = self.post(channel, user, text, extra.get("blocks", []), thread_ts=thread_ts, extra=extra)
        await _handed_over()
        return message

    async def edit(self, message: Message, text: str) -> None:
        message.extra.pop("blocks", None)
        message.extra["edited"] = {"user": message.user, "ts": self.new_ts()}
        self.rewrite(message, text, [])
        await _handed_over()

    async def delete(self, message: Message) -> None:
        self.remove(message)
        await _handed_over()

    async def redeliver(self, message: Message) -> None:
        """Send a message's events again, as Slack does when an ack is lost."""
        for payload in message.events:
            self._delivery.send_event(payload, first_attempt=1)
        await _handed_over()

    async def open_home(self, user: str, *, tab: str = "home") -> None:
        event: Json = {"type": "app_home_opened", "user": user, "channel": self.dm(user), "tab": tab}
        if view := self.home(user):
            event["view"] = view_json(view)
        self._events.send(event)
        await _handed_over()

    async def command(self, user: str, channel: str, text: str) -> Json:
        """Type the manifest's slash command. `text` is what follows its name."""
        name = self._features(user, "slash_commands")[0]["command"]
        payload = {
            "token": "legacy",
            "api_app_id": APP_ID,
            "team_id": TEAM_ID,
            "team_domain": DOMAIN,
            "channel_id": channel,
            "channel_name": self.channels[channel].name,
            "user_id": user,
            "user_name": self.users[user].name,
            "command": name,
            "text": text,
            "is_enterprise_install": "false",
            "response_url": self._response_url(user, channel),
            "trigger_id": self._trigger(user),
        }
        ack = await self._delivery.ask("slash_commands", payload)
        if ack.get("response_type") == "in_channel":
            self.post(channel, user, f"{name} {text}", [])
        if ack.get("text") or ack.get("blocks"):
            with suppress(Refusal):  # It is among the violations; Slack tells the app nothing.
                post_response(self, "ack", user, channel, ack)
        return ack

    async def shortcut(self, user: str, message: Message, callback_id: str) -> Json:
        if all(shortcut["callback_id"] != callback_id for shortcut in self._features(user, "shortcuts")):
            raise LookupError(f"The manifest has no shortcut {callback_id!r}")
        return await self._interact(
            user,
            "message_action",
            callback_id=callback_id,
            action_ts=self.new_ts(),
            channel={"id": message.channel, "name": self.channels[message.channel].name},
            message_ts=message.ts,
            message=message_json(self, message),
            response_url=self._response_url(user, message.channel),
        )

    async def click(
        self, user: str, target: Message | View, label: str, *, value: str | None = None, stale: bool = False
    ) -> Json:
        """Click the first control with this label or action id.

        `value` replaces the control's own, unless it picks one among several with that label or id.
        `stale` also finds controls that an edit has removed, as on a screen that has not caught up.
        """
        owner = target.user if isinstance(target, View) else target.visible_to
        if owner not in (None, user):
            raise LookupError(f"Only {owner} can see {target}")
        screens = [target.blocks]
        if stale and isinstance(target, Message):
            screens = [version.blocks for version in reversed(target.versions)]
        found = [c for blocks in screens for c in controls(blocks) if label in (c.label, c.action_id)]
        if value is None:
            found = [c for c in found if user in c.element.get("visible_to_user_ids", [user])]
        if not found:
            raise LookupError(
                f"{user} sees nothing to click called {label!r} among {target.buttons} in {target}"
            )
        control = next((c for c in found if c.choice.get("value") == value and value), found[0])
        if isinstance(target, View) and control.element["type"] in ("static_select", "radio_buttons"):
            forms.enter(target, control.block_id, control.choice["value"])
        return await self._act(user, target, _action(control, value))

    async def change(self, user: str, block_id: str, value: Any) -> Json:
        """Set one input of the open modal. The app hears of it only if the block dispatches actions."""
        view = self._open_modal(user)
        forms.enter(view, block_id, value)
        block, _ = forms.inputs(view)[block_id]
        if block["type"] == "input" and not block.get("dispatch_action"):
            return {}
        [(action_id, entered)] = forms.state(view)[block_id].items()
        return await self._act(user, view, {"block_id": block_id, "action_id": action_id, **entered})

    async def submit(self, user: str, values: Json | None = None) -> Json:
        view = self._open_modal(user)
        for block_id, value in (values or {}).items():
            forms.enter(view, block_id, value)
        forms.require_complete(view)
        ack = await self._interact(user, "view_submission", view=view_json(view), response_urls=[])
        with suppress(Refusal):  # It is among the violations, and the modal stays as it was.
            settle_submission(self, view, ack)
        return ack

    async def close_modal(self, user: str) -> None:
        view = self._open_modal(user)
        self.modals[user].pop()
        self.announce(Change("view", view))
        if view.content.get("notify_on_close"):
            await self._interact(user, "view_closed", view=view_json(view), is_cleared=False)

    def _open_modal(self, user: str) -> View:
        if view := self.modal(user):
            return view
        raise LookupError(f"{user} has no modal open")

    def _features(self, user: str, kind: str) -> list[Json]:
        if self.users[user].external:
            raise ValueError("People from another workspace cannot use this app's commands or shortcuts")
        if "commands" not in self.scopes or not self.manifest["features"].get(kind):
            raise LookupError(f"The app has no {kind}, or lacks the commands scope")
        return list(self.manifest["features"][kind])

    def _response_url(self, user: str, channel: str, original: Message | None = None) -> str:
        key = secrets.token_hex(12)
        self.response_urls[key] = ResponseUrl(user, channel, original, time.monotonic())
        return f"{self.base_url}/respond/{key}"

    def _trigger(self, user: str) -> str:
        trigger_id = self.new_id("trigger.")
        self.triggers[trigger_id] = Trigger(user, time.monotonic())
        return trigger_id

    async def _act(self, user: str, target: Message | View, action: Json) -> Json:
        where: Json
        if isinstance(target, View):
            where = {"container": {"type": "view", "view_id": target.id}, "view": view_json(target)}
        else:
            container = {
                "type": "message",
                "channel_id": target.channel,
                "message_ts": target.ts,
                "is_ephemeral": bool(target.visible_to),
            }
            where = {
                "container": container | ({"thread_ts": target.thread_ts} if target.thread_ts else {}),
                "channel": {"id": target.channel, "name": self.channels[target.channel].name},
                "state": {"values": {}},
                "response_url": self._response_url(user, target.channel, target),
            }
            if not target.visible_to:
                where["message"] = message_json(self, target)
        return await self._interact(
            user, "block_actions", actions=[action | {"action_ts": self.new_ts()}], **where
        )

    async def _interact(self, user: str, kind: str, **fields: Any) -> Json:
        person = self.users[user]
        payload = {
            "type": kind,
            "token": "legacy",
            "api_app_id": APP_ID,
            "trigger_id": self._trigger(user),
            "team": {"id": TEAM_ID, "domain": DOMAIN},
            "enterprise": {"id": self.enterprise_id} if self.enterprise_id else None,
            "is_enterprise_install": False,
            "user": {"id": user, "username": person.name, "name": person.name, "team_id": person.team_id},
        }
        return await self._delivery.ask("interactive", payload | fields)


def _action(control: Control, forged: str | None) -> Json:
    chosen = {key: control.choice[key] for key in ("text", "value") if key in control.choice}
    if forged is not None:
        chosen["value"] = forged
    action = {"type": control.element["type"], "block_id": control.block_id, "action_id": control.action_id}
    is_menu = "options" in control.element or "option_groups" in control.element
    return action | ({"selected_option": chosen} if is_menu else chosen)

"""Which events a change in the workspace causes."""

import time

from bot.sandbox.slack.delivery import Delivery
from bot.sandbox.slack.limits import Window
from bot.sandbox.slack.model import APP_ID, BOT_USER_ID, TEAM_ID, Change, Channel, Json, Message
from bot.sandbox.slack.wire import message_json, tombstone_json
from bot.sandbox.slack.workspace import Workspace

EVENTS_AN_HOUR = 30_000
_AUTHORIZATION = {
    "team_id": TEAM_ID,
    "user_id": BOT_USER_ID,
    "is_bot": True,
    "is_enterprise_install": False,
}


class Events:
    def __init__(self, slack: Workspace, delivery: Delivery) -> None:
        self._slack = slack
        self._delivery = delivery
        self._hour = Window(3600)
        self._limited_minute = 0

    def on_change(self, change: Change) -> None:
        message = change.subject
        if not isinstance(message, Message) or message.visible_to:
            return
        channel = self._slack.channels[message.channel]
        if not channel.bot_is_member:
            return
        events = []
        if self._wants(f"message.{channel.family}", f"{channel.family}:history"):
            events.append(self._message_event(change.kind, message) | {"channel_type": channel.kind})
        if change.kind != "deleted" and self._is_mention(message, channel):
            mention = message_json(self._slack, message) | {"type": "app_mention"}
            events.insert(0 if self._slack.unconfirmed.app_mention_first else 1, mention)
        sender = self._slack.users[message.user].team_id
        for event in events:
            event |= {"channel": channel.id, "event_ts": event["ts"]}
            if channel.ext_shared:
                event |= {"user_team": sender, "source_team": sender}
            payload = self._send(event, sender, channel.ext_shared)
            if change.kind == "posted" and not message.from_bot:
                message.events.append(payload)

    def send(self, event: Json) -> None:
        """Send an event that belongs to no message, if the app subscribes to it."""
        if event["type"] in self._slack.subscribed:
            self._send(event | {"event_ts": self._slack.new_ts()})

    def _wants(self, subscription: str, scope: str) -> bool:
        return subscription in self._slack.subscribed and scope in self._slack.scopes

    def _is_mention(self, message: Message, channel: Channel) -> bool:
        if channel.is_im or (channel.is_mpim and not self._slack.unconfirmed.app_mention_in_group_dms):
            return False
        named = self._slack.mention in message.text or f"<@{BOT_USER_ID}|" in message.text
        return named and not message.from_bot and self._wants("app_mention", "app_mentions:read")

    def _message_event(self, kind: str, message: Message) -> Json:
        current = message_json(self._slack, message)
        if kind == "posted":
            return current
        event = {"type": "message", "subtype": "message_changed", "hidden": True, "ts": self._slack.new_ts()}
        if kind == "edited":
            previous = message_json(self._slack, message, message.versions[-2])
            return event | {"message": current, "previous_message": previous}
        if message.tombstone:
            return event | {"message": tombstone_json(message), "previous_message": current}
        return event | {"subtype": "message_deleted", "deleted_ts": message.ts, "previous_message": current}

    def _send(self, event: Json, team_id: str = TEAM_ID, ext_shared: bool = False) -> Json:
        now = int(time.time())
        origin = {"token": "legacy", "team_id": team_id, "api_app_id": APP_ID}
        payload = origin | {
            "type": "event_callback",
            "context_team_id": TEAM_ID,
            "context_enterprise_id": self._slack.enterprise_id,
            "is_ext_shared_channel": ext_shared,
            "event_id": self._slack.new_id("Ev"),
            "event_time": now,
            "event_context": "opaque",
            "authorizations": [_AUTHORIZATION | {"enterprise_id": self._slack.enterprise_id}],
            "event": event,
        }
        if not (self._slack.rate_limits and self._hour.take(EVENTS_AN_HOUR, time.monotonic())):
            self._delivery.send_event(payload)
            if self._slack.faults.doubles_event():
                self._delivery.send_event(payload, first_attempt=1)
        elif self._limited_minute != (minute := now - now % 60):
            self._limited_minute = minute
            self._delivery.send_event(origin | {"type": "app_rate_limited", "minute_rate_limited": minute})
        return payload

"""The sample workspace, and what one person sees of it."""

from typing import Any

from bot.sandbox.factql.shop import Shop
from bot.sandbox.hitkeep import Account, HitKeepSandbox
from bot.sandbox.slack import Message, SlackSandbox, View

Json = dict[str, Any]

_PASSWORD = "sample-password"
_DIRECT = "Ask here with no mention. Messages read as one conversation, and Home keeps your recent questions."


class Scene:
    """`factql` is the stand-in's shop, or the host of the user's own FactQL."""

    def __init__(
        self, slack: SlackSandbox, hitkeep: HitKeepSandbox, factql: Shop | str, bot_url: str
    ) -> None:
        self.slack = slack
        self.shop = factql if isinstance(factql, Shop) else None
        self._factql_host = factql if isinstance(factql, str) else None
        self._bot_url = bot_url
        self._hitkeep_url = hitkeep.base_url

        ana, ben = slack.add_user("Ana Sample", admin=True), slack.add_user("Ben Sample")
        self.people = [ana, ben]
        shop_site, blog_site = "shop.example.org", "blog.example.org"
        self._accounts = {
            ana: hitkeep.add_account("ana@example.org", _PASSWORD, sites=[shop_site]),
            ben: hitkeep.add_account("ben@example.org", _PASSWORD, sites=[shop_site, blog_site], totp=True),
        }
        self._channels = {
            slack.add_channel("data"): (
                "Questions about the business",
                "Mention @factbot with a question, or click an example below. The answer comes in the "
                "thread, where you can follow up. /ask answers privately.",
            ),
            slack.add_channel("partners", ext_shared=True): (
                "Shared with Example Partners",
                "People from another company can read this channel, so the bot answers in your direct "
                "messages instead.",
            ),
            slack.add_channel("random", bot_is_member=False): (
                "Everything else",
                "The bot is not in this channel until you type /invite @factbot. /ask works without it, "
                "and so does “Ask about this” in a message's menu.",
            ),
        }

    def channels_of(self, person: str) -> list[str]:
        return [*self._channels, self.slack.dm(person)]

    def names(self) -> dict[str, str]:
        """What can be mentioned, as it is typed."""
        people = {f"@{self._person(id_)['handle']}": id_ for id_ in self.slack.users}
        return people | {f"#{self.slack.channels[id_].name}": id_ for id_ in self._channels}

    def seen_by(self, person: str) -> Json:
        slack, channels = self.slack, self.channels_of(person)
        return {
            "name": "Sample Shop",
            "me": person,
            "bot": self._person(slack.bot_user_id),
            "people": [self._person(id_) for id_ in self.people],
            "channels": [self._channel(id_) for id_ in channels],
            "messages": [
                _message(message)
                for channel in channels
                for message in slack.history[channel].values()
                if message.visible_to in (None, person) and (message.tombstone or not message.deleted)
            ],
            "statuses": [
                {"channel": channel, "thread_ts": thread_ts, "text": text}
                for channel, thread_ts in slack.statuses
                if channel in channels and (text := slack.thread_status(channel, thread_ts))
            ],
            "modal": _view(slack.modal(person)),
            "home": _view(slack.home(person)),
            "shop_day": self.shop.today.isoformat() if self.shop else None,
            "factql_host": self._factql_host,
            "sign_in_page": f"{self._bot_url}/",
            "hitkeep_pages": f"{self._hitkeep_url}/",
            "sign_ins": {id_: _sign_in(account) for id_, account in self._accounts.items()},
        }

    def _person(self, id_: str) -> Json:
        user = self.slack.users[id_]
        return {"id": id_, "name": user.name, "handle": user.name.split()[0].lower(), "admin": user.admin}

    def _channel(self, id_: str) -> Json:
        channel = self.slack.channels[id_]
        topic, introduction = self._channels.get(id_, ("", _DIRECT))
        return {
            "id": id_,
            "name": self.slack.users[self.slack.bot_user_id].name if channel.is_im else channel.name,
            "topic": topic,
            "introduction": introduction,
            "direct": channel.is_im,
            "shared": channel.ext_shared,
            "has_bot": channel.bot_is_member,
        }


def _message(message: Message) -> Json:
    shown = not message.deleted
    return {
        "channel": message.channel,
        "ts": message.ts,
        "thread_ts": message.thread_ts,
        "user": message.user,
        "private": message.visible_to is not None,
        "edited": "edited" in message.extra,
        "deleted": message.deleted,
        "text": message.text if shown else "",
        "blocks": message.blocks if shown else [],
        "files": [
            {"id": file.id, "name": file.name, "size": file.length, "deleted": file.deleted}
            for file in message.files
            if shown
        ],
    }


def _view(view: View | None) -> Json | None:
    return {**view.content, "id": view.id} if view else None


def _sign_in(account: Account) -> dict[str, str]:
    unspent = [code for code in account.recovery_codes if code not in account.spent_recovery_codes]
    second_factor = {"Recovery code": unspent[0]} if account.totp and unspent else {}
    return {"Email": account.email, "Password": account.password, **second_factor}

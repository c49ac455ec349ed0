"""Posting, finding and removing messages, and private notes to one person."""

import asyncio
import contextlib
import secrets
import time
from dataclasses import dataclass
from typing import Any

from bot.render.message import Message
from bot.slack import rate_limits
from bot.slack.api import Api, NotTaken, Refusal, Throttled, persist
from bot.slack.audience import is_dm
from bot.slack.directory import Directory, Workspace
from bot.slack.rate_limits import Claim

_NO_PREVIEWS = {"unfurl_links": False, "unfurl_media": False}
# A post whose reply was lost may still be on its way.
_SETTLE_SECONDS = 1.0
_CLOCK_SKEW_SECONDS = 60


@dataclass(frozen=True)
class Place:
    """`channel` may be a user id, for that person's DM."""

    channel: str
    thread_ts: str | None = None
    # Whose DM it is: a DM has two addresses, and one pace.
    person: str | None = None

    @property
    def conversation(self) -> str:
        return self.person or self.channel

    @classmethod
    def dm(cls, user: str) -> "Place":
        return cls(user, person=user)


@dataclass(frozen=True)
class Posted:
    channel: str
    ts: str


@dataclass(frozen=True)
class Whereabouts:
    """Where a person just acted. `thread_ts` is only for a thread with replies, or notes would not show."""

    user: str
    channel: str | None = None
    thread_ts: str | None = None
    response_url: str | None = None


def content(message: Message) -> dict[str, Any]:
    return {"text": message.text, "blocks": message.blocks, "parse": "none"}


class Messages:
    def __init__(self, api: Api, directory: Directory, workspace: Workspace) -> None:
        self._api = api
        self._directory = directory
        self._workspace = workspace

    async def send(self, claim: Claim, place: Place, message: Message) -> Posted:
        """One post, whose `claim` has been taken."""
        # Bare text needs markup for its code blocks, as it has in an edit or a private reply.
        where = {"channel": place.channel, "thread_ts": place.thread_ts, "mrkdwn": not message.blocks}
        reply = await self._api.send(claim, "chat.postMessage", **where, **content(message), **_NO_PREVIEWS)
        return Posted(reply["channel"], reply["ts"])

    async def post(self, place: Place, notice: Message) -> Posted:
        """Post a notice once, however often the attempt has to be made. Raises `Refusal`."""
        marker = f"notice-{secrets.token_hex(8)}"
        marked = Message(notice.text, [{**notice.blocks[0], "block_id": marker}, *notice.blocks[1:]])
        claim = rate_limits.post(place.conversation)
        unsure_since: float | None = None

        async def attempt() -> Posted:
            nonlocal unsure_since
            if unsure_since and (found := await self.find(place, marker, unsure_since)):
                return found
            await self._api.budget.take(claim)
            before, unsure_since = unsure_since, unsure_since or time.time()
            try:
                return await self.send(claim, place, marked)
            except (Throttled, NotTaken):
                unsure_since = before
                raise

        return await persist(attempt)

    async def find(self, place: Place, marker: str, since: float, bare_text: str = "") -> Posted | None:
        """Look for a post of unknown outcome, by its first `block_id`, or by its text if it had no blocks."""
        await asyncio.sleep(since + _SETTLE_SECONDS - time.time())
        by_user_id = place.channel == place.person
        channel = await self._directory.dms.get(place.channel) if by_user_id else place.channel
        if channel is None:
            return None
        method = "conversations.replies" if place.thread_ts else "conversations.history"
        arguments = {"channel": channel, "oldest": f"{since - _CLOCK_SKEW_SECONDS:.6f}", "limit": 200}
        arguments |= {"ts": place.thread_ts} if place.thread_ts else {}
        with contextlib.suppress(Refusal):
            async for page in self._api.pages(method, **arguments):
                for message in page["messages"]:
                    first_id = (message.get("blocks") or [{}])[0].get("block_id", "")
                    same = first_id.startswith(marker) or (bare_text and message.get("text") == bare_text)
                    if same and message.get("user") == self._workspace.bot_user:
                        return Posted(channel, message["ts"])
        return None

    async def remove(self, posted: Posted) -> bool:
        try:
            await self._api.call("chat.delete", channel=posted.channel, ts=posted.ts)
        except Refusal as refusal:
            return refusal.error == "message_not_found"
        return True

    async def respond(self, url: str, message: Message, *, replace: bool = False) -> None:
        """A private reply. It can't be read back, so it may be sent twice. Raises `Refusal`."""
        body = {"response_type": "ephemeral", "replace_original": replace, **content(message), **_NO_PREVIEWS}
        await self._use(url, body)

    async def withdraw(self, url: str) -> None:
        """Take away the private message that was clicked."""
        with contextlib.suppress(Refusal):
            await self._use(url, {"delete_original": True})

    async def tell(self, where: Whereabouts, notice: Message) -> None:
        """Show a notice to one person, as near as possible to where they are."""
        if where.channel and is_dm(where.channel) and not where.response_url:
            with contextlib.suppress(Refusal):
                await self.post(Place(where.channel, where.thread_ts, where.user), notice)
                return
        if not await self.whisper(where, notice):
            with contextlib.suppress(Refusal):
                await self.post(Place.dm(where.user), notice)

    async def whisper(self, where: Whereabouts, notice: Message) -> bool:
        """A notice that only this person sees, and that Slack does not keep. False if there was no way."""
        if where.channel and (where.thread_ts or not where.response_url):
            with contextlib.suppress(Refusal):
                to = {"channel": where.channel, "user": where.user, "thread_ts": where.thread_ts}
                await self._api.call("chat.postEphemeral", **to, **content(notice))
                return True
        if where.response_url:
            with contextlib.suppress(Refusal):
                await self.respond(where.response_url, notice)
                return True
        return False

    async def set_status(self, channel: str, thread_ts: str, status: str) -> None:
        """Best effort: Slack may have retired this call."""
        method = "assistant.threads.setStatus"
        claim = rate_limits.call(method)
        if await self._api.budget.try_take(claim):
            with contextlib.suppress(Exception):
                await self._api.send(claim, method, channel_id=channel, thread_ts=thread_ts, status=status)

    async def _use(self, url: str, body: dict[str, Any]) -> None:
        # A response URL has few uses.
        await self._api.try_a_few_times(lambda: self._api.send_to(url, json=body))

"""Where a turn's message is: posting it once, moving it and removing it, with its row kept in step."""

import contextlib
import time
from typing import Any

from bot.render.card import marker
from bot.render.message import Message, notice
from bot.slack.api import NotTaken, Refusal, Throttled
from bot.slack.audience import Barrier
from bot.slack.gateway import Slack
from bot.slack.messages import Posted, content
from bot.slack.places import message_of, place_of, question_ts, whereabouts_of
from bot.slack.rate_limits import Claim
from bot.store import turns
from bot.store.database import Database
from bot.store.models import Route, Turn, Via, place_key

_NO_MESSAGE = dict.fromkeys(("message_channel", "message_thread_ts", "message_ts", "shown_in", "posting_at"))


class Gone(Exception):
    """The turn or its message was deleted."""


class Placement:
    """Its maker holds the turn's lease. Once another replica has taken that over, it raises `LeaseLost`."""

    def __init__(self, slack: Slack, database: Database, turn: Turn, background: bool) -> None:
        self.turn = turn
        self._slack = slack
        self._database = database
        self._background = background
        self._holder = turn.writer
        self._posted: Message | None = None
        self._status_ts: str | None = None

    async def reload(self) -> None:
        self.turn = await self._database.read(turns.existing, self.turn.id)
        if self.turn.writer != self._holder:
            raise turns.LeaseLost

    async def remove(self) -> None:
        await self._find_lost_post()
        if posted := message_of(self.turn):
            await self._check_lease()
            if not await self._slack.messages.remove(posted):
                with contextlib.suppress(Refusal):
                    blank = content(notice("This message was withdrawn."))
                    await self._slack.api.call("chat.update", channel=posted.channel, ts=posted.ts, **blank)
            await self._save(**_NO_MESSAGE)

    async def may_stay(self) -> bool:
        """The audience check. Where it fails, the answer is the asker's alone from here on."""
        turn = self.turn
        if turn.route != Route.PLACE:
            return True
        barrier = await self._slack.audience.barrier(turn.channel, self._background)
        if turn.via == Via.SHORTCUT and barrier in (Barrier.ABSENT, Barrier.UNKNOWN):
            await self.remove()
            await self._save(route=Route.PRIVATE)
        elif barrier:
            await self.divert(barrier)
        return barrier is None

    async def divert(self, because: str) -> None:
        where = whereabouts_of(self.turn)
        await self.remove()
        notes = "\n".join(filter(None, [self.turn.notes, f"Sent here because {because}."]))
        await self._save(route=Route.DM, notes=notes)
        pointer = notice(f"I'm answering in your DM, because {because}.")
        self._slack.tasks.spawn(self._slack.messages.whisper(where, pointer))

    async def set_status(self, status: str) -> None:
        """A sign of life while there is no message."""
        turn = self.turn
        if turn.route in (Route.PLACE, Route.DIRECT) and (ts := turn.thread_ts or question_ts(turn)):
            self._status_ts = ts
            await self._slack.messages.set_status(turn.channel, ts, status)
        elif turn.response_url:
            note = notice("Working on it. Slack is busy, so the answer will appear when it is complete.")
            await self._slack.messages.whisper(whereabouts_of(turn), note)

    async def clear_status(self) -> None:
        """A reply in the thread clears it by itself."""
        if self._status_ts and self._status_ts != self.turn.message_thread_ts:
            await self._slack.messages.set_status(self.turn.channel, self._status_ts, "")

    async def _post(self, claim: Claim, message: Message) -> None:
        begun = await self._database.write(turns.begin_post, self.turn.id, self._holder, time.time())
        if begun is None:
            raise Gone
        self.turn, self._posted = begun, message
        try:
            posted = await self._slack.messages.send(claim, place_of(begun), message)
        except (Refusal, Throttled, NotTaken):
            await self._save(posting_at=None)
            raise
        await self._adopt(posted)

    async def _find_lost_post(self) -> bool:
        """True if a post of unknown outcome turns out to be there."""
        turn = self.turn
        if turn.message_ts or not turn.posting_at:
            return False
        bare_text = self._posted.text if self._posted and not self._posted.blocks else ""
        found = await self._slack.messages.find(place_of(turn), marker(turn.id), turn.posting_at, bare_text)
        await (self._adopt(found) if found else self._save(posting_at=None))
        return found is not None

    async def _adopt(self, posted: Posted) -> None:
        thread_ts = place_of(self.turn).thread_ts
        try:
            await self._save(
                message_channel=posted.channel,
                message_thread_ts=thread_ts,
                message_ts=posted.ts,
                shown_in=place_key(self.turn.team, posted.channel, thread_ts or posted.ts),
            )
        except turns.LeaseLost:
            # We froze on the way to Slack, and whoever took over has posted a message of their own.
            if message_of(await self._database.read(turns.existing, self.turn.id)) not in (None, posted):
                await self._slack.messages.remove(posted)
            raise

    async def _check_lease(self) -> None:
        await self._database.read(turns.check_lease, self.turn.id, self._holder)

    async def _save(self, **fields: Any) -> None:
        changed = await self._database.write(
            turns.change, self.turn.id, turns.leased_to(self._holder), **fields
        )
        if changed is None:
            raise turns.LeaseLost
        self.turn = changed

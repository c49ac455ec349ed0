"""The one writer of a turn's message. It sends the newest state, one call at a time."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from enum import Enum, auto
from typing import Any

from bot.core.answer import Answer
from bot.render.card import Card, marker
from bot.render.message import Message, notice, render
from bot.slack import rate_limits
from bot.slack.api import Refusal, Throttled, persist
from bot.slack.audience import Barrier
from bot.slack.gateway import Slack
from bot.slack.messages import Posted, content
from bot.slack.places import message_of, place_of, question_ts, whereabouts_of
from bot.slack.rate_limits import Claim
from bot.slack.styles import Descent
from bot.store import turns
from bot.store.database import Database
from bot.store.models import Route, Turn, Via, place_key

Describe = Callable[[Turn, Answer], Awaitable[Card]]

_HOLD_SECONDS = 0.1  # in case the ending follows
_QUICK_EDITS, _QUICK_SECONDS, _SLOW_SECONDS = 5, 1.0, 3.0
_UNEDITABLE = frozenset({"cant_update_message", "edit_window_closed", "block_mismatch"})
_NO_MESSAGE = dict.fromkeys(("message_channel", "message_thread_ts", "message_ts", "shown_in", "posting_at"))


class Gone(Exception):
    """The turn or its message was deleted."""


class _Purpose(Enum):
    PROGRESS = auto()
    ENDING = auto()
    REDRAW = auto()


class Writer:
    """Its maker holds the turn's lease."""

    def __init__(
        self, slack: Slack, database: Database, turn: Turn, describe: Describe, background: bool = False
    ) -> None:
        self.turn = turn
        self._slack = slack
        self._database = database
        self._describe = describe
        self._background = background
        self._descent = Descent(slack.styles)
        self._answer = Answer()
        self._changed = asyncio.Event()
        self._progress: asyncio.Task[None] | None = None
        self._call: asyncio.Task[bool] | None = None
        self._shown: Message | None = None
        self._status_ts: str | None = None

    def show(self, answer: Answer) -> None:
        """Never waits: the newest state goes out when the budget has room to spare."""
        self._answer = answer
        self._changed.set()
        if self._progress is None and self.turn.route != Route.PRIVATE and self.turn.via != Via.SCHEDULE:
            self._progress = asyncio.create_task(self._show_progress())

    async def show_now(self, answer: Answer) -> bool:
        """Post a placeholder if the budget has room at this moment."""
        self._answer = answer
        await self._find_lost_post()
        claim = self._claim(_Purpose.PROGRESS)
        if not self.turn.message_ts and await self._slack.budget.try_take(claim):
            with contextlib.suppress(Exception):
                await self._send(claim)
        return self.turn.message_ts is not None

    async def settle(self) -> None:
        """End the progress, and see the call in flight out so that it can't land after the ending."""
        if self._progress:
            self._progress.cancel()
        await asyncio.gather(*filter(None, (self._progress, self._call)), return_exceptions=True)

    async def reload(self) -> None:
        self.turn = await self._database.read(turns.existing, self.turn.id)

    async def finish(self, answer: Answer) -> None:
        """Raises `Gone`, or `Refusal` when not even the asker's DM takes it."""
        self._answer = answer
        await self._write(_Purpose.ENDING)

    async def redraw(self, answer: Answer) -> None:
        self._answer = answer
        with contextlib.suppress(Gone, Refusal):
            await self._write(_Purpose.REDRAW)

    async def remove(self) -> None:
        await self._find_lost_post()
        if (posted := message_of(self.turn)) and not await self._slack.messages.remove(posted):
            with contextlib.suppress(Refusal):
                blank = content(notice("This message was withdrawn."))
                await self._slack.api.call("chat.update", channel=posted.channel, ts=posted.ts, **blank)
        if posted:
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

    async def _show_progress(self) -> None:
        edits, next_edit = 0, 0.0
        with contextlib.suppress(Gone, Refusal):
            while await self._changed.wait():
                if self.turn.message_ts:
                    await asyncio.sleep(max(_HOLD_SECONDS, next_edit - time.monotonic()))
                    self._changed.clear()
                    if await self._draw() == self._shown:
                        continue
                    edits += 1
                await self._write(_Purpose.PROGRESS)
                if edits:
                    next_edit = time.monotonic() + (_QUICK_SECONDS if edits < _QUICK_EDITS else _SLOW_SECONDS)

    async def _write(self, purpose: _Purpose) -> None:
        done = False
        while not done:
            try:
                done = await persist(lambda: self._attempt(purpose))
            except Refusal as refusal:
                if not await self._descent.give_way(self._way, refusal):
                    await self._find_another_way(refusal, purpose)

    async def _attempt(self, purpose: _Purpose) -> bool:
        """False when the message has to go somewhere else."""
        turn = self.turn
        if turn.route == Route.PRIVATE:
            if purpose is _Purpose.ENDING:
                message = await self._draw()
                await self._slack.messages.respond(
                    turn.response_url or "", message, replace=turn.replaces_reply
                )
                self._descent.taken(self._way)
            return True
        await self._find_lost_post()
        if purpose is _Purpose.REDRAW and not turn.message_ts:
            return True
        claim = self._claim(purpose)
        await self._take(claim)
        self._call = asyncio.create_task(self._send(claim))
        return await asyncio.shield(self._call)

    def _claim(self, purpose: _Purpose) -> Claim:
        conversation = place_of(self.turn).conversation
        if purpose is _Purpose.PROGRESS:
            return (
                rate_limits.progress()
                if self.turn.message_ts
                else rate_limits.placeholder(conversation, self.turn.id)
            )
        return (
            rate_limits.final_edit(self.turn.id) if self.turn.message_ts else rate_limits.post(conversation)
        )

    async def _take(self, claim: Claim) -> None:
        budget = self._slack.budget
        if self._background:
            await budget.take(rate_limits.background(claim))
        if claim.reserves:
            if await budget.try_take(claim):
                return
            self._slack.tasks.spawn(self.set_status("is working on it…"))
        await budget.take(claim)

    async def _send(self, claim: Claim) -> bool:
        if not await self.may_stay():
            return False
        self._changed.clear()
        message, way = await self._draw(), self._way
        if posted := message_of(self.turn):
            where = {"channel": posted.channel, "ts": posted.ts}
            await self._slack.api.send(claim, "chat.update", **where, **content(message))
        else:
            await self._post(claim, message)
        self._shown = message
        self._descent.taken(way)
        return True

    async def _post(self, claim: Claim, message: Message) -> None:
        begun = await self._database.write(turns.begin_post, self.turn.id, time.time())
        if begun is None:
            raise Gone
        self.turn, self._shown = begun, message
        try:
            posted = await self._slack.messages.send(claim, place_of(begun), message)
        except (Refusal, Throttled):
            await self._save(posting_at=None)
            raise
        await self._adopt(posted)

    async def _find_lost_post(self) -> None:
        turn = self.turn
        if turn.posting_at and not turn.message_ts:
            bare_text = self._shown.text if self._shown and not self._shown.blocks else ""
            found = await self._slack.messages.find(
                place_of(turn), marker(turn.id), turn.posting_at, bare_text
            )
            await (self._adopt(found) if found else self._save(posting_at=None))

    async def _adopt(self, posted: Posted) -> None:
        thread_ts = place_of(self.turn).thread_ts
        await self._save(
            message_channel=posted.channel,
            message_thread_ts=thread_ts,
            message_ts=posted.ts,
            shown_in=place_key(self.turn.team, posted.channel, thread_ts or posted.ts),
        )

    async def _find_another_way(self, refusal: Refusal, purpose: _Purpose) -> None:
        if refusal.error == "message_not_found":
            raise Gone from refusal
        if purpose is not _Purpose.ENDING:
            raise refusal
        if refusal.error in _UNEDITABLE and self.turn.message_ts:
            await self.remove()
        elif self.turn.route != Route.DM:
            self._descent = Descent(self._slack.styles)
            await self.divert("Slack wouldn't take the answer where you asked")
        elif self.turn.message_ts:
            await self.remove()
        else:
            raise refusal

    @property
    def _way(self) -> str:
        return "reply" if self.turn.route == Route.PRIVATE else "edit" if self.turn.message_ts else "post"

    async def _draw(self) -> Message:
        return render(await self._describe(self.turn, self._answer), self._descent.style(self._way))

    async def _save(self, **fields: Any) -> None:
        if changed := await self._database.write(turns.change, self.turn.id, **fields):
            self.turn = changed

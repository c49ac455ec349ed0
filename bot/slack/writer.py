"""The one writer of a turn's message. It sends the newest state, one call at a time."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from enum import Enum, auto

import structlog

from bot.core.answer import Answer
from bot.render.card import Card
from bot.render.message import Message, render
from bot.slack import rate_limits
from bot.slack.api import Refusal, Throttled, Unavailable, persist
from bot.slack.gateway import Slack
from bot.slack.messages import content
from bot.slack.placement import Gone, Placement
from bot.slack.places import message_of, place_of
from bot.slack.rate_limits import Claim
from bot.slack.styles import Descent
from bot.store.database import Database
from bot.store.models import Route, Turn, Via
from bot.store.turns import LeaseLost

log = structlog.get_logger()

Describe = Callable[[Turn, Answer], Awaitable[Card]]

_HOLD_SECONDS = 0.1  # in case the ending follows
_QUICK_EDITS, _QUICK_SECONDS, _SLOW_SECONDS = 5, 1.0, 3.0
_UNEDITABLE = frozenset({"cant_update_message", "edit_window_closed", "block_mismatch"})
# The ending meets these again, and deals with them.
_LEFT_TO_THE_ENDING = (Gone, LeaseLost, Refusal, Throttled, Unavailable)


class _Purpose(Enum):
    PROGRESS = auto()
    ENDING = auto()
    REDRAW = auto()


class Writer(Placement):
    def __init__(
        self, slack: Slack, database: Database, turn: Turn, describe: Describe, background: bool = False
    ) -> None:
        super().__init__(slack, database, turn, background)
        self._describe = describe
        self._descent = Descent(slack.styles)
        self._answer = Answer()
        self._changed = asyncio.Event()
        self._progress: asyncio.Task[None] | None = None
        self._call: asyncio.Task[bool] | None = None
        self._shown: Message | None = None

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
            with contextlib.suppress(*_LEFT_TO_THE_ENDING):
                await self._send(claim)
        return self.turn.message_ts is not None

    async def settle(self) -> None:
        """End the progress, and see the call in flight out so that it can't land after the ending."""
        if self._progress:
            self._progress.cancel()
        tasks = filter(None, (self._progress, self._call))
        for result in await asyncio.gather(*tasks, return_exceptions=True):
            if isinstance(result, Exception) and not isinstance(result, _LEFT_TO_THE_ENDING):
                log.error("progress could not be shown", exc_info=result)

    async def finish(self, answer: Answer) -> None:
        """Raises `Gone`, or `Refusal` when not even the asker's DM takes it."""
        self._answer = answer
        await self._write(_Purpose.ENDING)

    async def redraw(self, answer: Answer) -> None:
        self._answer = answer
        await self._find_lost_post()
        if self.turn.message_ts:
            with contextlib.suppress(Gone, Refusal):
                await self._write(_Purpose.REDRAW)

    async def _show_progress(self) -> None:
        edits, next_edit = 0, 0.0
        with contextlib.suppress(*_LEFT_TO_THE_ENDING):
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
            keep_trying = (
                self._slack.api.try_a_few_times if self._descent.suspects_blocks(self._way) else persist
            )
            try:
                done = await keep_trying(lambda: self._attempt(purpose))
            except Refusal as refusal:
                if not await self._descent.give_way(self._way, refusal):
                    await self._find_another_way(refusal, purpose)

    async def _attempt(self, purpose: _Purpose) -> bool:
        """False when the message has to go somewhere else."""
        turn = self.turn
        if turn.route == Route.PRIVATE:
            if purpose is _Purpose.ENDING:
                message = await self._draw()
                await self._check_lease()
                await self._slack.messages.respond(
                    turn.response_url or "", message, replace=turn.replaces_reply
                )
                self._descent.taken(self._way)
            return True
        if await self._find_lost_post():
            self._shown = self._posted
            if self._shown == await self._draw():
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
        await budget.take(claim, self._show_status if claim.reserves else None)

    def _show_status(self) -> None:
        self._slack.tasks.spawn(self.set_status("is working on it…"))

    async def _send(self, claim: Claim) -> bool:
        if not await self.may_stay():
            return False
        self._changed.clear()
        message, way = await self._draw(), self._way
        if posted := message_of(self.turn):
            await self._check_lease()
            where = {"channel": posted.channel, "ts": posted.ts}
            await self._slack.api.send(claim, "chat.update", **where, **content(message))
        else:
            await self._post(claim, message)
        self._shown = message
        self._descent.taken(way)
        return True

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

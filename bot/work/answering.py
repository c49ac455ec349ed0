"""One question's path: plan, record the attempt, stream, store the ending, deliver it."""

import asyncio
from contextlib import aclosing
from dataclasses import replace

import structlog

from bot.core import events
from bot.core.answer import Answer, Outcome, fold
from bot.core.events import Fault
from bot.slack.writer import Writer
from bot.sources.source import SourceError
from bot.store import turns
from bot.store.models import Turn
from bot.work import planning
from bot.work.cards import writer_for
from bot.work.context import Denied, Work
from bot.work.delivery import deliver

log = structlog.get_logger()

_RESTARTED = events.Interrupted("The answer was interrupted, because I was restarted.", "restart")
_OUR_FAULT = events.Failed(
    Fault.TRANSIENT, "Something went wrong on my side. Try again, or tell an admin.", "bug"
)
_HEARD = (Outcome.ANSWERED, Outcome.DECLINED, Outcome.CLARIFY)


async def run_lane(work: Work, turn_id: int, background: bool = False) -> None:
    """Take every open turn in this one's lane to its ending, oldest first."""
    while waiting := await work.database.read(turns.next_beside, turn_id):
        await work.running.hold_if_draining()
        with structlog.contextvars.bound_contextvars(question_id=waiting):
            async with work.running.lease(waiting) as turn:
                if turn.delivered_at is None:
                    await _answer(work, turn, background)


async def _answer(work: Work, turn: Turn, background: bool) -> None:
    writer = writer_for(work, turn, background)
    if turn.ended_at is None:
        attempt = _Attempt(work, turn, writer, background)
        asking = work.running.asking[turn.id] = asyncio.create_task(attempt.run())
        await asyncio.wait([asking])
        work.running.asking.pop(turn.id, None)
        if asking.cancelled() and work.running.draining and not attempt.started:
            return
        # If it was halted, whoever did that has stored the ending that stands, unless we are shutting down.
        answer = fold(attempt.answer, _RESTARTED)
        ours = turns.leased_to(work.running.replica)
        ending = work.database.write(
            turns.end, turn.id, answer, work.clock(), ours, **planning.settled_fields(turn)
        )
        await asyncio.gather(ending, writer.settle())
        await writer.reload()
    await deliver(work, writer)


class _Attempt:
    def __init__(self, work: Work, turn: Turn, writer: Writer, background: bool) -> None:
        self.answer = Answer()
        self.started = turn.started_at is not None
        self._work = work
        self._turn = turn
        self._writer = writer
        self._background = background

    async def run(self) -> None:
        if self.started:
            self._take(_RESTARTED)
            return
        try:
            await self._ask(await planning.plan(self._work, self._turn, self._writer, self._background))
        except turns.LeaseLost:
            return
        except Denied as denial:
            self._take(events.Refused(str(denial)))
        except SourceError as error:
            # What is wrong with a question is for its asker, and may name what only they can see.
            failure = error.failure
            self._take(events.Refused(failure.message) if failure.fault is Fault.QUESTION else failure)
        except Exception:
            log.exception("a question failed")
            self._take(_OUR_FAULT)

    async def _ask(self, plan: planning.Plan) -> None:
        work, self.started = self._work, True
        ours = turns.leased_to(work.running.replica)
        started = await work.database.write(
            turns.start, self._turn.id, work.clock(), ours, **planning.settled_fields(self._turn)
        )
        if started is None:
            return
        self._writer.turn = started
        self._writer.show(self.answer)
        async with aclosing(plan.source.ask(plan.question)) as stream:
            async for event in stream:
                self._take(event)
        if self.answer.session_id is None and self.answer.outcome in _HEARD:
            self.answer = replace(self.answer, session_id=plan.question.session_id)

    def _take(self, event: events.Event) -> None:
        self.answer = fold(self.answer, event)
        if isinstance(event, events.Failed | events.Interrupted) and self.answer.outcome is not Outcome.HELD:
            log.warning("no answer", source=self._turn.source, cause=event.cause)
        if self.answer.outcome is None:
            self._writer.show(self.answer)

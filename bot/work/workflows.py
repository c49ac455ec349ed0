"""What each queued workflow runs."""

import contextlib
from collections.abc import Awaitable, Callable
from functools import partial

import structlog

from bot.render.card import Action
from bot.store import errands
from bot.store.models import Errand
from bot.work import accounts, actions, answering, downloads, notes, preferences, scheduling
from bot.work.context import Denied, Work
from bot.work.errands import Chore, turn_down
from bot.work.queue import Job, Workflow

log = structlog.get_logger()

HANDLERS: dict[str, Callable[[Work, Errand], Awaitable[None]]] = {
    Action.STOP: actions.stop,
    Action.RETRY: actions.retry,
    Action.AGAIN: actions.ask_again,
    Action.SUGGESTION: actions.ask_suggestion,
    Action.EDITED: actions.ask_edited,
    Action.SHARE: actions.share,
    Action.DELETE: actions.delete,
    Action.RATE: actions.rate,
    Action.CSV: downloads.download,
    Action.WHOLE: downloads.download,
    Action.EXAMPLE: notes.ask_example,
    Action.CONNECT: accounts.connect,
    Action.DISCONNECT: accounts.disconnect,
    Action.CHOOSE: accounts.choose,
    Action.PAUSE: scheduling.pause_from_digest,
    Action.PAUSE_SCHEDULE: scheduling.change_from_home,
    Action.RESUME_SCHEDULE: scheduling.change_from_home,
    Action.RUN_SCHEDULE: scheduling.change_from_home,
    Action.DELETE_SCHEDULE: scheduling.change_from_home,
    Chore.REASON: actions.rate,
    Chore.WITHDRAW: actions.withdraw,
    Chore.DRAW: downloads.draw,
    Chore.HELP: notes.show_help,
    Chore.NEW: notes.confirm_new,
    Chore.THANKS: notes.take_thanks,
    Chore.HINT: notes.hint,
    Chore.OFFER: notes.offer_edit,
    Chore.NOTICE: notes.send_notice,
    Chore.WAITING: notes.show_waiting,
    Chore.LINKED: accounts.welcome,
    Chore.SETTINGS: preferences.show,
    Chore.SAVE_SETTINGS: preferences.save,
    Chore.SAVE_SCHEDULE: scheduling.save,
}


def jobs(work: Work) -> dict[Workflow, Job]:
    return {
        Workflow.ANSWER: partial(answering.run_lane, work),
        Workflow.DIGEST: partial(answering.run_lane, work, background=True),
        Workflow.ERRAND: partial(_run_errand, work),
    }


async def _run_errand(work: Work, errand_id: int) -> None:
    await work.running.hold_if_draining()
    errand = await work.database.read(errands.get, errand_id)
    if errand is None or errand.done_at:
        return
    with (
        work.running.busy(),
        structlog.contextvars.bound_contextvars(errand=errand.kind, question_id=errand.turn_id),
    ):
        try:
            await HANDLERS[errand.kind](work, errand)
        except Denied as denial:
            await turn_down(work, errand, str(denial))
        except Exception:
            log.exception("an errand failed")
            with contextlib.suppress(Exception):
                await turn_down(work, errand, "Something went wrong on my side. Try again, or tell an admin.")
        await work.database.write(errands.finish, errand.id, work.clock())

"""What a question inherits from its thread: its source and target, its history, and the chat to continue."""

from dataclasses import replace

from bot.core.answer import Outcome
from bot.core.question import PastTurn, Question
from bot.store.models import Route, Turn, Via

_CUT_SHORT = (Outcome.STOPPED, Outcome.INTERRUPTED)


def can_see(turn: Turn, past: Turn) -> bool:
    """Whether all who will read this turn's answer could read the past one."""
    if turn.route != Route.PLACE and past.user == turn.user:
        return True
    # A scheduled run that had nothing to say has no message, but had its channel's readers all the same.
    shown = past.message_ts is not None or past.via == Via.SCHEDULE
    return past.route == Route.PLACE and shown and (past.channel == turn.channel or turn.route != Route.PLACE)


def known_to(turn: Turn, thread: list[Turn]) -> list[Turn]:
    """The thread up to the asker's last visit: a click in Home or a DM may come after they have left."""
    colleagues = {past.id for past in thread if past.user != turn.user}

    def seen_up_to(own: Turn) -> int:
        if own.route != Route.DM or own.origin_id is None:
            return own.id
        return own.origin_id if own.origin_id in colleagues else 0

    last_seen = max(seen_up_to(own) for own in (*thread, turn) if own.user == turn.user)
    return [past for past in thread if past.id not in colleagues or past.id <= last_seen]


def leading_turn(turn: Turn, earlier: list[Turn], source: str | None = None) -> Turn | None:
    """The last turn that settled what the thread is about, of those that the asker could see."""
    for past in reversed(earlier):
        settled = past.source and (past.started_at or past.via == Via.SHARE or past.outcome == Outcome.HELD)
        if settled and source in (None, past.source) and (past.user == turn.user or can_see(turn, past)):
            return past
    return None


def told_turns(turn: Turn, earlier: list[Turn]) -> list[Turn]:
    """The answered turns before this question's first run, each question once, with its newest answer."""
    newest: dict[int, Turn] = {}
    for past in earlier:
        answered = past.outcome == Outcome.ANSWERED and past.question is not None
        if answered and past.first_run < turn.first_run and _same_subject(turn, past) and can_see(turn, past):
            newest[past.first_run] = past
    return [newest[first_run] for first_run in sorted(newest)]


def context_of(turn: Turn, told: list[Turn]) -> list[list[str]]:
    """Turns from outside the thread that its first turn, or this one, was asked after."""
    return told[0].context if told else turn.context


def with_chat(question: Question, turn: Turn, earlier: list[Turn]) -> Question:
    told = told_turns(turn, earlier)
    context = tuple(PastTurn(text, sql, "") for text, sql in context_of(turn, told))
    history = (*context, *map(_past, told))
    last = _last_in_chat(turn, earlier)
    if last is None:
        return replace(question, session_id=None, history=history, unseen=history)
    # A chat was caught up with what had been answered by its last question.
    seen = {past.first_run for past in told_turns(last, [past for past in earlier if past.id < last.id])}
    seen.add(last.first_run)
    unseen = (past for past in told if past.first_run not in seen)
    return replace(question, session_id=last.session_id, history=history, unseen=tuple(map(_past, unseen)))


def previous_run(turn: Turn, earlier: list[Turn]) -> Turn | None:
    runs = (past for past in reversed(earlier) if past.first_run == turn.first_run)
    answered = (past for past in runs if past.outcome == Outcome.ANSWERED and past.question == turn.question)
    return next((past for past in answered if can_see(turn, past)), None)


def _last_in_chat(turn: Turn, earlier: list[Turn]) -> Turn | None:
    """None when a new chat is due: what it heard and these readers never saw must not steer the answer."""
    if turn.first_id:
        return None
    asked = [past for past in earlier if past.started_at and _same_subject(turn, past)]
    for past in reversed(asked):
        if past.user != turn.user or not _same_conversation(turn, past):
            continue
        heard_deleted = any(
            other.deleted_at and other.deleted_at >= (past.started_at or 0) for other in asked
        )
        if past.outcome in _CUT_SHORT or heard_deleted or not can_see(turn, past):
            return None
        if past.session_id:
            return past
    return None


def _same_conversation(turn: Turn, past: Turn) -> bool:
    """The thread under a public command's answer goes on with that command's chat."""
    heads_thread = past.route == Route.PLACE and past.shown_in == turn.thread and past.via != Via.SCHEDULE
    return past.thread == turn.thread or heads_thread


def _same_subject(turn: Turn, past: Turn) -> bool:
    return (past.source, past.target_id) == (turn.source, turn.target_id)


def _past(turn: Turn) -> PastTurn:
    return PastTurn(turn.question or "", turn.sql or "", turn.explanation or "")

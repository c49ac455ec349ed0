"""What a message, an edit or a deletion in Slack means for the bot. Each function is one transaction."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from bot.core import talking
from bot.core.answer import Outcome
from bot.core.prefixes import keyword, split_prefixes
from bot.render.card import Action
from bot.slack.messages import Whereabouts
from bot.slack.places import question_ts
from bot.sources.registry import SOURCE_NAMES
from bot.store import erasing, marks, turns
from bot.store.database import lock
from bot.store.models import Route, Turn, Via
from bot.work import intake
from bot.work.context import Work
from bot.work.errands import Chore, errand_for, submit

_SUBCOMMANDS: dict[str, Action | Chore] = {
    **dict.fromkeys(("help", "hi", "hello", "hey"), Chore.HELP),
    "settings": Chore.SETTINGS,
    "connect": Action.CONNECT,
    "disconnect": Action.DISCONNECT,
}


@dataclass(frozen=True)
class Said:
    """A person's message. `text` is Slack's markup, without the bot's mention."""

    user: str
    channel: str
    ts: str
    thread_ts: str | None
    text: str
    mentions_bot: bool
    in_dm: bool
    unread: tuple[str, ...] = ()

    @property
    def where(self) -> Whereabouts:
        return Whereabouts(self.user, self.channel, self.thread_ts)


def subcommand(text: str) -> Action | Chore | None:
    """A word is a subcommand only when it is the whole text. Prefixes with nothing after them get help."""
    asked = split_prefixes(text, SOURCE_NAMES).text
    if talking.is_pleasantry(asked):
        return Chore.THANKS
    return _SUBCOMMANDS.get(keyword(text)) if keyword(asked) else Chore.HELP


def hear(session: Session, work: Work, said: Said) -> Turn | None:
    """The new turn, if the message is a question that we did not have yet."""
    key, thread = work.key(said.channel, said.ts), work.key(said.channel, said.thread_ts or said.ts)
    lock(session, thread)
    if turns.by_key(session, key) or marks.any_between(session, marks.Kind.SPENT, key):
        return None
    earlier = turns.in_thread(session, thread) if said.thread_ts else []
    if not _is_for_the_bot(session, work, said, thread, earlier):
        return None

    inline = said.in_dm and not said.thread_ts
    if inline and keyword(said.text) == "new":
        submit(session, work, errand_for(Chore.NEW, said.where), once=key)
        marks.add(session, marks.Kind.NEW, said.user, work.clock())
        marks.add(session, marks.Kind.SPENT, key, work.clock())
        return None
    if kind := subcommand(said.text):
        errand = errand_for(kind, said.where, message_ts=said.ts, details={"note": _unread_note(said)})
        submit(session, work, errand, once=key)
        return None

    asked = split_prefixes(said.text, SOURCE_NAMES)
    turn = intake.new_turn(
        work,
        key,
        said.user,
        Via.MESSAGE,
        said.channel,
        typed=asked.text,
        source=asked.source,
        notes=_unread_note(said),
    )
    if inline:
        intake.put_in_dm(session, work, turn)
    else:
        turn.thread_ts, turn.route = said.thread_ts or said.ts, Route.DIRECT if said.in_dm else Route.PLACE
        intake.put_in_thread(turn, thread, earlier)
    return intake.accept(session, work, turn)


def hear_edit(session: Session, work: Work, said: Said, edited_ts: str) -> None:
    key = work.key(said.channel, said.ts)
    lock(session, work.key(said.channel, said.thread_ts or said.ts))
    turn = turns.by_key(session, key)
    if turn is None:
        if said.mentions_bot or said.in_dm:
            hear(session, work, said)
        return
    asked = split_prefixes(said.text, SOURCE_NAMES)
    unchanged = asked.text == turn.typed and asked.source in (None, turn.source)
    if unchanged or turn.erased_at or subcommand(said.text):
        # An earlier offer would ask text that is no longer there.
        turn.edited = None
        return
    # A question that nobody has picked up yet can simply be the new one.
    untouched = Turn.writer.is_(None) & Turn.started_at.is_(None) & Turn.ended_at.is_(None)
    if not turns.change(session, turn.id, untouched, typed=asked.text, source=asked.source):
        turn.edited = said.text
        submit(session, work, errand_for(Chore.OFFER, said.where, turn_id=turn.id), once=f"{key}:{edited_ts}")


def hear_deletion(
    session: Session, work: Work, channel: str, ts: str, thread_ts: str | None, was_for_bot: bool
) -> list[int]:
    """Deleting a question, or its answer, in Slack does what Delete does. Returns the turns that it ended."""
    key, thread = work.key(channel, ts), work.key(channel, thread_ts or ts)
    lock(session, thread)
    if turn := turns.by_key(session, key):
        by = turn.user
    else:
        earlier = turns.in_thread(session, thread)
        # While a turn runs or is redrawn, its own writer may be what removed the message.
        shown = (each for each in earlier if each.delivered_at and not (each.writer or each.replaced))
        turn, by = next((each for each in shown if each.message_ts == ts), None), "slack"
        # The message itself may still be on its way, as a retry.
        if turn is None and (was_for_bot or earlier):
            marks.add(session, marks.Kind.SPENT, key, work.clock())
    return delete(session, work, turn.id, by) if turn and not turn.deleted_at else []


def delete(session: Session, work: Work, turn_id: int, by: str) -> list[int]:
    """Erase a turn now, and queue the removal of its message and files."""
    family = erasing.delete_turn(session, turn_id, by, work.clock())
    for each in family:
        submit(session, work, errand_for(Chore.WITHDRAW, Whereabouts(by), turn_id=each), once=str(each))
    return family


def _is_for_the_bot(session: Session, work: Work, said: Said, thread: str, earlier: list[Turn]) -> bool:
    if said.mentions_bot:
        return True
    if said.in_dm:
        return bool(said.unread) or not talking.is_pleasantry(said.text)
    asked = [turn for turn in earlier if turn.outcome != Outcome.REFUSED]
    if not asked:
        return False
    # Judged as of the message's own time, so that a redelivery gets the same verdict.
    at = float(said.ts)
    times = (float(question_ts(turn) or turn.message_ts or turn.asked_at) for turn in asked)
    last_question = max((time for time in times if time < at), default=0)
    heard = talking.hear(
        said.text,
        bot_user_id=work.slack.workspace.bot_user,
        has_asked=any(turn.user == said.user for turn in asked),
        talked_past=marks.any_between(session, marks.Kind.ASIDE, thread, last_question, at),
    )
    if heard is talking.Heard.ASIDE:
        marks.add(session, marks.Kind.ASIDE, thread, at)
        hinted = f"{thread}:{said.user}"
        if talking.ends_in_question(said.text) and not marks.any_between(session, marks.Kind.HINT, hinted):
            marks.add(session, marks.Kind.HINT, hinted, at)
            submit(session, work, errand_for(Chore.HINT, said.where), once=hinted)
    return heard is talking.Heard.FOLLOW_UP


def _unread_note(said: Said) -> str | None:
    return f"I can't read attachments, so I left out {', '.join(said.unread)}." if said.unread else None

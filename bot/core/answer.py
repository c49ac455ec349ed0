"""An answer is the fold of a source's events. Nothing after the fold knows which source answered."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import assert_never

from bot.core import events
from bot.core.events import Event, Fault, Link
from bot.core.table import Table

# A source may never say that it has moved on, so its query and its rows each set a status.
_QUERYING, _EXPLAINING = "Running the query…", "Writing the explanation…"


class Outcome(StrEnum):
    ANSWERED = "answered"
    DECLINED = "declined"
    CLARIFY = "clarify"
    FAILED = "failed"
    INTERRUPTED = "interrupted"
    STOPPED = "stopped"
    REFUSED = "refused"
    HELD = "held"  # kept until the asker signs in or picks a target


@dataclass(frozen=True, slots=True)
class Answer:
    """`outcome` is None while it runs. `message` is the text of any ending but `ANSWERED`."""

    outcome: Outcome | None = None
    status: str = ""
    sql: str = ""
    tables: tuple[Table, ...] = ()
    explanation: str = ""
    citations: tuple[str, ...] = ()
    links: tuple[Link, ...] = ()
    notes: tuple[str, ...] = ()
    message: str = ""
    suggestions: tuple[str, ...] = ()
    fault: Fault | None = None
    session_id: str | None = None


def fold(answer: Answer, event: Event) -> Answer:
    """The first ending stands; after it only the chat's id is still taken."""
    if isinstance(event, events.ChatOpened):
        return replace(answer, session_id=event.session_id)
    if answer.outcome is not None:
        return answer
    match event:
        case events.Status(text):
            return replace(answer, status=text)
        case events.Note(text):
            return replace(answer, notes=(*answer.notes, text))
        case events.Query(sql):
            # Rows belong to the query before them, never to its replacement.
            replaced = answer.sql not in ("", sql)
            tables = () if replaced else answer.tables
            return replace(answer, sql=sql, tables=tables, status=_EXPLAINING if tables else _QUERYING)
        case events.Rows(tables):
            return replace(answer, tables=tables, status=_EXPLAINING)
        case events.Draft(text):
            return replace(answer, explanation=answer.explanation + text)
        case events.Explanation(text):
            return replace(answer, explanation=text)
        case events.References(citations, links):
            return replace(answer, citations=citations, links=links)
        case events.Answered():
            return replace(answer, outcome=Outcome.ANSWERED, status="")
        case events.Declined(message, suggestions, wants_reply):
            outcome = Outcome.CLARIFY if wants_reply else Outcome.DECLINED
            return replace(_unanswered(answer, outcome, message), suggestions=suggestions)
        case events.Failed(fault, message):
            outcome = Outcome.HELD if fault in (Fault.SIGN_IN, Fault.CHOICE) else Outcome.FAILED
            return replace(_unanswered(answer, outcome, message), fault=fault)
        case events.Interrupted(message):
            return _unanswered(answer, Outcome.INTERRUPTED, message)
        case events.Stopped():
            return _unanswered(answer, Outcome.STOPPED, "Stopped.")
        case events.Refused(message):
            return _unanswered(answer, Outcome.REFUSED, message)
        case _:
            assert_never(event)


def _unanswered(answer: Answer, outcome: Outcome, message: str) -> Answer:
    """Rows and drafts are withdrawn, so that nobody takes them for an answer."""
    return Answer(outcome, sql=answer.sql, notes=answer.notes, message=message, session_id=answer.session_id)

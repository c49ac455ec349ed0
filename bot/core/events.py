"""What any source can say while it answers. All text in an event has been through `values.clean`."""

from dataclasses import dataclass
from enum import StrEnum

from bot.core.table import Table


class Fault(StrEnum):
    """Why a question got no answer. Each kind calls for something different next."""

    TRANSIENT = "transient"  # asking again may work
    QUESTION = "question"  # the question has to change
    BUDGET = "budget"  # usage is spent
    SETUP = "setup"  # an operator has to act
    SIGN_IN = "sign_in"  # the asker has to link their account
    CHOICE = "choice"  # the asker has to pick a target


@dataclass(frozen=True, slots=True)
class Link:
    """An address that we built, to the source's own server. The label is outside text."""

    label: str
    url: str


@dataclass(frozen=True, slots=True)
class ChatOpened:
    session_id: str


@dataclass(frozen=True, slots=True)
class Status:
    text: str


@dataclass(frozen=True, slots=True)
class Note:
    """Something in our own words that stays on the finished answer."""

    text: str


@dataclass(frozen=True, slots=True)
class Query:
    sql: str


@dataclass(frozen=True, slots=True)
class Rows:
    """Replaces any earlier rows."""

    tables: tuple[Table, ...]


@dataclass(frozen=True, slots=True)
class Draft:
    """The next piece of a draft, in Markdown."""

    text: str


@dataclass(frozen=True, slots=True)
class Explanation:
    """The whole explanation so far, in Markdown. Replaces any draft."""

    text: str


@dataclass(frozen=True, slots=True)
class References:
    citations: tuple[str, ...] = ()
    links: tuple[Link, ...] = ()


@dataclass(frozen=True, slots=True)
class Answered:
    """The stream reached its proper end."""


@dataclass(frozen=True, slots=True)
class Declined:
    """The source chose not to answer, or asks something back. The message is its own."""

    message: str
    suggestions: tuple[str, ...] = ()
    wants_reply: bool = False


@dataclass(frozen=True, slots=True)
class Failed:
    """`message` tells the person what happened and what to do; `cause` is for the log and quotes no text."""

    fault: Fault
    message: str
    cause: str = ""


@dataclass(frozen=True, slots=True)
class Interrupted:
    """The call may have been paid for, but its answer did not arrive whole."""

    message: str = "The answer was interrupted before it finished."
    cause: str = ""


@dataclass(frozen=True, slots=True)
class Stopped:
    """The asker stopped it. No source sends this."""


@dataclass(frozen=True, slots=True)
class Refused:
    """We would not ask the source. No source sends this."""

    message: str


Ending = Answered | Declined | Failed | Interrupted | Stopped | Refused
Event = ChatOpened | Status | Note | Query | Rows | Draft | Explanation | References | Ending

"""Everything that one question's message shows, and the controls on it."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum

from bot.core.answer import Answer
from bot.core.changes import Changes


class Style(IntEnum):
    """The steps down that a message takes when Slack refuses it."""

    NATIVE = 0  # data_table, chart, container, feedback buttons
    TABLE = 1  # a plain table and only long-established blocks
    CODE = 2  # the table in a code block
    TEXT = 3  # no blocks at all


class Action(StrEnum):
    """A control's `action_id` is its action, then `:n` where one block holds several of a kind.

    Its value is the turn's id, then `:argument` where there is one. It is never authority.
    """

    STOP = "stop"
    RETRY = "retry"
    AGAIN = "again"
    SHARE = "share"
    SUGGESTION = "suggestion"  # argument: the suggestion's position
    CSV = "csv"
    WHOLE = "whole"  # the uncut answer as a text file
    SCHEDULE = "schedule"
    PAUSE = "pause"
    DELETE = "delete"
    RATE = "rate"  # argument: up or down
    LINK = "link"  # opens an address; needs only its ack
    EDITED = "edited"  # ask a question's edited text
    CHOOSE = "choose"  # argument: a target's id

    # These belong to no turn, so their value is `:argument`.
    EXAMPLE = "example"  # argument: a source and an example's position
    CONNECT = "connect"
    DISCONNECT = "disconnect"
    CHANGE_SETTINGS = "change_settings"
    # argument: a schedule's id
    EDIT_SCHEDULE = "edit_schedule"
    PAUSE_SCHEDULE = "pause_schedule"
    RESUME_SCHEDULE = "resume_schedule"
    RUN_SCHEDULE = "run_schedule"
    DELETE_SCHEDULE = "delete_schedule"


@dataclass(frozen=True, slots=True)
class Card:
    id: int
    answer: Answer
    source: str = ""  # such as "FactQL"
    scope: str = ""  # the target and options, such as "shop.example.org · country: PT"
    # Quoted on top where the question is not beside the message. Outside text.
    question: str = ""
    # Named without a notification, as "Asked by Ana" or "Ana's digest". Outside text.
    byline: str = ""
    # Why a scheduled message speaks up, such as an alert that fired. It leads the message.
    headline: str = ""
    notes: tuple[str, ...] = ()  # shown with the answer's own notes
    seconds: float | None = None
    changes: Changes | None = None
    # Slack file ids of uploaded chart pictures, by the table's position.
    pictures: tuple[tuple[int, str], ...] = ()
    can_share: bool = False
    can_pause: bool = False


def marker(turn_id: int) -> str:
    """Starts the first `block_id` of a turn's message, so that a post of unknown outcome can be found."""
    return f"factbot-{turn_id}-"

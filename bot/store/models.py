"""The tables. A turn's row is the truth, and its Slack message is drawn from it."""

from enum import StrEnum
from typing import Any

from sqlalchemy import Index, text
from sqlalchemy.orm import Mapped, mapped_column

from bot.store.base import Base


def _partial_index(name: str, *columns: str, where: str) -> Index:
    return Index(name, *columns, sqlite_where=text(where), postgresql_where=text(where))


def place_key(team: str, channel: str, ts: str) -> str:
    """Names a message, and also the thread under that message."""
    return f"{team}:{channel}:{ts}"


class Via(StrEnum):
    MESSAGE = "message"  # a mention, a thread reply or a DM
    COMMAND = "command"
    SHORTCUT = "shortcut"
    SUGGESTION = "suggestion"
    EDIT = "edit"
    RETRY = "retry"
    AGAIN = "again"
    SHARE = "share"
    SCHEDULE = "schedule"


class Route(StrEnum):
    """Who is to see an answer."""

    PLACE = "place"  # everyone where it was asked
    DIRECT = "direct"  # the asker, in the DM where they asked
    PRIVATE = "private"  # the asker, by a response URL
    DM = "dm"  # the asker, in their DM, though it was asked elsewhere


class Turn(Base):
    """One question, at most one paid call, and one message."""

    __tablename__ = "turns"
    __table_args__ = (
        Index("ix_turns_user_asked_at", "user", "asked_at"),
        _partial_index("ix_turns_own", "user", "id", where="schedule_id IS NULL AND question IS NOT NULL"),
        _partial_index("ix_turns_open", "lane", "id", where="delivered_at IS NULL"),
        _partial_index("ix_turns_shown_in", "shown_in", where="shown_in IS NOT NULL"),
        _partial_index("ix_turns_origin", "origin_id", where="origin_id IS NOT NULL"),
        _partial_index("ix_turns_previous", "previous_id", where="previous_id IS NOT NULL"),
        _partial_index("ix_turns_schedule", "schedule_id", "id", where="schedule_id IS NOT NULL"),
        _partial_index("ix_turns_with_rows", "asked_at", where="answer IS NOT NULL"),
        _partial_index("ix_turns_with_text", "asked_at", where="erased_at IS NULL"),
        _partial_index("ix_turns_declined", "asked_at", where="outcome = 'declined'"),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    # Makes a question unique: its message's place key, or what else set it off.
    key: Mapped[str] = mapped_column(unique=True)
    team: Mapped[str]
    user: Mapped[str]
    via: Mapped[str]
    asked_at: Mapped[float] = mapped_column(index=True)

    channel: Mapped[str]
    thread_ts: Mapped[str | None]
    # The place key of its conversation, and the queue in which it waits its turn.
    thread: Mapped[str] = mapped_column(index=True)
    lane: Mapped[str]
    route: Mapped[str] = mapped_column(default=Route.PLACE)
    response_url: Mapped[str | None]
    # A private reply takes the place of the message that its response URL came from.
    replaces_reply: Mapped[bool] = mapped_column(default=False)

    # In Slack's markup, as first sent and as last edited. `question` is what the source was asked.
    typed: Mapped[str | None]
    edited: Mapped[str | None]
    question: Mapped[str | None]
    # Earlier turns from outside its thread that give it its meaning, as [question, SQL].
    context: Mapped[list[list[str]]] = mapped_column(default=list)
    # Our own words on the answer, one note a line.
    notes: Mapped[str | None]
    source: Mapped[str | None]
    target_id: Mapped[str | None]
    target_label: Mapped[str | None]
    # The channel whose setting gave the target. Using it elsewhere takes membership there.
    target_channel: Mapped[str | None]
    options: Mapped[dict[str, Any]] = mapped_column(default=dict)

    # The turn that this one retries, repeats or shares; the question's first run; the run to compare with.
    origin_id: Mapped[int | None]
    first_id: Mapped[int | None]
    previous_id: Mapped[int | None]
    schedule_id: Mapped[int | None]
    # When a schedule's run was due. Run now has none.
    due_at: Mapped[float | None]

    # Set before the paid call, so that it is never made twice.
    started_at: Mapped[float | None]
    session_id: Mapped[str | None]
    ended_at: Mapped[float | None]
    outcome: Mapped[str | None]
    sql: Mapped[str | None]
    explanation: Mapped[str | None]
    # The rest of the answer, as `answers.encode` writes it.
    answer: Mapped[str | None]
    headline: Mapped[str | None]

    # The replica that may write to the message now.
    writer: Mapped[str | None]
    # Set before a post, so that one of unknown outcome is looked for.
    posting_at: Mapped[float | None]
    message_channel: Mapped[str | None]
    message_thread_ts: Mapped[str | None]
    message_ts: Mapped[str | None]
    # The place key of the thread that the message is in or starts.
    shown_in: Mapped[str | None]
    in_public: Mapped[bool] = mapped_column(default=False)
    delivered_at: Mapped[float | None]
    # A retry has taken its message over.
    replaced: Mapped[bool] = mapped_column(default=False)
    # Its text is gone, by Delete or by the purge.
    erased_at: Mapped[float | None]
    deleted_at: Mapped[float | None]
    deleted_by: Mapped[str | None]

    @property
    def first_run(self) -> int:
        return self.first_id or self.id

    @property
    def source_seconds(self) -> float | None:
        return self.ended_at - self.started_at if self.ended_at and self.started_at else None


class Errand(Base):
    """Accepted work that is not a question: a click, a form, a hint. Its details go when it is done."""

    __tablename__ = "errands"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(index=True)
    kind: Mapped[str]
    user: Mapped[str]
    turn_id: Mapped[int | None]
    argument: Mapped[str] = mapped_column(default="")
    # Where the person was, which is where a private reply goes. No channel means Home or a form.
    channel: Mapped[str | None]
    thread_ts: Mapped[str | None]
    message_ts: Mapped[str | None]
    response_url: Mapped[str | None]
    details: Mapped[dict[str, Any]] = mapped_column(default=dict)
    created_at: Mapped[float] = mapped_column(index=True)
    done_at: Mapped[float | None]


class Schedule(Base):
    __tablename__ = "schedules"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    team: Mapped[str]
    user: Mapped[str] = mapped_column(index=True)
    # The answer that it was made from.
    turn_id: Mapped[int] = mapped_column(index=True)
    # What to ask, with the earlier turns that give it its meaning. It outlives their purge.
    question: Mapped[str]
    context: Mapped[list[list[str]]]
    source: Mapped[str]
    target_id: Mapped[str | None]
    target_label: Mapped[str | None]
    target_channel: Mapped[str | None]
    options: Mapped[dict[str, Any]]
    # The result's columns of figures, for the form.
    columns: Mapped[list[str]]
    timetable: Mapped[dict[str, Any]]
    rule: Mapped[dict[str, Any]]
    # None is the owner's DM.
    channel: Mapped[str | None]
    # None while it is paused.
    next_run_at: Mapped[float | None] = mapped_column(index=True)
    paused_because: Mapped[str | None]
    failures: Mapped[int] = mapped_column(default=0)
    watch: Mapped[str] = mapped_column(default="")
    last_answered_id: Mapped[int | None]
    last_judged_id: Mapped[int | None]


class Preference(Base):
    """A channel's or a person's source, and their target for each source."""

    __tablename__ = "preferences"

    owner: Mapped[str] = mapped_column(primary_key=True)
    source: Mapped[str | None]
    targets: Mapped[dict[str, Any]] = mapped_column(default=dict)


class Feedback(Base):
    __tablename__ = "feedback"

    turn_id: Mapped[int] = mapped_column(primary_key=True)
    user: Mapped[str] = mapped_column(primary_key=True)
    good: Mapped[bool]
    reason: Mapped[str | None]
    at: Mapped[float] = mapped_column(index=True)


class Usage(Base):
    """Totals by day, so that Home need not read a month of turns."""

    __tablename__ = "usage"

    day: Mapped[int] = mapped_column(primary_key=True)
    user: Mapped[str] = mapped_column(primary_key=True)
    outcome: Mapped[str] = mapped_column(primary_key=True)
    questions: Mapped[int]
    seconds: Mapped[float]
    added_seconds: Mapped[float]


class Upload(Base):
    """A file that goes when its answer does. A chart's picture has its table's position."""

    __tablename__ = "uploads"

    file_id: Mapped[str] = mapped_column(primary_key=True)
    turn_id: Mapped[int] = mapped_column(index=True)
    position: Mapped[int | None]


class Mark(Base):
    """Something that happened in a place, without its text: see `marks.Kind`."""

    __tablename__ = "marks"

    kind: Mapped[str] = mapped_column(primary_key=True)
    place: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[float] = mapped_column(primary_key=True)


class RateLog(Base):
    """The last minute of calls that count against one of Slack's limits."""

    __tablename__ = "rate_logs"

    key: Mapped[str] = mapped_column(primary_key=True)
    calls: Mapped[list[float]]
    blocked_until: Mapped[float] = mapped_column(default=0.0)


class Reservation(Base):
    """An edit set aside for a message's ending."""

    __tablename__ = "reservations"

    turn_id: Mapped[int] = mapped_column(primary_key=True)


class Replica(Base):
    __tablename__ = "replicas"

    id: Mapped[str] = mapped_column(primary_key=True)
    seen_at: Mapped[float]

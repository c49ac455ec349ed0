"""What a source is asked."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Target:
    """The part of a source that a question is about: a FactQL workspace, a HitKeep site."""

    id: str
    label: str


@dataclass(frozen=True, slots=True)
class PastTurn:
    question: str
    sql: str
    explanation: str


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    # Such as `slack:T0AAA:U0BBB`. It separates chats, and names whose sign-in to use.
    asker: str
    target: Target | None = None
    # What narrows the question, such as dates and filters. It carries over to follow-ups and is shown.
    options: Mapping[str, str] = field(default_factory=dict)
    # The chat to continue, or None to open one.
    session_id: str | None = None
    # Every earlier turn that the answer's readers can see, oldest first.
    history: tuple[PastTurn, ...] = ()
    # The part of `history` that the chat has not seen; all of it for a new chat.
    unseen: tuple[PastTurn, ...] = ()

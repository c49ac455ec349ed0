"""What the rest of the bot knows about a source."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import Protocol

from bot.core.events import Event, Failed
from bot.core.question import Question, Target


class SourceError(Exception):
    """A call that asks no question failed; `failure` says why, in words for the person."""

    def __init__(self, failure: Failed) -> None:
        super().__init__(failure.cause)
        self.failure = failure


@dataclass(frozen=True, slots=True)
class Finding:
    """One line of `factbot doctor`. A finding with a `fix` is a failure."""

    text: str
    fix: str = ""


class Accounts(Protocol):
    """People's own sign-ins, for a source whose permissions are per person."""

    async def sign_in_url(self, asker: str, name: str) -> str:
        """A new single-use link for this person alone. `name` is how the page names their Slack account."""

    async def linked_as(self, asker: str) -> str | None:
        """The linked account's name, from our own records."""

    async def unlink(self, asker: str) -> bool:
        """Forget the sign-in, and end it at the source. False if the source could not be told."""


class Source(Protocol):
    name: str  # the prefix that picks it, such as "factql"
    title: str  # such as "FactQL"
    target_noun: str  # such as "workspace"
    examples: tuple[str, ...]
    # The target when nothing names one.
    default_target: Target | None

    @property
    def accounts(self) -> Accounts | None:
        """None when one key serves everybody. Otherwise an answer is its asker's own by default."""

    async def targets(self, asker: str) -> list[Target]:
        """What this person could ask about; empty when the source doesn't say. Raises `SourceError`."""

    async def prepare(self, question: Question) -> Question:
        """Take the source's own options out of the text, settle the target, and refuse what can't be asked.

        `question` brings the target and options that it inherits. Nothing here is paid for.
        Raises `SourceError`.
        """

    def ask(self, question: Question) -> AsyncGenerator[Event, None]:
        """Make the paid call, once, for a prepared question.

        The last event is an ending, whatever goes wrong. Closing the generator closes the stream.
        """

    async def check(self) -> list[Finding]:
        """Test the set-up without asking a question."""

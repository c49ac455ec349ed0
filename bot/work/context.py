"""What all work needs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from bot.settings import Settings
from bot.slack.gateway import Slack
from bot.sources.source import Accounts, Source
from bot.store.database import Database
from bot.store.models import place_key
from bot.work.queue import Queue
from bot.work.running import Running


class Denied(Exception):
    """What was asked for won't be done. The message tells the person why."""


@dataclass(frozen=True)
class Work:
    settings: Settings
    clock: Callable[[], float]
    # Accepted work waits out an outage. `inbox` fails at once, so what it can't store is not acknowledged.
    database: Database
    inbox: Database
    queue: Queue
    running: Running
    slack: Slack
    sources: Mapping[str, Source]

    @property
    def team(self) -> str:
        return self.slack.workspace.team

    @property
    def default_source(self) -> str:
        return self.settings.factbot_default_source or next(iter(self.sources))

    @property
    def personal_sources(self) -> list[tuple[Source, Accounts]]:
        return [(source, source.accounts) for source in self.sources.values() if source.accounts]

    @property
    def any_listed_channel(self) -> str | None:
        """Where to check a person in Home, which asks nothing and so is open to all who may ask somewhere."""
        return next(iter(self.settings.factbot_allowed_channels), None)

    def key(self, channel: str, ts: str) -> str:
        return place_key(self.team, channel, ts)

    def asker(self, user: str) -> str:
        return f"{self.settings.factbot_end_user_prefix}:{self.team}:{user}"

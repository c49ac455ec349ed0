"""The sites that a person can ask about."""

import re
import time

from bot.core.events import Failed, Fault
from bot.core.question import Target
from bot.sources.hitkeep.accounts import HitKeepAccounts, Session
from bot.sources.hitkeep.failures import TEAM_ADVICE, refusal
from bot.sources.hitkeep.options import bad_question
from bot.sources.source import SourceError
from bot.sources.wire import shorten, text_at

_FRESH_SECONDS = 300
_SEVERAL = Failed(Fault.CHOICE, "Which site is this about?", "several sites")
_NONE = Failed(
    Fault.TRANSIENT,
    "Your HitKeep account has no sites in its active team. Switch teams there, or ask for access, and retry.",
    "no sites",
)


class Sites:
    """The cache only saves a call: HitKeep checks access on every question."""

    def __init__(self, accounts: HitKeepAccounts) -> None:
        self._accounts = accounts
        # By the sign-in's version, so that another account never sees it. Oldest first.
        self._cache: dict[str, tuple[float, list[Target]]] = {}

    async def fetch(self, session: Session) -> list[Target]:
        reply = await self._accounts.get(session, "/api/sites")
        if reply.status != 200 or not isinstance(reply.body, list | None):
            raise SourceError(refusal(reply))
        listed = (Target(text_at(site, "id"), text_at(site, "domain", "id")) for site in reply.body or ())
        sites = sorted((site for site in listed if site.id), key=lambda site: site.label)
        self.forget(session)
        self._cache[session.row.version] = (time.monotonic() + _FRESH_SECONDS, sites)
        return sites

    def forget(self, session: Session) -> None:
        self._cache.pop(session.row.version, None)

    async def only(self, session: Session) -> Target:
        sites = self._cached(session) or await self.fetch(session)
        if len(sites) != 1:
            raise SourceError(_SEVERAL if sites else _NONE)
        return sites[0]

    async def named(self, session: Session, name: str) -> Target:
        if site := _find(self._cached(session), name) or _find(await self.fetch(session), name):
            return site
        # The person's other sites are not listed, since this may be read in a channel.
        raise bad_question(f"You have no HitKeep site “{shorten(name, 100)}”. {TEAM_ADVICE} and ask again.")

    def _cached(self, session: Session) -> list[Target]:
        while self._cache and self._cache[oldest := next(iter(self._cache))][0] <= time.monotonic():
            del self._cache[oldest]
        return self._cache.get(session.row.version, (0.0, []))[1]


def _find(sites: list[Target], name: str) -> Target | None:
    host = re.sub("^https?://", "", name.lower()).partition("/")[0]
    exact = (site for site in sites if host in (site.id.lower(), site.label.lower()))
    loose = (site for site in sites if host.removeprefix("www.") == site.label.lower().removeprefix("www."))
    return next(exact, None) or next(loose, None)

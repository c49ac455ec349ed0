"""Asking HitKeep."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import Any
from urllib.parse import quote

import httpx

from bot.core.events import Event, Note
from bot.core.question import Question, Target
from bot.core.values import clean
from bot.settings import Settings
from bot.sources.caller import always_ending, unexpected
from bot.sources.hitkeep.accounts import HitKeepAccounts, Session
from bot.sources.hitkeep.cookies import Vault
from bot.sources.hitkeep.failures import refusal, unavailable
from bot.sources.hitkeep.options import DATES, FILTERS, MAX_DAYS, bad_question, may_be_cut, take_options
from bot.sources.hitkeep.reading import Reading
from bot.sources.hitkeep.server import Server
from bot.sources.hitkeep.signing_in import SigningIn
from bot.sources.hitkeep.sites import Sites
from bot.sources.source import Finding, SourceError
from bot.sources.wire import Reply, field, label, shorten, text_at
from bot.store.database import Database

_MAX_QUESTION_BYTES = 2000
_MAX_HISTORY_TURNS = 4  # Each is two of HitKeep's eight entries.
_MAX_ENTRY_BYTES = 1200
_MAX_MENDS = 3
_CUT_SHORT = Note(
    f"HitKeep reads {MAX_DAYS} days at most, so this may start later than from: says. "
    "Add to: for an earlier period."
)


class HitKeep:
    name = "hitkeep"
    title = "HitKeep"
    target_noun = "site"
    examples: tuple[str, ...] = (
        "Visits by day over the last 30 days",
        "Top pages country:PT",
        "Why did sign-ups dip?",
    )
    default_target: Target | None = None

    def __init__(
        self,
        settings: Settings,
        http: httpx.AsyncClient,
        database: Database,
        *,
        base_url: str,
        public_url: str,
        key: str,
    ) -> None:
        vault = Vault(key, base_url)
        self.server = Server(settings, http, base_url)
        self.accounts = HitKeepAccounts(self.server, database, vault, public_url)
        self.signing_in = SigningIn(self.server, database, vault, self.accounts)
        self._sites = Sites(self.accounts)

    async def targets(self, asker: str) -> list[Target]:
        return await self._sites.fetch(await self.accounts.session(asker))

    async def prepare(self, question: Question) -> Question:
        parsed = take_options(clean(question.text), question.options)
        text = parsed.text
        if not text.strip(" .?!…"):
            # Options alone, as a follow-up, narrow the last question.
            if not question.history:
                raise bad_question("Add a question to those options, as in “Top pages country:PT”.")
            text = take_options(clean(question.history[-1].question), {}).text
        if (size := len(text.encode())) > _MAX_QUESTION_BYTES:
            raise bad_question(
                f"Shorten the question: it has {size:,} bytes, and HitKeep takes {_MAX_QUESTION_BYTES:,}. "
                "Accented letters, other scripts and emoji count as several."
            )
        session = await self.accounts.session(question.asker)
        if parsed.site:
            site = await self._sites.named(session, parsed.site)
        else:
            site = question.target or await self._sites.only(session)
        return replace(question, text=text, target=site, options=parsed.options)

    def ask(self, question: Question) -> AsyncGenerator[Event, None]:
        return always_ending(self._ask(question))

    async def _ask(self, question: Question) -> AsyncGenerator[Event, None]:
        session = await self.accounts.extended(question.asker)
        site = question.target or await self._sites.only(session)
        path = f"/api/sites/{quote(site.id, safe='')}/ask-ai/events"
        exchange = _Exchange(self.server, self.accounts, self._sites, session, path, _body(question))
        if may_be_cut(question.options):
            yield _CUT_SHORT
        async with aclosing(self.server.caller.ask(exchange)) as events:
            async for event in events:
                yield event

    async def check(self) -> list[Finding]:
        try:
            reply = await self.server.call("GET", "/api/status", once=True)
            if reply.status != 200 or not isinstance(reply.body, dict):
                raise SourceError(unexpected(self.title, reply))
        except SourceError as error:
            fix = "Check HITKEEP_BASE_URL, with any path prefix, and that the server is running."
            return [
                Finding(f"HitKeep does not answer at {self.server.base_url} ({error.failure.cause}).", fix)
            ]
        version, state = label(text_at(reply.body, "version")), field(reply.body, "ask_ai")
        findings = [Finding(f"HitKeep {version} answers at {self.server.base_url}.")]
        if field(reply.body, "needs_setup") is True:
            findings.append(
                Finding("HitKeep has no users yet.", "Open it in a browser and finish its set-up.")
            )
        if state is None:
            findings.append(Finding("This HitKeep has no Ask AI.", "Upgrade it to 2.9 or later."))
        elif field(state, "available") is True:
            findings.append(Finding("HitKeep's Ask AI is available."))
        else:
            findings.append(Finding("HitKeep's Ask AI is not available.", unavailable(state).message))
        return findings


class _Exchange(Reading):
    def __init__(
        self, server: Server, accounts: HitKeepAccounts, sites: Sites, session: Session, path: str, body: Any
    ) -> None:
        super().__init__(server)
        self._accounts = accounts
        self._sites = sites
        self._session = session
        self._path = path
        self._body = body
        self._mends_left = _MAX_MENDS

    async def request(self) -> httpx.Request:
        return await self._server.request("POST", self._path, self._session.cookies, self._body)

    async def heard(self, headers: httpx.Headers) -> None:
        await self._accounts.keep(self._session, headers)

    async def replied(self, reply: Reply) -> list[Event]:
        if self._mends_left and (reply.status == 401 or self._server.mend_origin(reply)):
            self._mends_left -= 1
            if reply.status == 401:
                self._session = await self._accounts.successor(self._session)
            return []
        if reply.status in (403, 404):
            self._sites.forget(self._session)
        return [refusal(reply)]


def _body(question: Question) -> dict[str, Any]:
    """HitKeep keeps no conversation, so the thread's last turns go with every question."""
    options = question.options
    history = [
        {"role": role, "content": shorten(clean(content).strip(), _MAX_ENTRY_BYTES, in_bytes=True)}
        for turn in question.history[-_MAX_HISTORY_TURNS:]
        for role, content in (("user", turn.question), ("assistant", turn.explanation))
        if content.strip()
    ]
    body = {
        "query": clean(question.text),
        **{key: options.get(key) for key in DATES},
        "filters": [{"type": key, "value": options[key]} for key in FILTERS if key in options],
        "history": history,
    }
    return {key: value for key, value in body.items() if value}

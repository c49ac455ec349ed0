"""People's sessions at HitKeep: kept encrypted, renewed, and ended."""

import asyncio
import hashlib
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass, replace

import httpx
import structlog
from sqlalchemy.exc import OperationalError

from bot.core.values import clean
from bot.sources.hitkeep.cookies import Cookies, Vault, extension_time
from bot.sources.hitkeep.failures import NOT_LINKED, SIGNED_OUT
from bot.sources.hitkeep.server import Server
from bot.sources.source import SourceError
from bot.sources.wire import Reply, field
from bot.store import sign_ins
from bot.store.database import Database
from bot.store.sign_ins import SignIn, SignInLink

log = structlog.get_logger()

PAGE_PATH = "/hitkeep/sign-in"
LINK_SECONDS = 600
# Longer than the calls of one extension can take.
_EXTENSION_SECONDS = 90
_EXTEND_AGAIN_SECONDS = 600
_POLL_SECONDS = 0.1


@dataclass(frozen=True, slots=True)
class Session:
    row: SignIn
    cookies: Cookies


class HitKeepAccounts:
    def __init__(self, server: Server, database: Database, vault: Vault, public_url: str) -> None:
        self.page_url = public_url + PAGE_PATH
        self._server = server
        self._database = database
        self._vault = vault
        self._extensions: set[asyncio.Task[None]] = set()

    async def sign_in_url(self, asker: str, name: str) -> str:
        token = secrets.token_urlsafe(32)
        expires_at = time.time() + LINK_SECONDS
        link = SignInLink(digest=_digest(token), asker=asker, name=clean(name), expires_at=expires_at)
        await self._database.write(sign_ins.add_link, link)
        return f"{self.page_url}/{token}"

    async def linked_as(self, asker: str) -> str | None:
        try:
            return (await self.session(asker)).row.account
        except SourceError:
            return None

    async def unlink(self, asker: str) -> bool:
        sealed = await self._database.write(sign_ins.remove, asker)
        return sealed is None or await self._sign_out(self._open(sealed, asker))

    async def find_link(self, token: str) -> SignInLink | None:
        return await self._database.read(sign_ins.find_link, _digest(token), time.time())

    async def use_link(self, link: SignInLink, account: str, cookies: Cookies, extend_at: float) -> bool:
        """False if the link was used or ran out meanwhile. No session is left open without a keeper."""
        sign_in = SignIn(
            asker=link.asker,
            account=account,
            cookies=self._vault.seal(cookies.header, link.asker),
            version=sign_ins.new_version(),
            extend_at=extend_at if cookies.remember else None,
        )
        used, replaced = await self._database.write(sign_ins.use_link, link.digest, time.time(), sign_in)
        spare = self._open(replaced or "", link.asker) if used else cookies
        with suppress(SourceError):
            # A cookie that was pasted twice is the same session, which signing out would end.
            if spare and spare.remember == (await self.session(link.asker)).cookies.remember:
                return used
        await self._sign_out(spare)
        return used

    async def session(self, asker: str) -> Session:
        """From our own records. Raises `SourceError` when the person has to sign in."""
        row = await self._database.read(sign_ins.find, asker)
        if row is None:
            raise SourceError(NOT_LINKED)
        cookies = self._open(row.cookies, asker)
        if cookies is None:
            raise SourceError(replace(SIGNED_OUT, cause="sealed with another key or for another server"))
        return Session(row, cookies)

    async def extended(self, asker: str) -> Session:
        """The session, extended first if that is due."""
        session = await self.session(asker)
        if session.row.extend_at is None or session.row.extend_at > time.time():
            return session
        # Its own task: an asker who stops must not take the only copy of the new cookie with them.
        extension = asyncio.create_task(self._extend(session))
        self._extensions.add(extension)
        extension.add_done_callback(self._extensions.discard)
        await asyncio.shield(extension)
        try:
            return await self.session(asker)
        except SourceError:
            raise SourceError(SIGNED_OUT) from None

    async def get(self, session: Session, path: str) -> Reply:
        while (reply := await self._server.call("GET", path, session.cookies)).status == 401:
            session = await self.successor(session)
        await self.keep(session, reply.headers)
        return reply

    async def keep(self, session: Session, headers: httpx.Headers) -> None:
        """Store the cookies that a reply set."""
        cookies = session.cookies.after(headers)
        if cookies.remember != session.cookies.remember:
            await self._rotate(session, cookies, extension_time(headers))
        elif cookies != session.cookies:
            row, sealed = session.row, self._vault.seal(cookies.header, session.row.asker)
            with suppress(OperationalError):  # HitKeep gives another short-lived cookie for the asking.
                await self._database.write(sign_ins.change, row.asker, row.version, cookies=sealed)

    async def successor(self, refused: Session) -> Session:
        """After a 401: the session that has replaced this one. Without one, the person is signed out."""
        asker, version = refused.row.asker, refused.row.version
        with suppress(SourceError):
            while (current := await self.session(asker)).row.version == version:
                if current.row.extending_until <= time.time():
                    break
                await asyncio.sleep(_POLL_SECONDS)
            else:
                return current
        await self._database.write(sign_ins.discard, asker, version)
        raise SourceError(SIGNED_OUT)

    async def _extend(self, session: Session) -> None:
        """HitKeep deletes the old cookie as it gives the new one, so only one replica may do this."""
        asker, version, now = session.row.asker, session.row.version, time.time()
        if not await self._database.write(
            sign_ins.claim_extension, asker, version, now, now + _EXTENSION_SECONDS
        ):
            return
        try:
            state = await self._server.call("GET", "/api/auth/session", session.cookies, once=True)
            # A short-lived cookie outlasts a password change, and extending it would undo the change.
            if state.status == 401 or field(state.body, "remembered") is False:
                await self._database.write(sign_ins.discard, asker, version)
                return
            cookies = session.cookies.after(state.headers)
            if state.status == 200:
                state = await self._server.call("POST", "/api/auth/session/extend", cookies, once=True)
            if (cookies := cookies.after(state.headers)).remember != session.cookies.remember:
                await self._rotate(session, cookies, extension_time(state.headers))
                return
            cause = f"HTTP {state.status}"
        except SourceError as error:
            cause = error.failure.cause
        log.warning("a HitKeep session could not be extended", asker=asker, cause=cause)
        await self._database.write(
            sign_ins.change, asker, version, extend_at=now + _EXTEND_AGAIN_SECONDS, extending_until=0.0
        )

    async def _rotate(self, session: Session, cookies: Cookies, extend_at: float) -> None:
        stored = await self._database.patient().write(
            sign_ins.change,
            session.row.asker,
            session.row.version,
            cookies=self._vault.seal(cookies.header, session.row.asker),
            version=sign_ins.new_version(),
            extend_at=extend_at,
            extending_until=0.0,
        )
        if not stored:  # The person disconnected meanwhile.
            await self._sign_out(cookies)

    async def _sign_out(self, cookies: Cookies | None) -> bool:
        try:
            return bool(cookies) and (await self._server.call("POST", "/api/logout", cookies)).status == 200
        except SourceError:
            return False

    def _open(self, sealed: str, asker: str) -> Cookies | None:
        header = self._vault.open(sealed, asker)
        return Cookies.from_header(header) if header else None


def _digest(token: str) -> str:
    return hashlib.sha256(clean(token).encode()).hexdigest()

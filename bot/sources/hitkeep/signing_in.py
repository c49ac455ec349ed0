"""The steps of a sign-in. Nothing is held between them, so any replica can serve any step."""

import re
import secrets
import time
import unicodedata
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import structlog

from bot.sources.hitkeep.accounts import HitKeepAccounts
from bot.sources.hitkeep.cookies import Cookies, Vault, extension_time
from bot.sources.hitkeep.failures import server_fault
from bot.sources.hitkeep.server import Server
from bot.sources.source import SourceError
from bot.sources.wire import Reply, duration, field, list_at, text_at
from bot.store import sign_ins
from bot.store.database import Database
from bot.store.sign_ins import SignInAttempt, SignInLink

log = structlog.get_logger()

# HitKeep has no lockout of its own.
_MAX_FAILURES = 5
_FAILURE_SECONDS = 600
_VERIFY_PATHS = {"totp": "/api/auth/mfa/totp/verify", "recovery_code": "/api/auth/mfa/recovery-code/verify"}
_PASTED = re.compile(r"(?:.*?hk_remember_me)?[\s\"'“”‘’:=]*+([\w.~+/=-]{16,512})", re.ASCII | re.DOTALL)
_USE_COOKIE = "paste a cookie instead, as explained below"


@dataclass(frozen=True, slots=True)
class Linked:
    account: str


@dataclass(frozen=True, slots=True)
class LinkSpent:
    """The link was used, or ran out, while HitKeep was being asked."""


@dataclass(frozen=True, slots=True)
class CodeNeeded:
    """`challenge` is sealed, and travels in the form."""

    challenge: str


@dataclass(frozen=True, slots=True)
class Problem:
    """`start_over` means that the challenge is of no more use."""

    message: str
    status: int = 400
    start_over: bool = False
    wrong_guess: bool = False


Step = Linked | LinkSpent | CodeNeeded | Problem
_LAPSED = Problem("That took too long for HitKeep. Enter your email and password again.", start_over=True)


class SigningIn:
    """`browser` is a secret of the browser that is signing in; a challenge is good only there."""

    def __init__(self, server: Server, database: Database, vault: Vault, accounts: HitKeepAccounts) -> None:
        self._server = server
        self._database = database
        self._vault = vault
        self._accounts = accounts

    async def with_password(self, link: SignInLink, browser: str, email: str, password: str) -> Step:
        email = email.strip()
        if not (email and password):
            return Problem("Enter your email and your password.")
        return await self._throttled(link, lambda: self._log_in(link, browser, email, password))

    async def with_code(self, link: SignInLink, browser: str, challenge: str, code: str) -> Step:
        opened = self._vault.open(challenge, link.digest + browser)
        if opened is None:
            return _LAPSED
        factors, token, email = opened.split("\n", 2)
        code = unicodedata.normalize("NFKC", code).strip()
        if not code:
            return Problem("Enter the code.")
        digits = re.sub(r"[\s-]", "", code)
        is_totp = "totp" in factors and (re.fullmatch("[0-9]{6}", digits) or "recovery_code" not in factors)
        factor, code = ("totp", digits) if is_totp else ("recovery_code", code)
        return await self._throttled(link, lambda: self._verify(link, factor, token, code, email))

    async def with_cookie(self, link: SignInLink, pasted: str) -> Step:
        found = _PASTED.match(pasted.strip())
        if not found:
            return Problem("That is not the cookie's value, which is 64 letters and digits.")
        return await self._throttled(link, lambda: self._adopt(link, Cookies(remember=found[1])))

    async def _throttled(self, link: SignInLink, step: Callable[[], Awaitable[Step]]) -> Step:
        now = time.time()
        attempt = SignInAttempt(id=secrets.token_hex(8), asker=link.asker, expires_at=now + _FAILURE_SECONDS)
        if free_at := await self._database.write(sign_ins.start_attempt, attempt, now, _MAX_FAILURES):
            return Problem(f"Too many failed attempts. Get a new link in {duration(free_at - now)}.", 429)
        try:
            result = await step()
        except SourceError as error:
            log.warning("a HitKeep sign-in could not be checked", asker=link.asker, cause=error.failure.cause)
            result = Problem(error.failure.message, 503)
        if not (isinstance(result, Problem) and result.wrong_guess):
            await self._database.write(sign_ins.withdraw_attempt, attempt.id)
        return result

    async def _log_in(self, link: SignInLink, browser: str, email: str, password: str) -> Step:
        # HitKeep matches the address exactly, and keyboards capitalise it.
        for spelling in dict.fromkeys((email, email.lower())):
            body = {"email": spelling, "password": password, "remember_me": True}
            reply = await self._server.call("POST", "/api/login", body=body)
            if reply.status != 401:
                break
        if reply.status in (400, 401):
            message = f"HitKeep did not accept that email and password. If you use SSO, {_USE_COOKIE}."
            return Problem(message, wrong_guess=True)
        if text_at(reply.body, "status") != "mfa_required":
            return await self._finish(link, reply, email)
        factors = [factor for factor in _VERIFY_PATHS if factor in list_at(reply.body, "factors")]
        if not factors:
            return Problem(f"This account's second step works only on HitKeep's own pages, so {_USE_COOKIE}.")
        challenge = "\n".join((" ".join(factors), text_at(reply.body, "challenge_token"), email))
        return CodeNeeded(self._vault.seal(challenge, link.digest + browser))

    async def _verify(self, link: SignInLink, factor: str, token: str, code: str, email: str) -> Step:
        body = {"challenge_token": token, "code": code}
        reply = await self._server.call("POST", _VERIFY_PATHS[factor], body=body)
        if reply.status == 401:
            return Problem("HitKeep did not accept that code. Try a new one.", wrong_guess=True)
        if reply.status in (400, 403, 409, 410):
            return _LAPSED
        return await self._finish(link, reply, email)

    async def _finish(self, link: SignInLink, reply: Reply, email: str) -> Step:
        cookies = Cookies().after(reply.headers)
        if reply.status != 200 or not cookies.header:
            raise SourceError(server_fault(reply))
        return await self._keep(link, cookies, extension_time(reply.headers), email)

    async def _adopt(self, link: SignInLink, cookies: Cookies) -> Step:
        reply = await self._server.call("GET", "/api/auth/session", cookies)
        remembered = field(reply.body, "remembered")
        if reply.status == 401 or remembered is False:
            message = "HitKeep did not accept that cookie. Copy it again, and don't log out of that window."
            return Problem(message, wrong_guess=True)
        if remembered is not True:
            raise SourceError(server_fault(reply))
        # Extending it at first use makes the pasted value, and the browser's copy, worthless.
        return await self._keep(link, cookies.after(reply.headers), 0.0, "your HitKeep account")

    async def _keep(self, link: SignInLink, cookies: Cookies, extend_at: float, account: str) -> Step:
        try:
            profile = await self._server.call("GET", "/api/user/profile", cookies, once=True)
            account = text_at(profile.body, "email", "display_name") or account
        except SourceError as error:
            log.warning("a HitKeep profile could not be read", asker=link.asker, cause=error.failure.cause)
        return (
            Linked(account)
            if await self._accounts.use_link(link, account, cookies, extend_at)
            else LinkSpent()
        )

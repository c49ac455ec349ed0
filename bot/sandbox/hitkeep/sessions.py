"""Signing in, staying signed in and signing out."""

import uuid
from dataclasses import dataclass
from email.utils import formatdate
from typing import Any

from aiohttp import web

from bot.sandbox.hitkeep.accounts import (
    REMEMBER_DAYS,
    TOKEN_SECONDS,
    Account,
    Clock,
    Token,
    Tokens,
    timestamp,
)
from bot.sandbox.hitkeep.wire import Refusal, read_object

_TOKEN, _REMEMBER = "hk_token", "hk_remember_me"
_COOKIES_TO_SET = web.RequestKey("cookies_to_set", dict[str, Token | None])
_LOGIN_FIELDS = {"email": str, "password": str, "remember_me": bool, "return_url": str}
_VERIFY_FIELDS = {"challenge_token": str, "code": str}
_LONGEST_BODY = 4096
_CHALLENGE_SECONDS = 5 * 60
_OK = {"status": "ok"}


@dataclass(frozen=True)
class Caller:
    """An API client's token has an account but no session token."""

    account: Account
    token: Token | None


@dataclass(frozen=True)
class _Challenge:
    account: Account
    remember: bool
    expires: float


class Sessions:
    def __init__(self, clock: Clock) -> None:
        self.accounts: dict[str, Account] = {}
        self.tokens = Tokens(clock, TOKEN_SECONDS)
        self.remembered = Tokens(clock, REMEMBER_DAYS * 86400)
        self._clock = clock
        self._challenges: dict[uuid.UUID, _Challenge] = {}

    def caller(self, request: web.Request) -> Caller:
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if api_token := bearer or request.headers.get("X-Api-Key"):
            for account in self.accounts.values():
                if account.api_token == api_token:
                    return Caller(account, None)
            raise Refusal(401, "Unauthorized")
        token = self.tokens.find(request.cookies.get(_TOKEN))
        if token is None:
            remembered = self._remembered(request)
            if remembered is None:
                raise Refusal(401, "Unauthorized")
            _set_cookie(request, _TOKEN, token := self.tokens.issue(remembered.email))
        return Caller(self.accounts[token.email], token)

    async def login(self, request: web.Request) -> web.Response:
        body = read_object(await request.read(), limit=_LONGEST_BODY, fields=_LOGIN_FIELDS, closed=True)
        if body is None:
            raise Refusal(400, "Invalid request body")
        account = self.accounts.get(body.get("email", ""))
        if not account or not account.password_login or account.password != body.get("password"):
            raise Refusal(401, "Invalid email or password")
        remember = body.get("remember_me", False)
        if not account.factors:
            self._start(request, account, remember)
            return web.json_response(_OK)
        key = uuid.uuid4()
        self._challenges[key] = _Challenge(account, remember, self._clock.now() + _CHALLENGE_SECONDS)
        reply = {"status": "mfa_required", "challenge_token": str(key), "factors": account.factors}
        return web.json_response(reply | ({"passkey": {"challenge": key.hex}} if account.passkey else {}))

    async def verify(self, request: web.Request) -> web.Response:
        body = read_object(await request.read(), limit=_LONGEST_BODY, fields=_VERIFY_FIELDS, closed=True)
        if body is None:
            raise Refusal(400, "Invalid JSON payload")
        try:
            key = uuid.UUID(body.get("challenge_token", ""))
        except ValueError:
            raise Refusal(400, "Invalid challenge token") from None
        if (challenge := self._challenges.get(key)) is None:
            raise Refusal(409, "MFA challenge not found")
        if self._clock.now() >= challenge.expires:
            del self._challenges[key]
            raise Refusal(410, "MFA challenge expired")
        account, code = challenge.account, body.get("code", "")
        if request.match_info["factor"] == "recovery-code":
            if not account.spend_recovery_code(code):
                raise Refusal(401, "Invalid recovery code")
        elif not account.totp:
            raise Refusal(409, "TOTP is not enabled")
        elif not account.accepts_totp(code):
            raise Refusal(401, "Invalid TOTP code")
        del self._challenges[key]
        self._start(request, account, challenge.remember)
        return web.json_response(_OK)

    async def session(self, request: web.Request) -> web.Response:
        return web.json_response(_describe(self._session_token(request), self._remembered(request)))

    async def extend(self, request: web.Request) -> web.Response:
        account = self.accounts[self._session_token(request).email]
        if old := self._remembered(request):
            self.remembered.delete(old.value)
        return web.json_response(_describe(*self._start(request, account, remember=old is not None)))

    async def logout(self, request: web.Request) -> web.Response:
        self.remembered.delete(request.cookies.get(_REMEMBER))
        _set_cookie(request, _TOKEN, None)
        _set_cookie(request, _REMEMBER, None)
        return web.Response(text='{"status":"ok"}')

    def _session_token(self, request: web.Request) -> Token:
        if (token := self.caller(request).token) is None:
            raise Refusal(401, "Unauthorized")
        return token

    def _remembered(self, request: web.Request) -> Token | None:
        return self.remembered.find(request.cookies.get(_REMEMBER))

    def _start(self, request: web.Request, account: Account, remember: bool) -> tuple[Token, Token | None]:
        _set_cookie(request, _TOKEN, token := self.tokens.issue(account.email))
        if not remember:
            return token, None
        _set_cookie(request, _REMEMBER, remembered := self.remembered.issue(account.email))
        return token, remembered


async def send_cookies(request: web.Request, response: web.StreamResponse) -> None:
    """Runs before every reply's headers, since a refusal or a stream can renew a token too."""
    for name, token in request.get(_COOKIES_TO_SET, {}).items():
        value, expires = (token.value, token.expires) if token else ("", 0.0)
        attributes = f"Path=/; Expires={formatdate(expires, usegmt=True)}; HttpOnly; SameSite=Lax"
        response.headers.add("Set-Cookie", f"{name}={value}; {attributes}")


def _set_cookie(request: web.Request, name: str, token: Token | None) -> None:
    request.setdefault(_COOKIES_TO_SET, {})[name] = token


def _describe(token: Token, remembered: Token | None) -> dict[str, Any]:
    return {
        "expires_at": timestamp(token.expires),
        "issued_at": timestamp(token.issued),
        "duration_seconds": TOKEN_SECONDS,
        "warning_seconds": 120,
        "extendable": True,
        "timing_adjustable": True,
        "remembered": remembered is not None,
        "remember_me_duration_days": REMEMBER_DAYS,
        **({"remember_expires_at": timestamp(remembered.expires)} if remembered else {}),
    }

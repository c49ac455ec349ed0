"""People, their second factors and their tokens, on a clock that can be moved on."""

import secrets
import time
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime

TOKEN_SECONDS = 15 * 60
REMEMBER_DAYS = 30
_TOTP_SECONDS = 30


class Clock:
    def __init__(self) -> None:
        self.ahead = 0.0

    def now(self) -> float:
        return time.time() + self.ahead

    def utc(self) -> datetime:
        return datetime.fromtimestamp(self.now(), UTC)


def timestamp(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%S.%fZ}"


@dataclass(frozen=True)
class Token:
    value: str
    email: str
    issued: float
    expires: float


class Tokens:
    def __init__(self, clock: Clock, lifetime: float) -> None:
        self._clock = clock
        self._lifetime = lifetime
        self._issued: dict[str, Token] = {}

    def issue(self, email: str) -> Token:
        now = self._clock.now()
        token = Token(secrets.token_hex(32), email, now, now + self._lifetime)
        self._issued[token.value] = token
        return token

    def find(self, value: str | None) -> Token | None:
        token = self._issued.get(value or "")
        return token if token and self._clock.now() < token.expires else None

    def delete(self, value: str | None) -> None:
        self._issued.pop(value or "", None)

    def delete_all(self, email: str | None = None) -> None:
        self._issued = {
            value: token for value, token in self._issued.items() if email not in (None, token.email)
        }


@dataclass(kw_only=True, repr=False)
class Account:
    email: str
    password: str
    sites: list[str]
    totp: bool
    passkey: bool
    password_login: bool
    recovery_codes: list[str]
    clock: Clock
    remembered: Tokens
    other_team_active: bool = False
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    api_token: str = field(default_factory=lambda: secrets.token_hex(20))
    spent_recovery_codes: set[str] = field(default_factory=set)
    _code: str = ""
    _code_expires: float = 0.0

    @property
    def visible_sites(self) -> list[str]:
        return [] if self.other_team_active else self.sites

    @property
    def factors(self) -> list[str]:
        held = {"totp": self.totp, "recovery_code": self.totp, "passkey": self.passkey}
        return [factor for factor, has in held.items() if has]

    def totp_code(self) -> str:
        """The one valid code. Its 30 s start now, so that no test loses it to the turn of a step."""
        if not self.accepts_totp(self._code):
            self._code = f"{secrets.randbelow(10**6):06}"
        self._code_expires = self.clock.now() + _TOTP_SECONDS
        return self._code

    def accepts_totp(self, code: str) -> bool:
        return code == self._code and self.clock.now() < self._code_expires

    def spend_recovery_code(self, code: str) -> bool:
        if code not in self.recovery_codes or code in self.spent_recovery_codes:
            return False
        self.spent_recovery_codes.add(code)
        return True

    def browser_cookie(self) -> str:
        """The `hk_remember_me` value of a new sign-in in the person's own browser."""
        return self.remembered.issue(self.email).value

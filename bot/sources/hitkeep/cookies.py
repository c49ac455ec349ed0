"""A person's two session cookies, and the encryption that they are kept under."""

import base64
import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Self

import httpx
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

_TOKEN, _REMEMBER = "hk_token", "hk_remember_me"
_COOKIE = re.compile(rf"({_TOKEN}|{_REMEMBER})=([\w.~+/=-]+)", re.ASCII)
_EXPIRES = re.compile(r";\s*expires=([^;]+)", re.IGNORECASE)
_USUAL_LIFE_SECONDS = 30 * 86400
_NONCE_BYTES = 12


@dataclass(frozen=True, slots=True)
class Cookies:
    """`token` lasts minutes. `remember` lasts weeks, and HitKeep gives a new `token` for it when needed."""

    token: str = field(default="", repr=False)
    remember: str = field(default="", repr=False)

    @classmethod
    def from_header(cls, header: str) -> Self:
        found = dict(_COOKIE.findall(header))
        return cls(found.get(_TOKEN, ""), found.get(_REMEMBER, ""))

    @property
    def header(self) -> str:
        pairs = ((_TOKEN, self.token), (_REMEMBER, self.remember))
        return "; ".join(f"{name}={value}" for name, value in pairs if value)

    def after(self, headers: httpx.Headers) -> "Cookies":
        """These cookies with what a reply set."""
        given = self.from_header("; ".join(line.partition(";")[0] for line in headers.get_list("set-cookie")))
        return Cookies(given.token or self.token, given.remember or self.remember)


def extension_time(headers: httpx.Headers) -> float:
    """Halfway through the life of the remember-me cookie that a reply set."""
    now, life = time.time(), float(_USUAL_LIFE_SECONDS)
    for line in headers.get_list("set-cookie"):
        if line.startswith(f"{_REMEMBER}=") and (expires := _EXPIRES.search(line)):
            with suppress(ValueError, OverflowError):
                life = parsedate_to_datetime(expires[1]).timestamp() - now
    return now + life / 2


class Vault:
    """What it seals opens only with the same key, for the same server and the same owner."""

    def __init__(self, key: str, server: str) -> None:
        purpose = f"factbot sign-ins at {server}".encode()
        self._cipher = AESGCM(HKDF(SHA256(), length=32, salt=None, info=purpose).derive(key.encode()))

    def seal(self, text: str, owner: str) -> str:
        nonce = os.urandom(_NONCE_BYTES)
        sealed = nonce + self._cipher.encrypt(nonce, text.encode(), owner.encode())
        return base64.urlsafe_b64encode(sealed).decode()

    def open(self, sealed: str, owner: str) -> str | None:
        try:
            raw = base64.urlsafe_b64decode(sealed)
            return self._cipher.decrypt(raw[:_NONCE_BYTES], raw[_NONCE_BYTES:], owner.encode()).decode()
        except (InvalidTag, ValueError):
            return None

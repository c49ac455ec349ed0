"""The page where a person links their HitKeep account: a plain form, with no scripts."""

import re
import secrets
from collections.abc import Awaitable, Callable, Mapping
from typing import Any
from urllib.parse import urlsplit

import jinja2
import structlog
from aiohttp import web

from bot.core.values import clean
from bot.sources.hitkeep import HitKeep
from bot.sources.hitkeep.accounts import PAGE_PATH
from bot.sources.hitkeep.signing_in import CodeNeeded, Linked, LinkSpent, Problem, Step
from bot.sources.source import Source
from bot.store.sign_ins import SignInLink

log = structlog.get_logger()

OnLinked = Callable[[str, str, str], Awaitable[None]]

_BROWSER_COOKIE = "factbot_sign_in"
_BROWSER_SECRET = re.compile("[0-9a-f]{32}")
_MAX_FORM_BYTES = 16_384
_FORGED = Problem("This form could not be checked. Allow cookies for this page and try again.", 403, True)
_UNREADABLE = Problem("This form could not be read. Try again.", 400, True)
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "X-Robots-Tag": "noindex",
}
_POLICY = (
    "default-src 'none'; style-src 'nonce-{}'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def routes(sources: Mapping[str, Source], on_linked: OnLinked) -> list[web.RouteDef]:
    """`on_linked` gets the source's name, the asker and the account's name."""
    hitkeep = sources.get(HitKeep.name)
    if not isinstance(hitkeep, HitKeep):
        return []
    page, path = _Page(hitkeep, on_linked), PAGE_PATH + "/{token}"
    return [web.get(path, page.show), web.post(path, page.submit)]


class _Page:
    def __init__(self, hitkeep: HitKeep, on_linked: OnLinked) -> None:
        self._hitkeep = hitkeep
        self._on_linked = on_linked
        self._address = urlsplit(hitkeep.accounts.page_url)
        loader = jinja2.PackageLoader("bot.web")
        templates = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
        self._template = templates.get_template("sign_in.html")

    async def show(self, request: web.Request) -> web.Response:
        """Opening a link spends nothing, since previews and scanners open it too."""
        link = await self._hitkeep.accounts.find_link(request.match_info["token"])
        return self._form(request, link) if link else self._render(410, step="spent")

    async def submit(self, request: web.Request) -> web.Response:
        link = await self._hitkeep.accounts.find_link(request.match_info["token"])
        if link is None:
            return self._render(410, step="spent")
        form = await _read_form(request)
        match await self._step(request, link, form):
            case Linked(account):
                try:
                    await self._on_linked(self._hitkeep.name, link.asker, account)
                except Exception:
                    log.exception("a sign-in was kept, but Slack was not told", asker=link.asker)
                return self._render(200, step="linked", name=link.name, account=account)
            case LinkSpent():
                return self._render(410, step="spent")
            case CodeNeeded(challenge):
                return self._form(request, link, challenge=challenge)
            case Problem(message, status, start_over):
                challenge = "" if start_over else form.get("challenge", "")
                email, pasting = form.get("email", ""), "cookie" in form
                return self._form(
                    request, link, status, problem=message, challenge=challenge, email=email, pasting=pasting
                )

    async def _step(self, request: web.Request, link: SignInLink, form: dict[str, str]) -> Step:
        browser, signing_in = _browser(request), self._hitkeep.signing_in
        if not form:
            return _UNREADABLE
        from_here = request.headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
        if not (
            browser and from_here and secrets.compare_digest(browser.encode(), form.get("csrf", "").encode())
        ):
            return _FORGED
        if challenge := form.get("challenge"):
            return await signing_in.with_code(link, browser, challenge, form.get("code", ""))
        if form.get("cookie") or ("cookie" in form and "password" not in form):
            return await signing_in.with_cookie(link, form["cookie"])
        return await signing_in.with_password(link, browser, form.get("email", ""), form.get("password", ""))

    def _form(self, request: web.Request, link: SignInLink, status: int = 200, **shown: Any) -> web.Response:
        browser = _browser(request) or secrets.token_hex(16)
        step = "code" if shown.get("challenge") else "password"
        response = self._render(status, step=step, name=link.name, csrf=browser, **shown)
        response.set_cookie(
            _BROWSER_COOKIE,
            browser,
            path=self._address.path,
            secure=self._address.scheme == "https",
            httponly=True,
            samesite="Lax",
        )
        return response

    def _render(self, status: int, **shown: Any) -> web.Response:
        nonce = secrets.token_hex(16)
        html = self._template.render(server=self._hitkeep.server.base_url, nonce=nonce, **shown)
        headers = {**_HEADERS, "Content-Security-Policy": _POLICY.format(nonce)}
        return web.Response(status=status, text=html, content_type="text/html", headers=headers)


def _browser(request: web.Request) -> str:
    """A secret in a cookie, which a form must repeat: another site can send the cookie but not read it."""
    secret = request.cookies.get(_BROWSER_COOKIE, "")
    return secret if _BROWSER_SECRET.fullmatch(secret) else ""


async def _read_form(request: web.Request) -> dict[str, str]:
    if request.content_type != "application/x-www-form-urlencoded":
        return {}
    try:
        form = await request.clone(client_max_size=_MAX_FORM_BYTES).post()
    except (ValueError, LookupError, web.HTTPRequestEntityTooLarge):
        return {}
    return {name: clean(value) for name, value in form.items() if isinstance(value, str)}

import asyncio
import re

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server
from sqlalchemy import update
from structlog.testing import capture_logs

from bot.core.answer import Outcome
from bot.sandbox.hitkeep import HitKeepSandbox
from bot.store.sign_ins import SignInAttempt, SignInLink
from bot.web.sign_in import routes
from tests.support.browser import PHONE, chromium
from tests.support.sources import DANA, EMAIL, OMAR, PASSWORD, SHOP, Replicas, answer_to


class Site:
    """Two replicas that take turns to serve one browser."""

    def __init__(self, replicas, hitkeep):
        self.replicas, self.hitkeep = replicas, hitkeep
        self.account = hitkeep.add_account(EMAIL, PASSWORD, sites=[SHOP])
        self.linked, self.servers, self.hidden = [], [], {}

    async def start(self, **settings):
        self.servers.clear()
        for _ in range(2):
            self.source = self.replicas.hitkeep(self.hitkeep, **settings)
            app = web.Application()
            app.add_routes(routes({"hitkeep": self.source}, self.on_linked))
            self.servers.append(await self.replicas.enter_async_context(Server(app)))
        self.browser = await self.new_browser()

    async def on_linked(self, *linked):
        self.linked.append(linked)

    async def new_browser(self):
        browser = aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True))
        return await self.replicas.enter_async_context(browser)

    async def open(self, asker=DANA, name="Dana Sample"):
        self.url = await self.source.accounts.sign_in_url(asker, name)
        return await self.send("GET")

    async def submit(self, headers=None, **fields):
        return await self.send("POST", data=self.hidden | fields, headers=headers)

    async def send(self, method, **request):
        self.servers.reverse()
        url = self.servers[0].make_url(self.url[self.url.index("/hitkeep/") :])
        async with self.browser.request(method, url, **request) as self.response:
            self.html = await self.response.text()
        if hidden := dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', self.html)):
            self.hidden = hidden
        return self.response.status

    async def expire(self, model):
        await self.replicas.database().write(lambda s: s.execute(update(model).values(expires_at=0)))


@pytest.fixture
async def site(tmp_path):
    async with HitKeepSandbox() as hitkeep, Replicas(f"sqlite:///{tmp_path}/factbot.db") as replicas:
        site = Site(replicas, hitkeep)
        await site.start()
        yield site


async def ignore(*_):
    """Nobody is told."""


def test_there_is_no_page_without_hitkeep():
    assert routes({}, ignore) == []


@pytest.mark.parametrize("email", [EMAIL, f" {EMAIL.title()} "])
async def test_a_link_survives_previews_and_works_once(site, email):
    assert [await site.open(), await site.send("HEAD"), await site.send("GET")] == [200] * 3
    assert "Dana Sample" in site.html
    assert site.hitkeep.base_url in site.html
    assert await site.submit(email=email, password=PASSWORD) == 200
    assert site.linked == [("hitkeep", DANA, EMAIL)]
    assert (await answer_to(site.source, "visits")).outcome is Outcome.ANSWERED
    assert [await site.send("GET"), await site.submit(email=EMAIL, password=PASSWORD)] == [410, 410]


async def test_a_double_click_links_once(site):
    await site.open()
    await asyncio.gather(*(site.submit(email=EMAIL, password=PASSWORD) for _ in range(2)))
    assert len(site.linked) == 1
    site.hitkeep.expire_tokens()
    assert (await answer_to(site.source, "visits")).outcome is Outcome.ANSWERED


async def test_an_old_or_unknown_link_says_how_to_get_another(site):
    await site.open()
    await site.expire(SignInLink)
    assert await site.submit(email=EMAIL, password=PASSWORD) == 410
    site.url += "%00%ff"
    assert await site.send("GET") == 410
    assert "/ask connect" in site.html
    assert site.hitkeep.requests == []


@pytest.mark.parametrize("factor", ["totp", "recovery"])
async def test_a_second_factor(site, factor):
    account = site.hitkeep.add_account(EMAIL, PASSWORD, totp=True)
    await site.open()
    await site.submit(email=EMAIL, password=PASSWORD)
    assert 'name="code"' in site.html
    assert PASSWORD not in site.html
    assert (await site.submit(code="wrong"), site.linked) == (400, [])
    assert 'name="code"' in site.html
    totp = account.totp_code()
    code = f" {totp[:3]} {totp[3:]}\n" if factor == "totp" else account.recovery_codes[0] + " "
    assert (await site.submit(code=code), len(site.linked)) == (200, 1)


@pytest.mark.parametrize("why", ["expired", "another link"])
async def test_a_challenge_of_no_use_goes_back_to_the_password(site, why):
    account = site.hitkeep.add_account(EMAIL, PASSWORD, totp=True)
    await site.open()
    await site.submit(email=EMAIL, password=PASSWORD)
    challenge = site.hidden["challenge"]
    if why == "expired":
        site.hitkeep.advance(301)
    else:
        await site.open(OMAR)
    assert (await site.submit(challenge=challenge, code=account.totp_code()), site.linked) == (400, [])
    assert 'name="password"' in site.html


@pytest.mark.parametrize(
    "pasted", ["{}", ' "{}"\r\n', "“{}”", "hk_token=a.b; hk_remember_me={}; Path=/", "hk_remember_me\t{}\t/"]
)
async def test_a_passkey_account_pastes_a_cookie(site, pasted):
    account = site.hitkeep.add_account(EMAIL, PASSWORD, passkey=True)
    await site.open()
    await site.submit(email=EMAIL, password=PASSWORD)
    assert "paste a cookie" in site.html
    assert await site.submit(cookie=pasted.format(account.browser_cookie())) == 200
    assert site.linked == [("hitkeep", DANA, EMAIL)]


@pytest.mark.parametrize("pasted", ["", "a\r\nX-Api-Key: b", "0" * 64])
async def test_a_bad_cookie_is_explained(site, pasted):
    await site.open()
    assert (await site.submit(cookie=pasted), site.linked) == (400, [])
    assert "<details open>" in site.html


async def test_failures_are_throttled_per_person_whatever_the_link(site):
    await site.open()
    statuses = await asyncio.gather(*(site.submit(email=EMAIL, password=f"guess {n}") for n in range(8)))
    assert (site.hitkeep.requests.count(("POST", "/api/login")), len(statuses)) == (5, 8)
    await site.source.accounts.unlink(DANA)
    await site.open()
    assert await site.submit(email=EMAIL, password=PASSWORD) == 429
    await site.open(OMAR)
    assert await site.submit(email=EMAIL, password=PASSWORD) == 200
    await site.expire(SignInAttempt)
    await site.open()
    assert await site.submit(email=EMAIL, password=PASSWORD) == 200


async def test_a_form_from_elsewhere_is_refused(site):
    await site.open()
    good = {"email": EMAIL, "password": PASSWORD}
    assert await site.submit(**good, csrf="é") == 403
    assert await site.submit(**good, headers={"Sec-Fetch-Site": "cross-site"}) == 403
    site.browser = await site.new_browser()
    assert await site.submit(**good) == 403
    assert site.hitkeep.requests == []


async def test_an_unreadable_form_is_refused(site):
    await site.open()
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert await site.submit(email=EMAIL, password="x" * 20_000) == 400
    assert await site.send("POST", json={"email": EMAIL}) == 400
    assert await site.send("POST", data=b"email=\xff", headers=form) == 400
    assert site.hitkeep.requests == []


async def test_outside_text_stays_text_and_the_page_is_locked_down(site):
    await site.open(name="<script>alert(1)</script>")
    await site.submit(email='"><img src=x>', password="not the password")
    assert not re.search("<script|<img|not the password", site.html)
    headers = site.response.headers
    assert (headers["Cache-Control"], headers["Referrer-Policy"]) == ("no-store", "no-referrer")
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]


async def test_behind_a_proxy_that_strips_a_prefix(site):
    await site.start(factbot_public_url="https://bot.example.org/tools/factbot")
    await site.open()
    assert site.url.startswith("https://bot.example.org/tools/factbot/hitkeep/sign-in/")
    [cookie] = site.response.cookies.values()
    assert (cookie["path"], cookie["secure"], cookie["httponly"]) == (
        "/tools/factbot/hitkeep/sign-in",
        True,
        True,
    )
    assert not re.search('(action|href|src)="[^"]', site.html)


async def test_trouble_at_hitkeep_keeps_the_link_and_logs_no_password(site):
    await site.open()
    site.hitkeep.fail(502, path="/api/login")
    with capture_logs() as logs:
        assert await site.submit(email=EMAIL, password=PASSWORD) == 503
    assert PASSWORD not in repr(logs)
    assert await site.submit(email=EMAIL, password=PASSWORD) == 200


@pytest.mark.parametrize("status", [403, 409])
async def test_a_blocked_sign_in_is_not_blamed_on_a_site_or_a_model(site, status):
    await site.open()
    site.hitkeep.fail(status, body="Blocked", path="/api/login")
    assert await site.submit(email=EMAIL, password=PASSWORD) == 503
    assert f"(HTTP {status})" in site.html


async def test_in_a_browser_without_scripts(site):
    account = site.hitkeep.add_account(EMAIL, PASSWORD, totp=True)
    await site.open()
    async with chromium(viewport=PHONE, java_script_enabled=False) as window:
        page = await window.new_page()
        await page.goto(str(site.servers[0].make_url(site.url.removeprefix("http://127.0.0.1"))))
        await page.get_by_label("HitKeep email").fill(EMAIL)
        await page.get_by_label("Password").fill(PASSWORD)
        await page.get_by_role("button", name="Sign in", exact=True).click()
        await page.get_by_label("Authenticator code").fill(account.totp_code())
        await page.get_by_role("button", name="Verify").click()
        assert "close this page" in await page.get_by_role("status").inner_text()
    assert site.linked == [("hitkeep", DANA, EMAIL)]

"""The endpoints that describe a person: how they sign in, their profile, their teams and their sites."""

import uuid
from datetime import date, timedelta
from typing import Protocol

from aiohttp import web

from bot.sandbox.hitkeep.sessions import Sessions
from bot.sandbox.hitkeep.traffic import DAYS


def id_of(name: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_DNS, name))


class Scene(Protocol):
    sites: dict[str, str]
    today: date


class Directory:
    def __init__(self, sessions: Sessions, scene: Scene) -> None:
        self._sessions = sessions
        self._scene = scene

    async def sso(self, _: web.Request) -> web.Response:
        enabled = any(not account.password_login for account in self._sessions.accounts.values())
        return web.json_response({"enabled": enabled})

    async def profile(self, request: web.Request) -> web.Response:
        account = self._sessions.caller(request).account
        name = account.email.partition("@")[0].title()
        return web.json_response(
            {"id": account.id, "email": account.email, "display_name": name, "avatar_url": ""}
        )

    async def teams(self, request: web.Request) -> web.Response:
        account = self._sessions.caller(request).account
        names = ["Other team"] * account.other_team_active + ["Sample team"]
        teams = [{"id": id_of(name), "name": name, "role": "member"} for name in names]
        ids = [team["id"] for team in teams]
        return web.json_response({"active_team_id": ids[0], "recent_team_ids": ids, "teams": teams})

    async def sites(self, request: web.Request) -> web.Response:
        account = self._sessions.caller(request).account
        created = f"{self._scene.today - timedelta(days=DAYS)}T09:00:00Z"
        shared = {"user_id": account.id, "data_retention_days": DAYS, "created_at": created}
        ids = self._scene.sites
        sites = [{"id": ids[domain], "domain": domain, **shared} for domain in account.visible_sites]
        return web.json_response(sites or None)

"""A bare client for the HitKeep stand-in, which shares no code with the bot's."""

import json

EMAIL, PASSWORD, SHOP = "dana@example.org", "sample-password", "shop.example.org"


class Client:
    """Keeps its cookies in a plain dict, so that a test can see and swap them."""

    def __init__(self, hitkeep, http):
        self.hitkeep, self.http, self.cookies = hitkeep, http, {}

    async def send(self, method, path, **options):
        reply = await self.http.request(method, self.hitkeep.base_url + path, cookies=self.cookies, **options)
        self.cookies |= {name: morsel.value for name, morsel in reply.cookies.items()}
        return reply

    async def get(self, path):
        return await (await self.send("GET", path)).json()

    def login(self, headers=None, **fields):
        body = {"email": EMAIL, "password": PASSWORD, "remember_me": True, **fields}
        return self.send("POST", "/api/login", json=body, headers=headers)

    def verify(self, factor, challenge, code):
        body = {"challenge_token": challenge, "code": code}
        return self.send("POST", f"/api/auth/mfa/{factor}/verify", json=body)

    def ask(self, query="top pages", *, site=SHOP, headers=None, **fields):
        path = f"/api/sites/{self.hitkeep.sites.get(site, site)}/ask-ai/events"
        return self.send("POST", path, json={"query": query, **fields}, headers=headers)

    async def events(self, query="top pages", **fields):
        frames = (await (await self.ask(query, **fields)).text()).removesuffix("\n\n").split("\n\n")
        pairs = [frame.removeprefix("event: ").split("\ndata: ") for frame in frames]
        assert all(name == json.loads(data)["type"] for name, data in pairs)
        return [json.loads(data) for _, data in pairs]

    async def answer(self, query, **fields):
        return (await self.events(query, **fields))[-1]["response"]


async def said(request):
    reply = await request
    return reply.status, (await reply.text()).removesuffix("\n")

"""What people do in several steps: signing in, filling in forms, opening Home, waiting for a schedule."""

import re
from datetime import UTC, datetime

import aiohttp

from bot.sandbox.slack.reading import walk

SHOP, BLOG = "shop.example.org", "blog.example.org"
ANA, BEN = "ana@example.org", "ben@example.org"
PASSWORD = "a sample password"
HOUR, DAY = 3600, 86400


def urls(message):
    return [node["url"] for node in walk(message.blocks) if node.get("type") == "button" and "url" in node]


async def next_message(world, place, words, action, viewer=None):
    """The bot's message with these words that follows an action, whatever was there before."""
    before = set(world.from_bot(place, viewer))
    await action
    return await world.until(
        lambda: next((m for m in world.from_bot(place, viewer) if m not in before and words in m.plain), None)
    )


async def command(world, user, channel, text, words):
    return await next_message(world, channel, words, world.slack.command(user, channel, text), user)


async def click(world, user, message, label, words):
    """The private reply to a click."""
    return await next_message(world, message.channel, words, world.slack.click(user, message, label), user)


async def sign_in(world, prompt, email):
    (url,) = urls(prompt)
    async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as browser:
        async with browser.get(url) as page:
            hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', await page.text()))
        async with browser.post(url, data=hidden | {"email": email, "password": PASSWORD}) as page:
            assert page.status == 200
    await world.settled()


async def connect(world, user, email, sites=(SHOP,)):
    account = world.hitkeep.add_account(email, PASSWORD, sites=sites)
    await sign_in(world, await command(world, user, world.data, "connect", "The link is yours"), email)
    return account


async def open_form(world, user, target, label, **click_options):
    """The modal that a button opens, once it is filled in."""
    world.slack.modals[user].clear()
    await world.slack.click(user, target, label, **click_options)
    return await world.until(
        lambda: (view := world.slack.modal(user)) and "One moment" not in view.plain and view
    )


async def change(world, user, name, value):
    """Set a field, and see the form redrawn if that field asks for it."""
    view = world.slack.modal(user)
    before = view.content
    await world.slack.change(user, name, value)
    if next(block for block in view.blocks if block.get("block_id") == name)["dispatch_action"]:
        await world.until(lambda: view.content is not before)


async def submit(world, user, **values):
    for name, value in values.items():
        await change(world, user, name, value)
    await world.slack.submit(user)
    await world.settled()


async def set_up(world, user, channel, *, source=None, **targets):
    """Change settings through `/ask settings`."""
    await open_form(world, user, await command(world, user, channel, "settings", "Source:"), "Change")
    values = {f"target:{name}": target for name, target in targets.items()}
    await submit(world, user, **values, **({"source": source} if source else {}))


async def schedule(world, user, answer, *, channel=None, **values):
    """Daily unless told otherwise, and half a day from now, so that each day that passes holds one run."""
    await world.settled()
    form = await open_form(world, user, answer, "Schedule")
    assert "How often" in form.plain
    later = f"{datetime.fromtimestamp(world.now + DAY / 2, UTC):%H:%M}"
    place = {"to": "channel", "channel": channel} if channel else {}
    await submit(world, user, **{"every": "daily", "time": later} | place | values)


def runs(world):
    return world.sql("SELECT count(*) FROM turns WHERE via = 'schedule'")[0][0]


async def pass_time(world, seconds=DAY):
    """Move the clock, and see every run that falls due to its end."""
    world.advance(seconds)
    await world.eventually(
        lambda: not world.sql(f"SELECT id FROM schedules WHERE next_run_at <= {world.now}")
    )
    await world.settled()


async def home(world, user):
    before = (view := world.slack.home(user)) and view.content
    await world.slack.open_home(user)
    return await world.until(lambda: (view := world.slack.home(user)) and view.content is not before and view)


async def click_home(world, user, label, **options):
    """Home as it is after a click there."""
    await world.slack.click(user, await home(world, user), label, **options)
    await world.settled()
    return world.slack.home(user)


def script_rows(
    world, rows, *, columns=("region", "revenue"), sql="SELECT region, revenue FROM sales", total=None
):
    """FactQL's next answer."""
    total = total or len(rows)
    world.factql.script(
        ("sql", {"sql": sql}),
        ("result", {"columns": columns, "rows": rows, "total_rows": total, "truncated": total > len(rows)}),
        ("explanation", {"text": f"Answer number {len(world.factql.calls) + 1}."}),
        ("done", {"agent": "text2sql", "session_id": "chat-1"}),
    )

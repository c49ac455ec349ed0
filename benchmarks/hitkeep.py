"""HitKeep's answers, whose drafts come in 200 pieces, for people who signed in through the real page."""

import asyncio
import re

import aiohttp

from benchmarks.figures import Figure, Result
from benchmarks.questions import at_random, one_by_one, play, quiet_figures, rush_figures, seen_in_progress
from benchmarks.stage import Options, Stage, open_stage
from bot.core.question import Target
from bot.sandbox.slack.reading import walk
from bot.store import preferences

_DELTAS = 200
# The stand-in's one answer that is long enough for so many pieces. It has two charts.
_WORDINGS = ("why did sign-ups dip?",)
_PASSWORD = "sample-password"


async def _sign_in(stage: Stage, person: str, site: Target) -> None:
    email = f"{person.lower()}@example.org"
    stage.hitkeep.add_account(email, _PASSWORD, sites=[site.label])
    await stage.slack.command(person, stage.data, "connect")
    offer = await stage.shown(stage.data, "Sign in to", viewer=person)
    url = next(element["url"] for element in walk(offer.blocks) if "url" in element)
    async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as browser:
        page = await (await browser.get(url, raise_for_status=True)).text()
        hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page))
        await browser.post(url, data=hidden | {"email": email, "password": _PASSWORD}, raise_for_status=True)


async def _start_signed_in(stage: Stage) -> None:
    """The restart empties the caches that signing in has filled."""
    stage.hitkeep.deltas = _DELTAS
    site = next(Target(id_, domain) for domain, id_ in stage.hitkeep.sites.items())
    bot = await stage.start(hitkeep=True, FACTBOT_DEFAULT_SOURCE="hitkeep")
    await asyncio.gather(*(_sign_in(stage, person, site) for person in stage.people))
    await stage.settled()
    await bot.stop()
    # As an admin would, or the answers would go to DMs.
    for channel in stage.channels:
        await stage.store(preferences.set_target, channel, "hitkeep", site)
    await bot.start()


def _edits(stage: Stage) -> Figure:
    return Figure("edits", sum(call.method == "chat.update" for call in stage.slack.calls))


async def hitkeep_quiet(options: Options) -> Result:
    """HitKeep with 200 deltas, questions 10 s apart."""
    count = options.scaled(12)
    async with open_stage(options, people=count) as stage:
        await _start_signed_in(stage)
        questions = one_by_one(stage, count, apart=10, wordings=_WORDINGS)
        await play(stage, questions)
    draft = seen_in_progress("draft", questions, lambda seen: "Sign-ups from" in seen.plain)
    return Result(
        f"{count} questions 10 s apart, {_DELTAS} deltas each",
        [*quiet_figures(stage, questions), draft, _edits(stage)],
    )


async def hitkeep_rush(options: Options) -> Result:
    """HitKeep with 200 deltas, 120 questions in 30 s."""
    count = options.scaled(120)
    async with open_stage(options) as stage:
        await _start_signed_in(stage)
        questions = at_random(
            options.dice(), count, count / 4, stage.people, stage.channels, wordings=_WORDINGS
        )
        await play(stage, questions)
    return Result(
        f"{count} questions at random in {count / 4:g} s, {_DELTAS} deltas each, 20 channels, 40 people",
        [*rush_figures(stage, questions), _edits(stage)],
    )

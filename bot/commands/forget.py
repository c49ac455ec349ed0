"""`factbot forget`: erase one person. It makes no call to Slack."""

import asyncio
import time

from bot import logs
from bot.commands.existing import existing_database, place_of
from bot.commands.terminal import show
from bot.render.text import count
from bot.settings import Settings, SetupError, load_settings, people
from bot.sources.registry import build_sources, http_client
from bot.store import audit, erasing, sign_ins
from bot.store.database import Database

_BEYOND_REACH = """
The audit trail keeps a record with no text for each question: who, where, when and how it ended.
This command can't reach:
  - messages and files still in Slack; their Delete button still works
  - their chats at FactQL, which are under an end-user id that ends in :{user}
  - HitKeep's audit log
  - your backups and earlier exports
  - an earlier question of theirs that a colleague's follow-up or schedule keeps as its context"""


def run(who: str) -> None:
    user = _user_id(who)
    settings = load_settings(uses=("database_", "hitkeep_", "factbot_secret_key", "factbot_public_url"))
    logs.configure("error")
    with existing_database(settings) as database:
        asyncio.run(_forget(settings, database, user))
    show(_BEYOND_REACH.format(user=user))


def _user_id(who: str) -> str:
    try:
        (user,) = people(who)
    except ValueError:
        raise SetupError(
            "Give one Slack member id, such as U012AB3CD; “Copy member ID” is in the menu of their profile."
        ) from None
    return user


async def _forget(settings: Settings, database: Database, user: str) -> None:
    counts = await database.write(erasing.forget, user, time.time())
    erased = f"{count(counts['questions'], 'question')} and {count(counts['schedules'], 'schedule')}"
    show(f"Erased {erased} of {user} from {place_of(database)}, with any answers, feedback and preferences.")

    async with http_client(settings) as http:
        sources = build_sources(settings, http, database).values()
        for asker in await database.read(audit.askers, user):
            signed_in = await database.read(sign_ins.find, asker)
            told = [await source.accounts.unlink(asker) for source in sources if source.accounts]
            await database.write(sign_ins.forget, asker)
            if signed_in and told and all(told):
                show("Erased their HitKeep sign-in, and signed it out at HitKeep.")
            elif signed_in:
                show(
                    "Erased their HitKeep sign-in, but could not tell HitKeep; a new password there ends it."
                )
    await database.scrub()

"""`factbot doctor`: every check in one run, changing nothing."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from contextlib import closing
from functools import partial

from slack_sdk.web.async_client import AsyncWebClient

from bot import logs
from bot.commands import ask
from bot.commands.existing import Schema, place_of, schema_of
from bot.commands.terminal import show
from bot.core.answer import Outcome
from bot.core.question import Question
from bot.core.values import clean
from bot.settings import Problem, Settings, SetupError, examine_settings
from bot.slack import connecting
from bot.slack.api import web_client, web_session
from bot.sources.caller import to_operator
from bot.sources.registry import SOURCE_NAMES, build_sources, http_client
from bot.sources.source import Finding, Source
from bot.store.database import Database

Check = Callable[[], Awaitable[list[Finding]]]
# A line's verdict and its words.
Line = tuple[str, str]

_OK, _FAILED, _SKIPPED = "ok", "FAIL", "skip"
_ALSO_USES = {"hitkeep": ("factbot_public_url", "factbot_secret_key")}


def run(question: str | None) -> int:
    """Returns the exit code. `question` is asked, and paid for, if there is one."""
    settings, problems = examine_settings(slack=True, source=True)
    logs.configure("error")
    lines = [(_FAILED, problem.text) for problem in problems] or [(_OK, "The settings are well formed.")]
    lines += asyncio.run(_check_all(settings, problems, question))
    for verdict, words in lines:
        show(f"{verdict:<5} {words}")
    failures = [verdict for verdict, _ in lines].count(_FAILED)
    show(f"\n{failures} to fix." if failures else "\nAll is well.")
    return 1 if failures else 0


async def _check_all(settings: Settings, problems: list[Problem], question: str | None) -> list[Line]:
    async def attempt(what: str, uses: tuple[str, ...], check: Check | None) -> list[Line]:
        # A wrong address has fallen back to its default, where the operator's secrets were not meant to go.
        if any(problem.affects(uses) for problem in problems):
            return [(_SKIPPED, f"{what} can't be checked until the settings above are right.")]
        try:
            findings = await check() if check else []
        except SetupError as error:
            return [(_FAILED, problem) for problem in error.problems]
        except connecting.Unreachable as error:
            return [
                (_FAILED, f"{what} got no verdict from Slack ({error}); check SLACK_API_URL and the network.")
            ]
        return [
            (_FAILED, f"{found.text} {found.fix}") if found.fix else (_OK, found.text) for found in findings
        ]

    token = settings.slack_bot_token.get_secret_value() if settings.slack_bot_token else ""
    with closing(Database(settings.database_url)) as database:
        async with web_session() as session, http_client(settings) as http:
            client = web_client(token, settings.slack_api_url, session)
            sources = build_sources(settings, http, database)
            checks = [
                attempt("SLACK_BOT_TOKEN", ("slack_bot_", "slack_api_"), partial(_bot_token, client)),
                attempt(
                    "SLACK_APP_TOKEN",
                    ("slack_app_", "slack_api_", "slack_signing_"),
                    partial(_way_in, settings, client),
                ),
                *(
                    attempt(
                        f"The source {name}",
                        (f"{name}_", *_ALSO_USES.get(name, ())),
                        sources[name].check if name in sources else None,
                    )
                    for name in SOURCE_NAMES
                ),
                attempt("The database", ("database_",), partial(asyncio.to_thread, _database, database)),
            ]
            if settings.factbot_default_source and sources:
                checks.append(
                    attempt("FACTBOT_DEFAULT_SOURCE", (), partial(_default_source, settings, sources))
                )
            if question is not None:
                checks.append(
                    attempt("The question", ("factql_",), partial(_paid_question, sources, question))
                )
            return [line for lines in await asyncio.gather(*checks) for line in lines]


async def _bot_token(client: AsyncWebClient) -> list[Finding]:
    workspace, scopes = await connecting.identify(client)
    accepted = Finding(f"Slack accepts SLACK_BOT_TOKEN, for {workspace.url}")
    if scopes is None:
        return [Finding(f"{accepted.text} (it did not say which scopes are granted)")]
    try:
        connecting.check_scopes(scopes)
    except SetupError as error:
        return [accepted, Finding("The bot would not start.", str(error))]
    return [accepted, Finding("The Slack app has every scope that it needs.")]


async def _way_in(settings: Settings, client: AsyncWebClient) -> list[Finding]:
    if settings.slack_app_token is None:
        return [
            Finding("SLACK_SIGNING_SECRET is set, for HTTP. Only a request from Slack can prove it right.")
        ]
    await connecting.check_app_token(client, settings.slack_app_token.get_secret_value())
    return [Finding("Slack accepts SLACK_APP_TOKEN, for Socket Mode.")]


async def _default_source(settings: Settings, sources: dict[str, Source]) -> list[Finding]:
    settings.check_default_source(sources)
    return [Finding(f"The default source is {settings.factbot_default_source}.")]


async def _paid_question(sources: dict[str, Source], text: str) -> list[Finding]:
    source = next((source for source in sources.values() if source.accounts is None), None)
    if source is None:
        return [
            Finding("No source answers without a Slack sign-in.", "Set FACTQL_API_KEY, or leave out --ask.")
        ]
    answer = await ask.answer_to(source, Question(clean(text), ask.end_user()), lambda _: None)
    if answer.outcome is Outcome.ANSWERED:
        return [Finding(f"{source.title} answered the question.")]
    return [Finding(f"{source.title} did not answer the question.", to_operator(answer.message))]


def _database(database: Database) -> list[Finding]:
    state = {
        Schema.NONE: "is not set up yet; `factbot serve` will do that",
        Schema.OLDER: "is from an older factbot; `factbot serve` will upgrade it",
        Schema.CURRENT: "is up to date",
    }[schema_of(database)]
    place = f"The database at {place_of(database)}"
    if file := database.file and database.file.absolute():
        # SQLite keeps its log beside the file, and `serve` makes any folders that are missing.
        folder = next(parent for parent in file.parents if parent.exists())
        if not folder.is_dir() or not all(
            os.access(path, os.W_OK) for path in (file, folder) if path.exists()
        ):
            return [Finding(f"{place} can't be written.", "Point DATABASE_URL at a folder of this user's.")]
    return [Finding(f"{place} {state}.")]

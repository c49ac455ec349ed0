"""`factbot ask`: one question, through the same source and fold as in Slack."""

import asyncio
import getpass
import os
import re
import shlex
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import aclosing
from urllib.parse import quote

from bot import logs
from bot.commands.terminal import json_line, show
from bot.core import events
from bot.core.answer import Answer, Outcome, fold
from bot.core.prefixes import split_prefixes
from bot.core.question import Question, Target
from bot.core.table import Table
from bot.core.values import Cell, Number, clean
from bot.render.flat import read
from bot.render.markdown import markdown
from bot.render.text import count, rows_note, text_table
from bot.settings import Settings, SetupError, load_settings
from bot.sources.caller import to_operator
from bot.sources.registry import SOURCE_NAMES, build_sources, http_client
from bot.sources.source import Source, SourceError

# The endings in which the source had its say.
_REPLIES = (Outcome.ANSWERED, Outcome.DECLINED, Outcome.CLARIFY)
# Any other ending is 1, and a wrong command line is 2.
_EXIT_CODES = {Outcome.ANSWERED: 0, Outcome.DECLINED: 3, Outcome.CLARIFY: 3, Outcome.INTERRUPTED: 4}
_SLACK_ONLY = "HitKeep answers only in Slack, where each person signs in with their own account."


def run(text: str, chat: str | None, workspace: str | None, as_json: bool) -> int:
    """Returns the exit code."""
    settings = load_settings(uses=("factql_", "factbot_max_"))
    logs.configure("error")
    prefixed = split_prefixes(clean(text), SOURCE_NAMES)
    target = Target(workspace, workspace) if workspace else None
    question = Question(prefixed.text, end_user(), target, session_id=chat)
    started = time.monotonic()
    source, answer = asyncio.run(_ask(settings, prefixed.source, question))
    seconds = time.monotonic() - started

    if as_json:
        sys.stdout.buffer.write(json_line(_document(source, question, answer, seconds)))
    elif answer.outcome in _REPLIES:
        show("\n\n".join(filter(None, _passages(answer))))
        show(f"\n{source.title} · {seconds:.1f} s · written by AI", sys.stderr)
        if answer.session_id:
            options = ["--chat", answer.session_id, *(["--workspace", workspace] if workspace else [])]
            show(f'Follow up with: factbot ask {shlex.join(options)} "…"', sys.stderr)
    else:
        show(to_operator(answer.message), sys.stderr)
    return _EXIT_CODES.get(answer.outcome or Outcome.INTERRUPTED, 1)


def end_user() -> str:
    """The same from one run to the next, so that a chat can go on, and never a Slack user's."""
    try:
        login = getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        login = str(os.getuid())
    return "cli:" + re.sub("[%~]", "+", quote(os.fsencode(login), safe=""))[:100]


async def answer_to(source: Source, question: Question, on_event: Callable[[events.Event], None]) -> Answer:
    answer = Answer()
    try:
        prepared = await source.prepare(question)
    except SourceError as error:
        return fold(answer, error.failure)
    async with aclosing(source.ask(prepared)) as stream:
        async for event in stream:
            answer = fold(answer, event)
            on_event(event)
    return answer


def show_progress(event: events.Event) -> None:
    match event:
        case events.Status(text) | events.Query(text):
            show(text, sys.stderr)
        case events.Rows(tables):
            show(f"Got {count(sum(len(table.rows) for table in tables), 'row')}.", sys.stderr)
        case events.Failed(cause=cause) | events.Interrupted(cause=cause) if cause:
            show(f"Cause: {cause}", sys.stderr)


async def _ask(settings: Settings, name: str | None, question: Question) -> tuple[Source, Answer]:
    async with http_client(settings) as http:
        sources = build_sources(settings, http, database=None)
        # A default that needs a sign-in is not among these.
        default = sources.get(settings.factbot_default_source or "") or next(iter(sources.values()), None)
        if source := sources.get(name) if name else default:
            return source, await answer_to(source, question, show_progress)
    if name == "hitkeep":
        raise SetupError(_SLACK_ONLY)
    missing = "FACTQL_API_KEY is missing; set it in the environment or in .env."
    raise SetupError(missing, *([_SLACK_ONLY] if settings.hitkeep_base_url else []))


def _passages(answer: Answer) -> Iterator[str]:
    yield answer.message
    if answer.suggestions:
        yield "\n- ".join(("You could ask:", *answer.suggestions))
    yield read(markdown(answer.explanation))
    for table in answer.tables:
        yield text_table(table)
        yield rows_note(table) if table.partial else "" if table.rows else "No rows."
    # On a screen the query is already there, among the progress.
    if not (sys.stdout.isatty() and sys.stderr.isatty()):
        yield answer.sql
    yield from answer.notes


def _document(source: Source, question: Question, answer: Answer, seconds: float) -> dict[str, object]:
    return {
        "question": question.text,
        "source": source.name,
        "outcome": answer.outcome,
        "explanation": answer.explanation,
        "sql": answer.sql,
        "tables": [_table_document(table) for table in answer.tables],
        "message": answer.message,
        "suggestions": answer.suggestions,
        "notes": answer.notes,
        "chat": answer.session_id,
        "seconds": round(seconds, 3),
    }


def _table_document(table: Table) -> dict[str, object]:
    return {
        "columns": table.columns,
        "rows": [[_json_cell(cell) for cell in row] for row in table.rows],
        "total_rows": table.total_rows,
        "partial": table.partial,
    }


def _json_cell(cell: Cell) -> Cell:
    """JSON has no NaN or infinity, so they go as text."""
    return cell.text if isinstance(cell, Number) and not cell.text[-1].isdigit() else cell

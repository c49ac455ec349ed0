"""The `factbot` command. Each command imports its own code, so that the quick ones start quickly."""

import sys
from enum import StrEnum
from typing import Annotated

import typer
from typer import Argument, Option

from bot.settings import SetupError

cli = typer.Typer(
    help="Ask a data question in Slack. Settings come from the environment or a .env file.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


class Format(StrEnum):
    CSV = "csv"
    JSONL = "jsonl"


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"factbot {version('factbot')}")
        raise typer.Exit


@cli.callback()
def _options(
    version: Annotated[bool, Option("--version", help="Show the version.", callback=_show_version)] = False,
) -> None:
    pass


@cli.command()
def serve() -> None:
    """Answer questions in a Slack workspace.

    It sets up or upgrades the database itself. If it won't start, run `factbot doctor`.
    """
    from bot.settings import load_settings

    # First, so that a wrong setting is named without waiting for the imports.
    settings = load_settings(slack=True, source=True)
    from bot.app import run

    run(settings)


@cli.command()
def demo(
    port: Annotated[int, Option(metavar="NUMBER", help="The page's port; 0 picks a free one.")] = 0,
) -> None:
    """Try the bot on a local chat page, with no account.

    With FACTQL_API_KEY set, its questions go to the real FactQL.
    """
    from bot.commands.demo import run

    run(port)


@cli.command(
    epilog="Exit codes: 0 answered, 1 failed, 2 wrong usage, 3 declined or asked back, 4 interrupted."
)
def ask(
    question: Annotated[list[str], Argument(metavar="QUESTION", help="The question, in plain words.")],
    chat: Annotated[str | None, Option(metavar="ID", help="Continue the chat that an answer named.")] = None,
    workspace: Annotated[str | None, Option(metavar="ID", help="In place of FACTQL_WORKSPACE_ID.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object, every digit exact.")] = False,
) -> None:
    """Ask FactQL from the terminal.

    Progress goes to stderr and the answer to stdout. HitKeep needs a Slack sign-in, so ask it there.
    """
    from bot.commands.ask import run

    raise typer.Exit(run(" ".join(question), chat and chat.strip(), workspace and workspace.strip(), as_json))


@cli.command()
def doctor(
    ask: Annotated[
        str | None, Option(metavar="QUESTION", help="Also ask FactQL this, which is paid.")
    ] = None,
) -> None:
    """Check the set-up, and say how to fix what is wrong.

    It checks the settings, Slack, the sources and the database, changes nothing, and exits with 1 on a fault.
    """
    from bot.commands.doctor import run

    raise typer.Exit(run(ask))


@cli.command()
def manifest(
    link: Annotated[bool, Option("--link", help="Print the address that creates the app from it.")] = False,
    url: Annotated[
        str | None, Option(metavar="URL", help="The bot's public address, for HTTP in place of Socket Mode.")
    ] = None,
) -> None:
    """Print the Slack app's manifest."""
    from bot.commands.manifest import run

    run(link, url)


@cli.command()
def export(
    form: Annotated[Format, Option("--format", case_sensitive=False, help="CSV or JSON Lines.")] = Format.CSV,
) -> None:
    """Write the audit trail to stdout.

    One record for each question: who, where, when, its text, SQL, outcome, feedback and deletion.
    """
    from bot.commands.export import run

    run(as_csv=form is Format.CSV)


@cli.command()
def forget(
    user: Annotated[str, Argument(metavar="MEMBER_ID", help="Their Slack member id, such as U012AB3CD.")],
) -> None:
    """Erase one person's data, for good.

    Their questions, answers, schedules and sign-in leave the database. Messages in Slack stay.
    """
    from bot.commands.forget import run

    run(user)


def main() -> None:
    try:
        cli(prog_name="factbot")
    except SetupError as error:
        sys.exit("\n".join(["factbot can't go on:", *(f"  - {problem}" for problem in error.problems)]))

"""The `factbot` command. Each command imports its own code, so that the quick ones start quickly."""

import sys

import typer

from bot.settings import SetupError

cli = typer.Typer(
    help="Ask a data question in Slack.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@cli.command()
def serve() -> None:
    """Answer questions in a Slack workspace."""
    from bot.app import run
    from bot.settings import load_settings

    run(load_settings(slack=True, source=True))


@cli.command()
def demo(port: int = typer.Option(0, help="The chat page's port; by default a free one.")) -> None:
    """Try the bot on a local chat page, with no account."""
    from bot.commands.demo import run

    run(port)


def main() -> None:
    try:
        cli()
    except SetupError as error:
        sys.exit("\n".join(["factbot can't go on:", *(f"  - {problem}" for problem in error.problems)]))

"""The slash command."""

import re
from collections.abc import Mapping

from slack_bolt.async_app import AsyncAck, AsyncApp

from bot.core.markup import without_mention
from bot.core.prefixes import split_prefixes
from bot.core.values import clean
from bot.slack.messages import Whereabouts
from bot.sources.registry import SOURCE_NAMES
from bot.store.models import Route, Via
from bot.work import intake
from bot.work.actions import private_note
from bot.work.context import Work
from bot.work.errands import Chore, errand_for, submit
from bot.work.hearing import subcommand
from bot.work.notes import help_for


def register(app: AsyncApp, work: Work) -> None:
    # Whatever its name, since an operator has to rename it when another app has `/ask`.
    @app.command(re.compile(""))
    async def on_command(ack: AsyncAck, command: Mapping[str, str]) -> None:
        text = clean(without_mention(command.get("text") or "", work.slack.workspace.bot_user))
        user, channel, response_url = command["user_id"], command["channel_id"], command["response_url"]
        key = f"command:{command['trigger_id']}"
        kind = subcommand(text)
        if kind is Chore.HELP:
            message = help_for(work)
            await ack(text=message.text, blocks=message.blocks)
            return
        if kind:
            await work.inbox.write(
                submit, work, errand_for(kind, Whereabouts(user, channel, None, response_url)), once=key
            )
            await ack()
            return

        asked = split_prefixes(text, SOURCE_NAMES)
        await work.slack.directory.warm(user, channel if asked.public else None)
        fields = {"typed": asked.text, "source": asked.source, "response_url": response_url}
        route = Route.PLACE if asked.public else Route.PRIVATE
        turn = await work.inbox.write(
            intake.accept, work, intake.new_turn(work, key, user, Via.COMMAND, channel, route=route, **fields)
        )
        if turn and turn.outcome is None and not asked.public:
            note = private_note(turn)
            await ack(text=note.text, blocks=note.blocks)
        else:
            await ack()

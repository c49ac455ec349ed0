"""What the tests of asking share."""

from pathlib import Path


def queries(world):
    return [call.query for call in world.factql.calls]


def slack_calls(world, method):
    return [call for call in world.slack.calls if call.method == method]


def private(world, place, viewer):
    """The bot's messages there that only `viewer` sees."""
    return [message for message in world.from_bot(place, viewer) if message.visible_to]


def on_disk(world):
    """Every byte of the database, the queue's tables and the write-ahead log included."""
    return b"".join(file.read_bytes() for file in Path(world.directory).glob("factbot.db*"))


async def follow_up(world, thread, words, *, user=None, mention=False):
    """A reply in a thread, and the call that it caused."""
    before = len(world.factql.calls)
    words = f"{world.slack.mention} {words}" if mention else words
    await world.reply(thread, words, user=user)
    await world.settled()
    (call,) = world.factql.calls[before:]
    return call


async def direct(world, words, *, user=None, thread=None, **event):
    """A message to the bot's DM, once it has been dealt with."""
    user = user or world.ana
    message = await world.slack.say(
        user, world.slack.dm(user), words, thread_ts=thread and thread.ts, **event
    )
    await world.settled()
    return message


async def command(world, words, *, user=None, channel=None):
    """The last thing that the person sees there, once the command has been dealt with."""
    user, channel = user or world.ana, channel or world.data
    await world.slack.command(user, channel, words)
    await world.settled()
    return world.from_bot(channel, user)[-1]

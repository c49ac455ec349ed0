"""Answers made to order, and ways to look at what a click left behind."""

import csv
import io

from bot.sandbox.slack.reading import controls, walk

NOT_YOURS = "doesn't belong to an answer that you can see"


def script(world, columns=("n",), rows=((1,),), *, sql="SELECT 1", explanation="Here it is.", total=None):
    """FactQL's next answer."""
    total = total or len(rows)
    result = {"columns": columns, "rows": rows, "total_rows": total, "truncated": total > len(rows)}
    script_result(world, result, sql=sql, explanation=explanation)


def script_result(world, result, *, sql="SELECT 1", explanation="Here it is."):
    """A result that is a str goes on the wire as it is."""
    world.factql.script(
        ("sql", {"sql": sql}),
        ("result", result),
        ("explanation", {"text": explanation}),
        ("done", {"agent": "text2sql", "duration_ms": 1}),
    )


def script_failure(world):
    world.factql.script(("sql", {"sql": "SELECT 1"}))


def turn_id(message):
    return next(controls(message.blocks)).choice["value"].partition(":")[0]


def block_types(message):
    return {node.get("type") for node in walk(message.blocks)}


async def with_button(world, place, label, viewer=None, number=1):
    """The bot's nth message there that has this button."""

    def found():
        return [m for m in world.from_bot(place, viewer) if label in m.buttons][number - 1 : number]

    return (await world.until(found))[0]


async def ask_privately(world, words, *, user=None, channel=None, button="Ask again"):
    """`/ask`, and its ending once that shows this button."""
    user, channel = user or world.ana, channel or world.data
    before = sum(button in m.buttons for m in world.from_bot(channel, user))
    await world.slack.command(user, channel, words)
    return await with_button(world, channel, button, user, before + 1)


async def click_twice(world, user, message, label):
    for _ in range(2):
        await world.slack.click(user, message, label, stale=True)


async def refused(world, user, message, label, words, **options):
    """Click, and be told these words in private."""

    def told():
        return sum(words in m.plain and m.visible_to == user for m in world.from_bot(message.channel, user))

    before = told()
    await world.slack.click(user, message, label, **options)
    await world.until(lambda: told() > before)


async def download(world, user, message, label="csv"):
    """The file that a click gives, once it shows."""
    before = set(world.slack.files)
    await world.slack.click(user, message, label)

    def shared():
        messages = (m for channel in world.slack.history.values() for m in channel.values())
        return next((file for m in messages for file in m.files if file.id not in before), None)

    return await world.until(shared)


def csv_rows(file):
    assert file.content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(file.content.decode("utf-8-sig"), newline="")))


async def restart(world):
    await world.settled()
    await world.bot.kill()
    await world.bot.start()


def on_disk(world, words):
    """The database's files that hold these words anywhere, free pages and log included."""
    return [file.name for file in world.directory.glob("factbot.db*") if words.encode() in file.read_bytes()]

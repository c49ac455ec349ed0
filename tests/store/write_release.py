"""`python -m tests.store.write_release`: keep a database that this release wrote, for `test_releases`."""

import asyncio
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from tests.support.clicking import download, script_result, turn_id
from tests.support.operating import held_question
from tests.support.routines import ANA, SHOP, connect, open_form, pass_time, schedule, set_up, submit
from tests.support.world import open_world

RELEASES = Path(__file__).parents[1] / "data/releases"
RESULT = """{"columns": ["branch", "amount", "note"], "total_rows": 2, "truncated": false,
"rows": [["東京支店", %s, null], ["Lisbon", 0.10, false]]}""".replace("\n", " ")


async def use_everything(world):
    ana, ben = world.ana, world.ben
    await world.start(hitkeep=True, clock=True)
    script_result(world, RESULT % "12345678901234567.89", sql="SELECT branch, amount, note FROM sales")
    _, answer = await world.answered("Amount by branch")
    await download(world, ana, answer)
    await schedule(world, ana, answer)
    script_result(world, RESULT % "12345678901234567.89", sql="SELECT branch, amount, note FROM sales")
    await pass_time(world)

    _, answer = await world.answered("Top 5 customers by spend", user=ben)
    await open_form(world, ben, answer, "rate", value=turn_id(answer) + ":down")
    await submit(world, ben, reason="Refunds are counted")
    _, answer = await world.answered("Orders by country", user=ben)
    await world.slack.click(ben, answer, "Delete")

    await connect(world, ana, ANA)
    await set_up(world, ana, world.data, hitkeep=SHOP)
    await world.answered("hitkeep: visits by day for the last 7 days")
    await world.settled()

    # Work that the next release has to finish.
    thread, _, _ = await held_question(world, "Revenue by month", user=ben)
    await world.reply(thread, "Units by product", user=ben)
    await world.shown(thread, "Waiting")
    await world.bot.kill()


async def main():
    with tempfile.TemporaryDirectory() as folder:
        async with open_world(Path(folder)) as world:
            await use_everything(world)
        with closing(sqlite3.connect(Path(folder, "factbot.db"))) as database:
            lines = [f"-- HitKeep was at {world.hitkeep.base_url}", *database.iterdump(), ""]
    (RELEASES / f"{version('factbot')}.sql").write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    asyncio.run(main())

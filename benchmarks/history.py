"""A database with a past: answers that the bot really stored, copied by SQL to other people and times."""

import asyncio
import time

from benchmarks.questions import WORDINGS
from benchmarks.stage import Stage
from bot.store.models import Turn

# Inside the time that rows are kept for, so that every answer is whole and counts on an admin's Home.
_SPAN_SECONDS = 29 * 86400
_DECLINED = "will it rain tomorrow?"
_TURNS_A_THREAD = 3


async def store_samples(stage: Stage) -> None:
    """Leaves the bot stopped, with an answer to each wording and then one declined question."""
    bot = await stage.start()
    for words, channel in zip((*WORDINGS, _DECLINED), stage.channels, strict=False):
        await stage.answered(words, channel=channel)
    await stage.settled()
    await bot.stop()


async def fill(stage: Stage, count: int) -> None:
    """Threads of three among all the stage's people. One in 20 was declined, and one in 50 is rated."""
    await store_samples(stage)
    for statement in _statements(stage, count) if count else ():
        await asyncio.to_thread(stage.sql, statement)


def _statements(stage: Stage, count: int) -> list[str]:
    start = int(time.time()) - _SPAN_SECONDS - 3600

    def second(n: str) -> str:
        return f"({start} + {n} * {_SPAN_SECONDS} / {count})"

    def ts(n: str, offset: int = 0) -> str:
        return f"({second(n)} + {offset}) || '.' || (100000 + {n} % 900000)"

    def place(n: str) -> str:
        return f"team || ':' || channels.name || ':' || {ts(n)}"

    def listed(ids: list[str]) -> str:
        return "VALUES " + ", ".join(f"({n}, '{id_}')" for n, id_ in enumerate(ids))

    root = f"(n - n % {_TURNS_A_THREAD})"
    columns = {each.name: f'samples."{each.name}"' for each in Turn.__table__.columns if each.name != "id"}
    columns |= {
        "key": place("n"),
        "user": "people.name",
        "message_ts": ts("n", 1),
        **dict.fromkeys(("channel", "message_channel"), "channels.name"),
        **dict.fromkeys(("thread_ts", "message_thread_ts"), ts(root)),
        **dict.fromkeys(("thread", "lane", "shown_in"), place(root)),
        **dict.fromkeys(("asked_at", "started_at", "posting_at"), second("n")),
        **dict.fromkeys(("ended_at", "delivered_at"), f"{second('n')} + 4"),
    }
    names = ", ".join(f'"{name}"' for name in columns)
    return [
        "CREATE TABLE samples AS SELECT ROW_NUMBER() OVER (ORDER BY id) - 1 AS slot, turns.* FROM turns",
        f"""INSERT INTO turns ({names})
            WITH RECURSIVE
                numbers (n) AS (
                    SELECT CAST(0 AS BIGINT) UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < {count}
                ),
                people (slot, name) AS ({listed(stage.people)}),
                channels (slot, name) AS ({listed(stage.channels)})
            SELECT {", ".join(columns.values())}
            FROM numbers CROSS JOIN people CROSS JOIN channels CROSS JOIN samples
            WHERE people.slot = n / {_TURNS_A_THREAD} % {len(stage.people)}
                AND channels.slot = n / {_TURNS_A_THREAD} % {len(stage.channels)}
                AND samples.slot = CASE WHEN n % 20 = 19 THEN {len(WORDINGS)} ELSE n % {len(WORDINGS)} END""",
        "DROP TABLE samples",
        """INSERT INTO feedback (turn_id, "user", good, at)
           SELECT id, "user", id % 200 > 0, delivered_at FROM turns WHERE id % 50 = 0""",
        "DELETE FROM usage",
        """INSERT INTO usage (day, "user", outcome, questions, seconds, added_seconds)
            SELECT CAST(asked_at AS BIGINT) / 86400, "user", outcome, COUNT(*), 4.1 * COUNT(*), 0.1 * COUNT(*)
            FROM turns GROUP BY 1, 2, 3""",
        # PostgreSQL gathers statistics by itself as a table grows. SQLite does not, so it gets none here.
        *(["ANALYZE"] if stage.database_url.startswith("postgres") else []),
    ]

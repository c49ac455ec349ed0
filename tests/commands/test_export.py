import csv
import io
import json

import psutil
import pytest

from bot.store.models import Feedback, Turn
from tests.support.commands import factbot, files_in, seed, started, turn


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    return (
        f"sqlite:///{tmp_path}/audit.db"
        if request.param == "sqlite"
        else request.getfixturevalue("postgres_url")
    )


async def test_both_formats_hold_the_whole_trail_and_no_rows(tmp_path, url):
    texts = ["=1+1", "+cmd", "@x", 'a;=b, "c"\n東京']
    answered = {"sql": "-- note\nSELECT 1", "explanation": "sample figures", "answer": "sample figures"}
    deleted = {"question": None, "deleted_at": 1_800_000_060.0, "deleted_by": "U0ADMIN01"}
    turns = [turn(number, question=text, **answered) for number, text in enumerate(texts, 1)]
    turns += [turn(5, **deleted), turn(6, question=None, typed="as typed", outcome="refused")]
    turns += [turn(number) for number in range(7, 1202)]
    feedback = [
        {"turn_id": 1, "user": "U0SAMPLE1", "good": False, "reason": "=wrong", "at": 1},
        {"turn_id": 1, "user": "U0SAMPLE2", "good": True, "reason": None, "at": 2},
        {"turn_id": 1201, "user": "U0SAMPLE2", "good": True, "reason": None, "at": 3},
    ]
    seed(url, (Turn, turns), (Feedback, feedback))

    as_csv = await factbot(tmp_path, "export", DATABASE_URL=url, SLACK_BOT_TOKEN="not needed")
    as_json = await factbot(tmp_path, "export", "--format", "JSONL", DATABASE_URL=url)

    assert "sample figures" not in as_csv.out + as_json.out
    records = [json.loads(line) for line in as_json.out.splitlines()]
    assert [record["id"] for record in records] == list(range(1, 1202))
    assert [record["question"] for record in records[:6]] == [*texts, None, "as typed"]
    assert records[0]["feedback"][0] == {"user": "U0SAMPLE1", "rating": "down", "reason": "=wrong"}
    assert (records[4]["deleted_at"], records[4]["deleted_by"]) == ("2027-01-15T08:01:00+00:00", "U0ADMIN01")

    assert as_csv.out.startswith("\ufeff")
    rows = list(csv.DictReader(io.StringIO(as_csv.out[1:], newline="")))
    assert (len(rows), list(rows[0])) == (1201, list(records[0]))
    assert [row["question"] for row in rows[:4]] == ["'=1+1", "'+cmd", "'@x", texts[3]]
    assert [rows[0][name] for name in ("user", "channel", "sql")] == [
        "U0SAMPLE1",
        "C0SAMPLE1",
        "'-- note\nSELECT 1",
    ]
    assert rows[0]["feedback"] == "down from U0SAMPLE1: =wrong\nup from U0SAMPLE2"
    assert rows[-1]["feedback"] == "up from U0SAMPLE2"


async def test_memory_does_not_grow_with_the_trail(tmp_path):
    async def memory_near_the_end(turns):
        url = f"sqlite:///{tmp_path}/{turns}.db"
        seed(url, (Turn, [turn(number, question="x" * 4000) for number in range(1, turns + 1)]))
        async with started(tmp_path, "export", DATABASE_URL=url) as process:
            await process.stdout.readexactly(turns * 3600)
            return psutil.Process(process.pid).memory_info().rss

    # The larger trail is 40 MB more.
    assert await memory_near_the_end(12_000) - await memory_near_the_end(2_000) < 10_000_000


@pytest.mark.parametrize("command", [("export",), ("forget", "U0SAMPLE1")])
async def test_no_database_is_made_where_there_was_none(tmp_path, command):
    ran = await factbot(tmp_path, *command, DATABASE_URL="sqlite:///data/factbot.db")

    assert (ran.code, ran.out) == (1, "")
    assert f"no factbot database at {tmp_path}/data/factbot.db" in ran.err
    assert files_in(tmp_path) == {}

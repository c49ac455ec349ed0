import json

import pytest

from bot.store.models import Feedback, Schedule, Turn
from tests.support.commands import CLOSED, factbot, files_in, seed, settings_of, turn
from tests.support.sources import EMAIL, PASSWORD, Replicas, new_link, sign_in

DANA, OMAR = "U0SAMPLE1", "U0SAMPLE2"


def schedule(user):
    documents = {"options": {}, "timetable": {}, "rule": {}, "context": [], "columns": []}
    return {
        "team": "T0SAMPLE1",
        "user": user,
        "turn_id": 1,
        "question": "Orders",
        "source": "factql",
        **documents,
    }


async def test_a_person_is_erased_from_under_a_running_bot_with_slack_out_of_reach(world):
    await world.answered("Top 5 customers by spend [only ana asked this]")
    await world.answered("Orders last week", user=world.ben)
    await world.settled()
    settings = settings_of(world, SLACK_API_URL=CLOSED)

    ran = await factbot(world.directory, "forget", f"<@{world.ana}|ana>", **settings)

    assert (ran.code, ran.err) == (0, "")
    for words in (
        "Erased 1 question and 0 schedules",
        "in Slack",
        "FactQL",
        "HitKeep's audit log",
        "backups",
    ):
        assert words in ran.out
    exported = await factbot(world.directory, "export", "--format", "jsonl", **settings)
    anas, bens = map(json.loads, exported.out.splitlines())
    assert (anas["user"], anas["question"], anas["sql"], anas["deleted_by"]) == (
        world.ana,
        None,
        None,
        "forget",
    )
    assert (bens["question"], bens["outcome"]) == ("Orders last week", "answered")
    assert [
        name for name, data in files_in(world.directory).items() if b"only ana asked" in (data or b"")
    ] == []


@pytest.mark.parametrize("hitkeep", ["there", "away", "no longer set up"])
async def test_their_sign_in_goes_whether_or_not_hitkeep_can_be_told(stage, hitkeep):
    settings = settings_of(stage, hitkeep=True, SLACK_API_URL=CLOSED)
    stage.hitkeep.add_account(EMAIL, PASSWORD)
    async with Replicas(stage.database_url) as replicas:
        source = replicas.hitkeep(stage.hitkeep, factbot_secret_key=settings["FACTBOT_SECRET_KEY"])
        for user in (DANA, OMAR):
            await sign_in(source, f"slack:T0SAMPLE1:{user}")
        await new_link(source, f"slack:T0SAMPLE1:{DANA}")
    settings["HITKEEP_BASE_URL"] = {"there": stage.hitkeep.base_url, "away": CLOSED}.get(hitkeep)

    ran = await factbot(stage.directory, "forget", DANA, **settings)

    assert ran.code == 0
    assert ("signed it out" if hitkeep == "there" else "could not tell HitKeep") in ran.out
    assert (("POST", "/api/logout") in stage.hitkeep.requests) == (hitkeep == "there")
    assert stage.sql("SELECT asker FROM sign_ins") == [(f"slack:T0SAMPLE1:{OMAR}",)]
    assert stage.sql("SELECT asker FROM sign_in_links") == []


async def test_on_postgresql_only_theirs_goes_and_a_second_run_finds_nothing(stage, postgres_url):
    stage.database_url = postgres_url
    seed(
        postgres_url,
        (Turn, [turn(1, user=DANA), turn(2, user=OMAR)]),
        (Schedule, [schedule(DANA), schedule(OMAR)]),
        (Feedback, [{"turn_id": 2, "user": user, "good": True, "at": 1} for user in (DANA, OMAR)]),
    )

    first = await factbot(stage.directory, "forget", f" @{DANA.lower()} ", DATABASE_URL=postgres_url)
    second = await factbot(stage.directory, "forget", DANA, DATABASE_URL=postgres_url)

    assert f"1 question and 1 schedule of {DANA}" in first.out
    assert (second.code, "0 questions and 0 schedules" in second.out) == (0, True)
    for table in ("turns WHERE question IS NOT NULL", "schedules", "feedback"):
        assert stage.sql(f'SELECT "user" FROM {table}') == [(OMAR,)]


@pytest.mark.parametrize("who", ["dana", "", f"{DANA},{OMAR}"])
async def test_anything_but_one_id_is_refused(tmp_path, who):
    ran = await factbot(tmp_path, "forget", who)

    assert (ran.code, "one Slack member id" in ran.err) == (1, True)

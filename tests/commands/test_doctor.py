import pytest

from tests.support.commands import CLOSED, factbot, files_in, seed, settings_of


def failures(ran):
    return [line for line in ran.out.splitlines() if line.startswith("FAIL")]


async def test_a_good_set_up_passes_with_nothing_changed_or_paid_for(stage):
    before = files_in(stage.directory)
    ran = await factbot(stage.directory, "doctor", **settings_of(stage, hitkeep=True))

    assert (ran.code, ran.err, failures(ran)) == (0, "", [])
    for words in (
        "SLACK_BOT_TOKEN",
        "SLACK_APP_TOKEN",
        "scope",
        stage.factql.client_id,
        "Ask AI",
        "not set up",
    ):
        assert words in ran.out
    assert files_in(stage.directory) == before
    assert (stage.factql.calls, stage.hitkeep.calls) == ([], [])
    assert {call.method for call in stage.slack.calls} == {"auth.test", "apps.connections.open"}


async def test_it_asks_when_told_to_and_leaves_a_database_as_it_was(stage):
    seed(stage.database_url)
    before = files_in(stage.directory)
    over_http = settings_of(stage, SLACK_APP_TOKEN=None, SLACK_SIGNING_SECRET="sample")
    ran = await factbot(stage.directory, "doctor", "--ask", "Orders last week", **over_http)

    assert ran.code == 0
    for words in ("FactQL answered", "is up to date", "SLACK_SIGNING_SECRET is set"):
        assert words in ran.out
    assert [call.end_user[:4] for call in stage.factql.calls] == ["cli:"]
    assert files_in(stage.directory) == before


async def test_one_run_names_every_fault_with_its_fix_and_no_secret(stage):
    stage.slack.scopes -= {"files:write", "im:write"}
    stage.hitkeep.state = "disabled"
    (stage.directory / "factbot.db").write_text("This is not a database. " * 100)
    wrong = {
        "SLACK_APP_TOKEN": "xapp-sample-secret",
        "FACTQL_API_KEY": "sample-secret",
        "FACTBOT_PORT": "soon",
    }
    settings = settings_of(stage, hitkeep=True, FACTBOT_DEFAULT_SOURCE="excel") | wrong
    ran = await factbot(stage.directory, "doctor", **settings)

    expected = [
        "FACTBOT_PORT should be a valid integer",
        "files:write, im:write; add them",
        "connections:write",
        "check FACTQL_API_KEY",
        "Ask AI is not available",
        "check DATABASE_URL",
        "FACTBOT_DEFAULT_SOURCE must be",
    ]
    assert ran.code == 1
    for words, line in zip(expected, failures(ran), strict=True):
        assert words in line
    assert "sample-secret" not in ran.out + ran.err
    assert stage.slack.bot_token not in ran.out + ran.err


async def test_what_a_wrong_setting_affects_is_skipped_and_the_rest_is_checked(stage):
    swapped = {"SLACK_BOT_TOKEN": stage.slack.app_token, "SLACK_APP_TOKEN": stage.slack.bot_token}
    ran = await factbot(stage.directory, "doctor", **settings_of(stage, **swapped, DATABASE_URL="mysql://x"))

    assert (ran.code, len(failures(ran)), ran.out.count("\nskip")) == (1, 3, 3)
    assert "FactQL accepts the key" in ran.out
    assert stage.slack.calls == []


async def test_services_that_are_away_are_named(stage):
    away = dict.fromkeys(("SLACK_API_URL", "FACTQL_BASE_URL", "HITKEEP_BASE_URL"), CLOSED)
    database = "postgres://factbot:sample-secret@127.0.0.1:1/factbot"
    ran = await factbot(
        stage.directory, "doctor", **settings_of(stage, hitkeep=True, **away, DATABASE_URL=database)
    )

    for setting in (*away, "DATABASE_URL"):
        assert any(setting in line for line in failures(ran)), setting
    assert "sample-secret" not in ran.out + ran.err


async def test_a_database_with_no_place_to_go_fails(stage):
    (stage.directory / "taken").touch()
    ran = await factbot(
        stage.directory, "doctor", **settings_of(stage, DATABASE_URL="sqlite:///taken/factbot.db")
    )

    assert ["can't be written" in line for line in failures(ran)] == [True]


@pytest.mark.parametrize("command", [("doctor",), ("export",), ("forget", "U0SAMPLE1")])
async def test_a_database_from_a_newer_release_is_left_alone(stage, command):
    seed(stage.database_url)
    stage.sql("UPDATE alembic_version SET version_num = 'later'")
    ran = await factbot(stage.directory, *command, **settings_of(stage))

    assert (ran.code, "newer factbot" in ran.out + ran.err) == (1, True)


async def test_postgresql_gets_no_tables(stage, postgres_url):
    stage.database_url = postgres_url
    checked = await factbot(stage.directory, "doctor", **settings_of(stage))
    exported = await factbot(stage.directory, "export", **settings_of(stage))

    assert (checked.code, "not set up" in checked.out) == (0, True)
    assert (exported.code, "no factbot database" in exported.err) == (1, True)
    assert stage.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == []

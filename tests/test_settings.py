"""The usual mistakes: each works, or gets one message that names every fix."""

import os
import re
from pathlib import Path

import pytest
import yaml

from bot.settings import Settings, SetupError, load_settings
from tests.support.commands import factbot, settings_of

ROOT = Path(__file__).parents[1]
DEFAULTS = {name.upper(): field.default for name, field in Settings.model_fields.items()}


@pytest.fixture
def read(tmp_path, monkeypatch):
    """The settings that a `.env` of this text gives."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.upper() in DEFAULTS]:
        monkeypatch.delenv(name)

    def read(text, encoding="utf-8"):
        (tmp_path / ".env").write_bytes(text.encode(encoding))
        return load_settings()

    return read


def as_written(default):
    return "" if default in (None, frozenset()) else str(default).lower()


async def test_a_bot_runs_on_a_file_saved_on_windows_with_every_slip_at_once(stage):
    slack, factql = stage.slack, stage.factql
    lines = [
        f'SLACK_BOT_TOKEN="{slack.bot_token}"',
        f"export SLACK_APP_TOKEN='{slack.app_token} '",
        f"FACTQL_API_KEY = “{factql.api_key}”\u00a0",
        f"factbot_allowed_users=<@{stage.ana}>, {stage.ben.lower()}  # the data team",
    ]
    (stage.directory / ".env").write_bytes("\r\n".join(lines).encode("utf-8-sig"))

    await stage.start(
        **dict.fromkeys(("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "FACTQL_API_KEY")),
        SLACK_API_URL=f'"{slack.api_url}"',
        FACTQL_BASE_URL=f"{factql.base_url}/ ",
    )

    _, answer = await stage.answered("Orders last week")
    assert "written by AI" in answer.plain


async def test_one_message_names_everything_wrong_or_missing_and_no_secret(tmp_path):
    (tmp_path / ".env").write_text(
        "# ours\n\nFACTBOT_ADMINS: sample-secret\nFACTBOT_ALLOWED_USER=U0SAMPLE1\n"
    )
    ran = await factbot(
        tmp_path,
        "serve",
        SLACK_BOT_TOKEN="xapp-sample-secret",
        SLACK_APP_TOKEN="xoxb-sample-secret",
        HITKEEP_BASE_URL="http://127.0.0.1:sample-secret",
        DATABASE_URL="postgres://bot:p@sample-secret@127.0.0.1/bot",
        FACTBOT_SECRET_KEY="sample-secret",
        FACTBOT_ALLOWED_CHANNELS="#sample-secret",
    )

    expected = [
        ".env line 3 is not NAME=value",
        "did you mean FACTBOT_ALLOWED_USERS?",
        "SLACK_BOT_TOKEN must start with xoxb- (the two tokens look swapped)",
        "SLACK_APP_TOKEN must start with xapp- (the two tokens look swapped)",
        "HITKEEP_BASE_URL must be an address",
        "with %40 for @",
        "FACTBOT_SECRET_KEY needs 32 characters",
        "FACTBOT_ALLOWED_CHANNELS takes ids",
        "FACTBOT_PUBLIC_URL is missing",
    ]
    assert (ran.code, ran.out) == (1, "")
    for words, line in zip(expected, ran.err.splitlines()[1:], strict=True):
        assert words in line
    assert "sample-secret" not in ran.err.lower()


async def test_the_example_left_blank_asks_for_what_is_required(tmp_path):
    (tmp_path / ".env").write_bytes((ROOT / ".env.example").read_bytes())
    ran = await factbot(tmp_path, "serve")

    assert re.findall(r"(\w+) is missing", ran.err) == [
        "SLACK_BOT_TOKEN",
        "SLACK_APP_TOKEN",
        "FACTQL_API_KEY",
    ]
    assert [path.name for path in tmp_path.iterdir()] == [".env"]


async def test_missing_scopes_are_named_at_the_start(stage):
    stage.slack.scopes -= {"files:write", "users:read"}
    ran = await factbot(stage.directory, "serve", **settings_of(stage))

    assert ran.code == 1
    assert "files:write, users:read; add them on its OAuth & Permissions page, then reinstall" in ran.err


async def test_a_port_in_use_is_named(stage):
    taken = stage.factql.base_url.rpartition(":")[2].partition("/")[0]
    ran = await factbot(stage.directory, "serve", **settings_of(stage, FACTBOT_PORT=taken))

    assert (ran.code, "set FACTBOT_PORT" in ran.err) == (1, True)


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("FACTQL_BASE_URL=HTTPS://example.org/v1//", "https://example.org/v1"),
        ("SLACK_API_URL=http://[::1]:8080/api/", "http://[::1]:8080/api"),
        ("DATABASE_URL=postgres://a@b:p%40/#@db:5432/bot/", "postgresql+psycopg://a@b:p%40/#@db:5432/bot"),
        ("DATABASE_URL=postgresql:///bot?host=/run/db", "postgresql+psycopg:///bot?host=/run/db"),
        ('FACTBOT_ADMINS=["U0SAMPLE1"; "w0sample2"]', {"U0SAMPLE1", "W0SAMPLE2"}),
        ("FACTBOT_ALLOWED_CHANNELS=<#C0SAMPLE1|data team>", {"C0SAMPLE1"}),
        ("FACTBOT_ALLOW_GUESTS=Yes", True),
        ("FACTBOT_LOG_LEVEL=DEBUG", "debug"),
        ('FACTBOT_PORT=" "', 3000),
    ],
)
def test_values_as_people_type_them(read, line, value):
    assert getattr(read(line), line.partition("=")[0].lower()) == value


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        ("FACTQL_BASE_URL=example.org", "such as https://"),
        ("FACTQL_BASE_URL=http://example.org", "must start with https://"),
        ("HITKEEP_BASE_URL=https://me:word@example.org", "no password"),
        ("DATABASE_URL=sqlite:///:memory:", "sqlite:///FILE"),
        ("DATABASE_URL=postgres://db:port/bot", "HOST:PORT"),
        ("FACTBOT_ALLOWED_USERS=,", "takes ids"),
        ('FACTBOT_ALLOWED_USERS="U0SAMPLE1', "line 1"),
        ("FACTBOT_MAX_STREAM_SECONDS=inf", "finite"),
        ("FACTBOT_KEEP_ROWS_DAYS=0", "greater than 0"),
        ("FACTQL_API_KEY=two words", "copy it again"),
    ],
)
def test_values_that_can_not_work(read, line, fix):
    with pytest.raises(SetupError, match=fix):
        read(line)


def test_a_file_in_utf_16_is_explained(read):
    with pytest.raises(SetupError, match="save it again as UTF-8"):
        read("FACTBOT_PORT=1", "utf-16")


def test_the_environment_wins_and_other_programs_variables_are_left_alone(read, monkeypatch):
    monkeypatch.setenv("FACTBOT_PORT", "2")
    others = ("FACTBOT_SERVICE_PORT", "FACTBOT_PORT_80_TCP", "SLACK_USER_TOKEN", "SLACK_API_TOKEN", "OTHER")
    assert read("FACTBOT_PORT=1\n" + "".join(f"{name}=x\n" for name in others)).factbot_port == 2


def test_the_manual_gives_every_setting_with_its_default():
    manual = (ROOT / "docs/settings.md").read_text("utf-8")
    rows = re.findall(r"^\| `(\w+)` \| (?:`(.*?)` )?\| \S.* \|$", manual, re.MULTILINE)

    assert sorted(rows) == sorted((name, as_written(default)) for name, default in DEFAULTS.items())


def test_the_example_gives_every_setting_with_its_default():
    lines = re.findall(r"^(?:# )?([A-Z_]+)=(.*)$", (ROOT / ".env.example").read_text("utf-8"), re.MULTILINE)
    expected = [(name, as_written(default)) for name, default in DEFAULTS.items()]

    assert sorted(lines) == sorted([*expected, ("POSTGRES_PASSWORD", "")])


def test_compose_gives_the_bot_valid_settings_and_time_to_stop(read):
    bot = yaml.safe_load((ROOT / "compose.yml").read_bytes())["services"]["bot"]
    settings = read("".join(f"{name}={value}\n" for name, value in bot["environment"].items()))

    assert settings.database_url.startswith("postgresql")
    assert int(bot["stop_grace_period"].removesuffix("s")) > settings.factbot_shutdown_seconds + 5

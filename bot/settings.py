"""Typed settings, from the environment or a `.env` file."""

import ipaddress
import logging
import os
import re
from collections.abc import Callable, Collection, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import urlsplit

from dotenv.parser import parse_stream
from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

ENV_FILE = ".env"
# Editors on Windows start a file with a byte-order mark.
_ENCODING = "utf-8-sig"
_QUOTES = "\"'“”‘’"
_ADDRESS = re.compile(
    r"https?://(\[[0-9a-f:.]+\]|[\w.-]+)(:(?P<port>[0-9]{1,5}))?(/[^\s?#]*)?", re.IGNORECASE
)
_POSTGRES = re.compile(r"([^:/]*(:[^@]*)?@)?(\[[^/?]+\]|[^/:?@]*)(:[0-9]+)?(/[^?@]*)?(\?.*)?")
_MENTION = re.compile(r"<[@#](\w+)(?:\|[^>]*)?>")

# It warns of a line that it can't read and goes on; `_file_problems` stops the start instead.
logging.getLogger("dotenv.main").setLevel(logging.ERROR)


class SetupError(Exception):
    """The operator has something to fix. Each problem names its fix, and none shows a secret."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


class Problem(NamedTuple):
    setting: str  # a field of `Settings`, or `ENV_FILE`
    text: str

    def affects(self, prefixes: tuple[str, ...]) -> bool:
        return self.setting.startswith((*prefixes, ENV_FILE))


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def address(value: str) -> str:
    """Without its trailing slash. Raises `ValueError`."""
    found = _ADDRESS.fullmatch(value)
    if not found or not 0 < int(found["port"] or 1) < 65536:
        raise ValueError("must be an address such as https://example.org, with no password or query")
    parts = urlsplit(value)
    if parts.scheme == "http" and not is_loopback(parts.hostname or ""):
        raise ValueError("must start with https:// unless it is loopback, because secrets travel to it")
    return parts.geturl().rstrip("/")


def _database_url(value: str) -> str:
    scheme, _, rest = value.partition("://")
    if scheme.lower() in ("postgres", "postgresql", "postgresql+psycopg") and rest:
        # Otherwise part of the password would be taken for the host, and shown in errors.
        if not _POSTGRES.fullmatch(rest):
            raise ValueError(
                "must be postgresql://USER:PASSWORD@HOST:PORT/NAME, with %40 for @ in a password"
            )
        return f"postgresql+psycopg://{rest.rstrip('/')}"
    if scheme.lower() == "sqlite" and rest.startswith("/") and rest not in ("/", "/:memory:"):
        return f"sqlite://{rest}"
    raise ValueError("must be sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME")


def _slack_ids(initials: str, example: str) -> Callable[[str | frozenset[str]], frozenset[str]]:
    def parse(value: str | frozenset[str]) -> frozenset[str]:
        if not isinstance(value, str):
            return value
        words = re.findall(rf"[^\s,;\[\]{_QUOTES}]+", _MENTION.sub(r"\1", value))
        ids = [word.lstrip("@#").upper() for word in words]
        # An empty allow list lets everyone in, so separators alone must not make one.
        for position, id_ in enumerate(ids or [""], 1):
            if not re.fullmatch(f"[{initials}][A-Z0-9]{{8,}}", id_):
                raise ValueError(f"takes ids such as {example}, not names, and entry {position} is not one")
        return frozenset(ids)

    return parse


# Ids in any letter case, bare or as Slack writes a mention. Raises `ValueError`.
people = _slack_ids("UW", "U012AB3CD")


def _token(prefix: str, where: str) -> Callable[[SecretStr], SecretStr]:
    def check(value: SecretStr) -> SecretStr:
        token = value.get_secret_value()
        if not token.startswith(prefix):
            swapped = " (the two tokens look swapped)" if token.startswith(("xoxb-", "xapp-")) else ""
            raise ValueError(f"must start with {prefix}{swapped}; copy it from {where}")
        return _one_word(value)

    return check


def _one_word(value: SecretStr) -> SecretStr:
    if not all("!" <= character <= "~" for character in value.get_secret_value()):
        raise ValueError("holds a space or a special character; copy it again")
    return value


def _long_enough(value: SecretStr) -> SecretStr:
    if len(value.get_secret_value()) < 32:
        raise ValueError("needs 32 characters or more; `openssl rand -hex 32` makes one")
    return value


_BOT_TOKEN_PAGE = "your Slack app's OAuth & Permissions page"
_APP_TOKEN_PAGE = "your Slack app's Basic Information page, under App-Level Tokens"

Address = Annotated[str, AfterValidator(address)]
People = Annotated[frozenset[str], NoDecode, BeforeValidator(people)]
Channels = Annotated[frozenset[str], NoDecode, BeforeValidator(_slack_ids("CG", "C012AB3CD"))]
Count = Annotated[int, Field(gt=0)]
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Lower = BeforeValidator(str.lower)


class Settings(BaseSettings):
    """Each field is its variable's name in lower case."""

    model_config = SettingsConfigDict(
        env_file=ENV_FILE, env_file_encoding=_ENCODING, env_ignore_empty=True, extra="ignore", frozen=True
    )

    slack_bot_token: Annotated[SecretStr, AfterValidator(_token("xoxb-", _BOT_TOKEN_PAGE))] | None = None
    slack_app_token: Annotated[SecretStr, AfterValidator(_token("xapp-", _APP_TOKEN_PAGE))] | None = None
    slack_signing_secret: Annotated[SecretStr, AfterValidator(_one_word)] | None = None
    slack_api_url: Address = "https://slack.com/api"

    factql_api_key: Annotated[SecretStr, AfterValidator(_one_word)] | None = None
    factql_base_url: Address = "https://api.factql.ai"
    factql_workspace_id: str | None = None
    hitkeep_base_url: Address | None = None

    database_url: Annotated[str, AfterValidator(_database_url)] = Field("sqlite:///factbot.db", repr=False)

    factbot_host: str = "127.0.0.1"
    factbot_port: Annotated[int, Field(ge=0, le=65535)] = 3000
    factbot_public_url: Address | None = None
    factbot_secret_key: Annotated[SecretStr, AfterValidator(_long_enough)] | None = None
    factbot_default_source: Annotated[str, Lower] | None = None
    factbot_end_user_prefix: Annotated[str, Field(pattern=r"^[a-z]{1,16}$")] = "slack"
    factbot_log_level: Annotated[Literal["debug", "info", "warning", "error"], Lower] = "info"

    factbot_admins: People = frozenset()
    factbot_allowed_users: People = frozenset()
    factbot_allowed_channels: Channels = frozenset()
    factbot_allow_guests: bool = False

    factbot_max_question_characters: Count = 4096
    factbot_max_questions_per_minute: Count = 30
    factbot_max_waiting_per_thread: Count = 20
    factbot_max_stream_bytes: Count = 16_000_000
    factbot_max_stream_seconds: Seconds = 600
    factbot_max_silence_seconds: Seconds = 120
    factbot_max_schedules_per_person: Count = 25
    factbot_shutdown_seconds: Seconds = 25
    factbot_keep_rows_days: Count = 30
    factbot_keep_questions_days: Count = 365

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Pasted values come with spaces and quotes, which `docker --env-file` for one passes on."""
        tidied = {
            name: value.strip().strip(_QUOTES).strip() if isinstance(value, str) else value
            for name, value in values.items()
        }
        return {name: value for name, value in tidied.items() if value != ""}

    def check_default_source(self, sources: Collection[str]) -> None:
        if self.factbot_default_source not in (None, *sources):
            raise SetupError(
                f"FACTBOT_DEFAULT_SOURCE must be a source that is set up: {' or '.join(sources)}."
            )


def load_settings(*, slack: bool = False, source: bool = False, uses: tuple[str, ...] = ("",)) -> Settings:
    """Raises one `SetupError` that names every wrong setting, and every missing one of those asked for.

    Only settings whose names start with one of `uses` count; the others, if wrong, have their defaults.
    """
    settings, problems = examine_settings(slack=slack, source=source)
    if texts := [problem.text for problem in problems if problem.affects(uses)]:
        raise SetupError(*texts)
    return settings


def examine_settings(*, slack: bool, source: bool) -> tuple[Settings, list[Problem]]:
    """A wrong setting has its default in the result, so nothing that it affects may be used."""
    problems = [*_file_problems(), *_misspelt(os.environ)]
    try:
        settings = Settings()
    except ValidationError as error:
        wrong = {
            str(detail["loc"][0]): re.sub("^(Value error,|Input|String) ", "", detail["msg"])
            for detail in error.errors()
        }
        problems += [Problem(name, f"{name.upper()} {message}.") for name, message in wrong.items()]
        blanks: dict[str, Any] = dict.fromkeys(wrong, "")
        settings = Settings(**blanks)
    named = {problem.setting for problem in problems}

    def given(name: str) -> bool:
        return name in named or getattr(settings, name) is not None

    for name, advice in _missing(given, slack=slack, source=source):
        problems.append(Problem(name, f"{name.upper()} is missing; {advice}."))
    return settings, problems


def _file_problems() -> Iterator[Problem]:
    """A line that is skipped in silence could be the allow list."""
    if not Path(ENV_FILE).is_file():
        return
    try:
        with Path(ENV_FILE).open(encoding=_ENCODING) as file:
            entries = list(parse_stream(file))
    except UnicodeDecodeError:
        raise SetupError(f"{ENV_FILE} is not UTF-8 text; save it again as UTF-8.") from None
    except OSError as error:
        raise SetupError(f"{ENV_FILE} can't be read ({error.strerror}); check its owner and mode.") from None
    for entry in entries:
        if entry.error or (entry.key and entry.value is None):
            blank_lines = entry.original.string.removesuffix(entry.original.string.lstrip()).count("\n")
            line = entry.original.line + blank_lines
            yield Problem(ENV_FILE, f"{ENV_FILE} line {line} is not NAME=value; check its = and its quotes.")
    yield from _misspelt([entry.key for entry in entries if entry.key and entry.value])


def _misspelt(names: Collection[str]) -> Iterator[Problem]:
    """Near misses only, and none of Slack's: other programs' variables share a prefix with ours."""
    for name in sorted({name.lower() for name in names} - Settings.model_fields.keys()):
        if name.startswith(("fact", "hitkeep")):
            for meant in get_close_matches(name, Settings.model_fields, n=1, cutoff=0.92):
                yield Problem(meant, f"{name.upper()} is not a setting; did you mean {meant.upper()}?")


def _missing(given: Callable[[str], bool], *, slack: bool, source: bool) -> Iterator[tuple[str, str]]:
    if slack and not given("slack_bot_token"):
        yield "slack_bot_token", f"copy it from {_BOT_TOKEN_PAGE}"
    if slack and not (given("slack_app_token") or given("slack_signing_secret")):
        yield "slack_app_token", f"make one on {_APP_TOKEN_PAGE}, or set SLACK_SIGNING_SECRET for HTTP"
    if source and not (given("factql_api_key") or given("hitkeep_base_url")):
        yield "factql_api_key", "set it, or HITKEEP_BASE_URL, so that there is a source to ask"
    if slack and given("hitkeep_base_url"):
        if not given("factbot_public_url"):
            yield "factbot_public_url", "HitKeep's sign-in page needs the bot's https:// address"
        if not given("factbot_secret_key"):
            yield "factbot_secret_key", "it encrypts HitKeep sign-ins. Try `openssl rand -hex 32`"

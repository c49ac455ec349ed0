"""Typed settings, from the environment or a `.env` file."""

import ipaddress
from collections.abc import Callable, Iterator
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

_QUOTES = "\"'“”‘’"


class SetupError(Exception):
    """The operator has something to fix. Each problem names its fix, and none shows a secret."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _address(value: str) -> str:
    parts = urlsplit(value)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.port == 0:
        raise ValueError("must be an address such as https://example.org")
    if parts.scheme == "http" and not is_loopback(parts.hostname):
        raise ValueError("must start with https:// unless it is loopback, because secrets travel to it")
    return value.rstrip("/")


def _database_url(value: str) -> str:
    scheme, _, rest = value.partition("://")
    if scheme in ("postgres", "postgresql", "postgresql+psycopg") and rest:
        return f"postgresql+psycopg://{rest}"
    if scheme == "sqlite" and rest.startswith("/") and rest not in ("/", "/:memory:"):
        return value
    raise ValueError("must be sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME")


def _slack_ids(initials: str, example: str) -> Callable[[str | frozenset[str]], frozenset[str]]:
    def parse(value: str | frozenset[str]) -> frozenset[str]:
        words = value.replace(",", " ").split() if isinstance(value, str) else value
        ids = frozenset(word.strip(_QUOTES).upper() for word in words)
        for id_ in sorted(ids):
            if not (id_.isalnum() and len(id_) >= 9 and id_[0] in initials):
                raise ValueError(f"takes ids such as {example}, not names, and {id_.lower()!r} is not one")
        return ids

    return parse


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

Address = Annotated[str, AfterValidator(_address)]
People = Annotated[frozenset[str], NoDecode, BeforeValidator(_slack_ids("UW", "U012AB3CD"))]
Channels = Annotated[frozenset[str], NoDecode, BeforeValidator(_slack_ids("CG", "C012AB3CD"))]
Count = Annotated[int, Field(gt=0)]
Seconds = Annotated[float, Field(gt=0)]
Lower = BeforeValidator(str.lower)


class Settings(BaseSettings):
    """Each field is its variable's name in lower case."""

    model_config = SettingsConfigDict(
        env_file=".env", env_file_encoding="utf-8-sig", env_ignore_empty=True, extra="ignore", frozen=True
    )

    slack_bot_token: Annotated[SecretStr, AfterValidator(_token("xoxb-", _BOT_TOKEN_PAGE))] | None = None
    slack_app_token: Annotated[SecretStr, AfterValidator(_token("xapp-", _APP_TOKEN_PAGE))] | None = None
    slack_signing_secret: SecretStr | None = None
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


def load_settings(*, slack: bool = False, source: bool = False) -> Settings:
    """Raises one `SetupError` that names every wrong setting, and every missing one of those asked for."""
    wrong: dict[str, str] = {}
    try:
        settings = Settings()
    except UnicodeDecodeError:
        raise SetupError(".env is not UTF-8 text; save it again as UTF-8.") from None
    except ValidationError as error:
        for detail in error.errors():
            message = detail["msg"].removeprefix("Value error, ").removeprefix("Input ")
            wrong[str(detail["loc"][0])] = message
        blanks: dict[str, Any] = dict.fromkeys(wrong, "")
        settings = Settings(**blanks)

    def given(name: str) -> bool:
        return name in wrong or getattr(settings, name) is not None

    problems = [f"{name.upper()} {message}." for name, message in wrong.items()]
    problems += _missing(given, slack=slack, source=source)
    if problems:
        raise SetupError(*problems)
    return settings


def _missing(given: Callable[[str], bool], *, slack: bool, source: bool) -> Iterator[str]:
    if slack and not given("slack_bot_token"):
        yield f"SLACK_BOT_TOKEN is missing; copy it from {_BOT_TOKEN_PAGE}."
    if slack and not (given("slack_app_token") or given("slack_signing_secret")):
        yield f"SLACK_APP_TOKEN (or SLACK_SIGNING_SECRET, for HTTP) is missing; see {_APP_TOKEN_PAGE}."
    if source and not (given("factql_api_key") or given("hitkeep_base_url")):
        yield "FACTQL_API_KEY is missing; set it, or HITKEEP_BASE_URL, so that there is a source to ask."
    if slack and given("hitkeep_base_url"):
        if not given("factbot_public_url"):
            yield "FACTBOT_PUBLIC_URL is missing; HitKeep's sign-in page needs the bot's https:// address."
        if not given("factbot_secret_key"):
            yield "FACTBOT_SECRET_KEY is missing; it encrypts HitKeep sign-ins. Try `openssl rand -hex 32`."

"""What a workspace is made of."""

import time
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from bot.sandbox.slack import reading

Json = dict[str, Any]

TEAM_ID = "T0TEAM0001"
SIBLING_TEAM_ID = "T0TEAM0002"
OUTSIDE_TEAM_ID = "T0OTHER001"
APP_ID = "A0APP00001"
BOT_ID = "B0BOT00001"
BOT_USER_ID = "U0BOT00001"
DOMAIN = "sample"
WORKSPACE_URL = f"https://{DOMAIN}.slack.example/"


class Refusal(Exception):
    """Slack's `{"ok": false}`."""

    def __init__(self, error: str, details: list[str] | None = None, **fields: Any) -> None:
        super().__init__(error)
        self.error = error
        self.details = details or []
        self.fields = fields

    def body(self) -> Json:
        body = {"ok": False, "error": self.error, **self.fields}
        if self.details:
            body["response_metadata"] = {"messages": [f"[ERROR] {detail}" for detail in self.details]}
        if self.error == "invalid_blocks":
            body["errors"] = self.details
        return body


@dataclass
class User:
    id: str
    name: str
    admin: bool = False
    guest: bool = False
    external: bool = False
    tz: str = "UTC"
    deleted: bool = False
    is_bot: bool = False
    sibling: bool = False  # Of another workspace in the same Enterprise Grid organisation.

    @property
    def team_id(self) -> str:
        return OUTSIDE_TEAM_ID if self.external else SIBLING_TEAM_ID if self.sibling else TEAM_ID


@dataclass
class Channel:
    id: str
    name: str
    members: set[str]  # People only.
    private: bool = False
    bot_is_member: bool = True
    ext_shared: bool = False
    pending_ext_shared: bool = False
    archived: bool = False
    is_im: bool = False
    is_mpim: bool = False
    takes_newcomers: bool = False

    @property
    def kind(self) -> str:
        if self.is_im or self.is_mpim:
            return "im" if self.is_im else "mpim"
        return "group" if self.private else "channel"

    @property
    def family(self) -> str:
        """The word for this kind of conversation in scopes and event names."""
        return {"channel": "channels", "group": "groups"}.get(self.kind, self.kind)


@dataclass(eq=False)
class File:
    id: str
    name: str
    length: int
    content: bytes = field(default=b"", repr=False)
    title: str = ""
    channel: str | None = None
    thread_ts: str | None = None
    deleted: bool = False
    completed_at: float | None = None

    def wire(self) -> Json:
        return {
            "id": self.id,
            "name": self.name,
            "title": self.title or self.name,
            "size": self.length,
            "user": BOT_USER_ID,
            "url_private": f"{WORKSPACE_URL}files-pri/{self.id}",
            "permalink": f"{WORKSPACE_URL}files/{self.id}",
        }


@dataclass(frozen=True, slots=True)
class Version:
    """One state of a message, from `time` (time.monotonic) until the next."""

    time: float
    text: str
    blocks: list[Json]

    @property
    def plain(self) -> str:
        # Beside blocks, `text` only feeds the notification.
        return reading.plain(self.blocks) if self.blocks else reading.unescape(self.text)

    @property
    def buttons(self) -> list[str]:
        return reading.buttons(self.blocks)


@dataclass(eq=False, repr=False)
class Message:
    channel: str
    ts: str
    user: str
    thread_ts: str | None = None
    visible_to: str | None = None
    files: list[File] = field(default_factory=list)
    deleted: bool = False
    versions: list[Version] = field(default_factory=list)
    replies: list["Message"] = field(default_factory=list)
    extra: Json = field(default_factory=dict)  # Further fields of its events.
    events: list[Json] = field(default_factory=list)  # As first sent, for redelivery.

    def write(self, text: str, blocks: list[Json]) -> None:
        self.versions.append(Version(time.monotonic(), text, blocks))

    @property
    def text(self) -> str:
        return self.versions[-1].text

    @property
    def blocks(self) -> list[Json]:
        return self.versions[-1].blocks

    @property
    def from_bot(self) -> bool:
        return self.user == BOT_USER_ID

    @property
    def reply_count(self) -> int:
        return sum(not reply.deleted and reply.visible_to is None for reply in self.replies)

    @property
    def tombstone(self) -> bool:
        return self.deleted and self.reply_count > 0

    @property
    def plain(self) -> str:
        names = ["This file was deleted." if file.deleted else file.name for file in self.files]
        return "\n".join(filter(None, [self.versions[-1].plain, *names]))

    @property
    def buttons(self) -> list[str]:
        return self.versions[-1].buttons

    def __repr__(self) -> str:
        return f"<Message {self.channel} {self.ts} from {self.user}: {self.plain[:300]!r}>"


@dataclass(eq=False, repr=False)
class View:
    """A modal or a Home tab."""

    id: str
    user: str
    hash: str
    content: Json  # As the bot sent it.
    values: Json = field(default_factory=dict)  # What the person has entered, by block id.
    errors: dict[str, str] = field(default_factory=dict)

    @property
    def blocks(self) -> list[Json]:
        return list(self.content["blocks"])

    @property
    def title(self) -> str:
        return str(self.content.get("title", {}).get("text", ""))

    @property
    def callback_id(self) -> str:
        return str(self.content.get("callback_id", ""))

    @property
    def plain(self) -> str:
        return "\n".join(filter(None, [self.title, reading.plain(self.blocks), *self.errors.values()]))

    @property
    def buttons(self) -> list[str]:
        return reading.buttons(self.blocks)

    def __repr__(self) -> str:
        return f"<View {self.id} of {self.user}: {self.plain[:300]!r}>"


class Call(NamedTuple):
    method: str
    time: float
    status: int  # 0 when the connection was dropped.
    error: str | None
    channel: str | None


class Ack(NamedTuple):
    kind: str  # The event's or interaction's type, or "command".
    seconds: float
    ts: str | None = None  # Of the event's message.


class Change(NamedTuple):
    """`subject` is a Message for the first three kinds; else a View, File, Call, Ack, channel id or None."""

    kind: Literal["posted", "edited", "deleted", "view", "file", "call", "ack", "status", "connection"]
    subject: Any

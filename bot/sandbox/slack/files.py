"""Uploading, sharing and deleting files."""

import asyncio
import re
import time
from functools import partial

from bot.sandbox.slack.access import required, thread_root, writable_channel
from bot.sandbox.slack.content import admit_message
from bot.sandbox.slack.model import BOT_USER_ID, Change, File, Json, Refusal
from bot.sandbox.slack.workspace import Workspace

MOST_BYTES = 2**30
MOST_SNIPPET_BYTES = 2**20


def get_upload_url(slack: Workspace, arguments: Json) -> Json:
    length = str(required(arguments, "length"))
    if not length.isdecimal() or int(length) == 0:
        raise Refusal("invalid_arguments", ["must be greater than 0 [json-pointer:/length]"])
    if int(length) > (MOST_SNIPPET_BYTES if "snippet_type" in arguments else MOST_BYTES):
        raise Refusal("file_upload_size_restricted")
    file = File(slack.new_id("F"), required(arguments, "filename"), int(length))
    slack.files[file.id] = file
    return {"file_id": file.id, "upload_url": f"{slack.base_url}/upload/{file.id}"}


def upload(slack: Workspace, file_id: str, content: bytes) -> Json:
    file = slack.files.get(file_id)
    if file is None or file.completed_at is not None:
        raise Refusal("file_not_found")
    if len(content) != file.length:
        slack.violations.append(f"length_mismatch: {len(content)} bytes came, {file.length} were announced")
        raise Refusal("length_mismatch")
    file.content = content
    return {}


def complete_upload(slack: Workspace, arguments: Json) -> Json:
    listed = required(arguments, "files")
    if not isinstance(listed, list) or not listed:
        raise Refusal("invalid_arguments", ["must provide an array [json-pointer:/files]"])
    files = [slack.files[entry["id"]] for entry in listed if entry.get("id") in slack.files]
    if len(files) < len(listed) or any(not file.content or file.completed_at is not None for file in files):
        raise Refusal("file_not_found")
    if channel_id := arguments.get("channel_id"):
        _share(slack, files, channel_id, arguments)
    for file, entry in zip(files, listed, strict=True):
        file.title, file.completed_at = entry.get("title") or file.name, time.monotonic()
        slack.announce(Change("file", file))
    return {"files": [file.wire() for file in files]}


def _share(slack: Workspace, files: list[File], channel_id: str, arguments: Json) -> None:
    if not re.fullmatch(pattern := "^[CGDZ][A-Z0-9]{8,}$", channel_id):
        raise Refusal(
            "invalid_arguments", [f"input must match regex pattern: {pattern} [json-pointer:/channel_id]"]
        )
    thread_ts = thread_root(slack, writable_channel(slack, channel_id), arguments.get("thread_ts"))
    comment = arguments.get("initial_comment", "")
    if comment:
        admit_message(slack, "files.completeUploadExternal", {"text": comment})
    for file in files:
        file.channel, file.thread_ts = channel_id, thread_ts
    extra = {"subtype": "file_share"}
    post = partial(
        slack.post, channel_id, BOT_USER_ID, comment, [], thread_ts=thread_ts, files=files, extra=extra
    )
    asyncio.get_running_loop().call_later(slack.unconfirmed.file_shared_after, post)


def delete(slack: Workspace, arguments: Json) -> Json:
    file = slack.files.get(required(arguments, "file"))
    if file is None or file.completed_at is None:
        raise Refusal("file_not_found")
    if file.deleted:
        raise Refusal("file_deleted")
    file.deleted = True
    for message in slack.messages(file.channel) if file.channel else []:
        if file in message.files and not message.versions[-1].plain and all(f.deleted for f in message.files):
            slack.remove(message)
    slack.announce(Change("file", file))
    return {}

"""Slack's published rate limits, and how we share each of them out."""

from dataclasses import dataclass, replace

from bot.core.pacing import Limit

# Calls don't reach Slack exactly when we log them, so each span has a little to spare.
_MINUTE = 61.0
_JITTER = 0.15

_PER_MINUTE = {
    "assistant.threads.setStatus": 600,
    "auth.test": 100,
    "chat.delete": 50,
    "chat.postEphemeral": 100,
    "chat.postMessage": 300,
    "chat.update": 50,
    "conversations.history": 50,
    "conversations.info": 50,
    "conversations.members": 100,
    "conversations.open": 50,
    "conversations.replies": 50,
    "files.completeUploadExternal": 100,
    "files.delete": 50,
    "files.getUploadURLExternal": 100,
    "users.info": 100,
    "views.open": 100,
    "views.publish": 100,
    "views.update": 100,
}
_CHANNEL_BURST = 3

# Of the 50 edits: progress stops first, then placeholders; the rest is for Stop, step-downs and recovery.
_EDITS_FOR_PROGRESS = 36
_EDITS_FOR_PLACEHOLDERS = 45
# Scheduled work leaves a method alone once this much of its limit is spent.
_BUSY_SHARE = 0.85


@dataclass(frozen=True)
class Claim:
    """What one call spends. A 429 blocks the first limit."""

    limits: tuple[Limit, ...]
    # The turn whose ending's edit this reserves, or else uses.
    turn_id: int | None = None
    reserves: bool = False
    # Lets calls that someone is waiting for go first.
    yields: bool = False


def _per_minute(method: str) -> Limit:
    return Limit(method, _PER_MINUTE[method], _MINUTE, after_reservations=method == "chat.update")


EDITS = _per_minute("chat.update")


def call(method: str) -> Claim:
    return Claim((_per_minute(method),))


def post(conversation: str) -> Claim:
    paced = Limit(f"chat.postMessage:{conversation}", _CHANNEL_BURST, 1 + _JITTER, spacing=1)
    return Claim((paced, _per_minute("chat.postMessage")))


def placeholder(conversation: str, turn_id: int) -> Claim:
    room = replace(EDITS, count=_EDITS_FOR_PLACEHOLDERS, spends=False)
    return Claim((*post(conversation).limits, room), turn_id, reserves=True, yields=True)


def progress() -> Claim:
    return Claim((replace(EDITS, count=_EDITS_FOR_PROGRESS),), yields=True)


def final_edit(turn_id: int) -> Claim:
    return Claim((EDITS,), turn_id)


def background(claim: Claim) -> Claim:
    """What scheduled work takes ahead of `claim`: an evenly paced half of each limit, unless it is busy."""
    halves = [
        Limit(f"{limit.key}:background", 1, 2 * (limit.spacing or limit.span / limit.count))
        for limit in claim.limits
    ]
    rooms = [replace(limit, count=int(limit.count * _BUSY_SHARE), spends=False) for limit in claim.limits]
    return Claim((*halves, *rooms), yields=True)

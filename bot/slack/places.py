"""Where a turn's message belongs, and where its asker is."""

from bot.slack.directory import Workspace
from bot.slack.messages import Place, Posted, Whereabouts
from bot.store.models import Route, Turn, Via


def place_of(turn: Turn) -> Place:
    """A private answer's place, for what a response URL can't carry, is the asker's DM."""
    if turn.route == Route.PLACE:
        return Place(turn.channel, turn.thread_ts)
    if turn.route == Route.DIRECT:
        return Place(turn.channel, turn.thread_ts, turn.user)
    return Place.dm(turn.user)


def message_of(turn: Turn) -> Posted | None:
    return Posted(turn.message_channel, turn.message_ts) if turn.message_channel and turn.message_ts else None


def question_ts(turn: Turn) -> str | None:
    return turn.key.rpartition(":")[2] if turn.via == Via.MESSAGE else None


def whereabouts_of(turn: Turn) -> Whereabouts:
    if turn.via == Via.SCHEDULE:
        return Whereabouts(turn.user)
    if turn.via in (Via.AGAIN, Via.SUGGESTION, Via.SHORTCUT) and turn.response_url:
        # Beside what was clicked, whose thread may have no replies yet.
        return Whereabouts(turn.user, turn.channel, None, turn.response_url)
    # A retry may stand in for a question that never got a reply.
    has_replies = turn.thread_ts != question_ts(turn) and (turn.via != Via.RETRY or turn.message_ts)
    return Whereabouts(turn.user, turn.channel, turn.thread_ts if has_replies else None, turn.response_url)


def permalink(workspace: Workspace, turn: Turn) -> str | None:
    """Built here, because asking Slack costs a call for each link."""
    if (posted := message_of(turn)) is None:
        return None
    thread = f"?thread_ts={turn.message_thread_ts}&cid={posted.channel}" if turn.message_thread_ts else ""
    return f"{workspace.url.rstrip('/')}/archives/{posted.channel}/p{posted.ts.replace('.', '')}{thread}"

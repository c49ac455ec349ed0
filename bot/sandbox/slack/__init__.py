"""A strict stand-in for Slack on loopback: Web API, Socket Mode, HTTP delivery, response URLs, views, files.

It follows Slack's published limits and what others have measured; it was never compared with Slack itself.
Where Slack's behaviour is unknown, `slack.unconfirmed` (see `Unconfirmed`) picks the outcome.

    async with SlackSandbox(manifest) as slack:
        ana, data = slack.add_user("ana"), slack.add_channel("data")
        ...  # start a bot with slack.api_url, slack.bot_token and slack.app_token
        await slack.connected()
        question = await slack.say(ana, data, f"{slack.mention} top customers")
        await slack.until(lambda: [m for m in slack.messages(data, thread_ts=question.ts) if m.from_bot])

Setting the scene (`workspace.py`)
    `add_user`, `add_channel`, `dm`, `add_people_dm`; `users[id]`, `channels[id]`, `scopes`, `rate_limits` and
    `latency` may be changed at any time. Set `request_url` for signed HTTP delivery instead of Socket Mode,
    and `enterprise_id` for Enterprise Grid.

What people do (`people.py`, all async)
    `say`, `edit`, `delete`, `redeliver` and `open_home` return without waiting for the bot. `command`,
    `click`, `shortcut`, `submit` and `change` return the ack's payload (`{}` if it had none), or raise
    `NotAcknowledged`. What Slack's own client would not let a person do raises LookupError or ValueError.

What people see
    `messages(channel, viewer=, thread_ts=)` (a thread includes its root), `modal(user)`, `home(user)`,
    `thread_status(channel, thread_ts)` and `files`. Messages, their `versions` and views have `.plain` and
    `.buttons`. `await until(predicate)` waits for any of it. `subscribe(callback)` calls `callback(Change)`
    on every change and returns a function that ends the subscription.

What the bot did
    `calls` and `acks`; `unseen` (ephemerals that were accepted and never shown); `violations`, lines such as
    "invalid_blocks: ...", "missing_scope: ...", "ping: <!here> ..." and "unfurl: https://...". A mention or
    link that starts with a member of the set `intended` is not a violation.

Faults (`sandbox.py`, none async)
    `fail`, `fail_randomly`, `heal`, `refused_blocks`, `drop_sockets`, `refresh_sockets`, `answer_pings`,
    `revoke_token`.

`blocks.check_message` and `blocks.check_view` apply the same rules with no server.
"""

from bot.sandbox.slack.delivery import NotAcknowledged
from bot.sandbox.slack.model import Ack, Call, Change, Channel, File, Message, User, Version, View
from bot.sandbox.slack.sandbox import SlackSandbox
from bot.sandbox.slack.unconfirmed import Unconfirmed

__all__ = [
    "Ack",
    "Call",
    "Change",
    "Channel",
    "File",
    "Message",
    "NotAcknowledged",
    "SlackSandbox",
    "Unconfirmed",
    "User",
    "Version",
    "View",
]

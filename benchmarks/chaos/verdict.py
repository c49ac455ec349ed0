"""The counts, from the messages left in Slack and the calls that FactQL took. The bot is asked nothing.

Every question carries a tag, which FactQL echoes and a command's reply quotes. An interrupted ending in a
thread or DM has no tag, so each of those stands for one question of its conversation that has no message.

lost          A question with no message. A command that Slack told its asker had failed is owed none.
stuck         A message that still offers Stop. A private command's note, which Slack lets nobody edit, is not
              counted; without the reply that follows it, the question is lost.
doubled       A message more than one for a question, or one that belongs to no question. Private replies that
              repeat are counted apart, because they can't be read back and so are sent at least once.
out of order  In one thread or DM, a question that was sent to FactQL, shown or finished before another that
              the bot had already acknowledged when it was asked. Slack redelivers an unacknowledged event
              late, so the order of acknowledgement is the only one that a bot can keep. Of a question
              whose ending has no tag, only the call is checked.
paid twice    A question for which FactQL opened more than one stream. Nobody clicks Retry here.
"""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from benchmarks.chaos.ordeal import Asked
from bot.sandbox.factql import FactQLSandbox
from bot.sandbox.slack import Message, SlackSandbox, Version

FAULTS = ("lost", "stuck", "doubled", "out of order", "paid twice")
_TAG = re.compile(r"\[q\d+\]")


@dataclass
class Verdict:
    faults: dict[str, list[str]] = field(default_factory=lambda: {name: [] for name in FAULTS})
    remarks: dict[str, int] = field(default_factory=dict)

    @property
    def finished(self) -> bool:
        return not (self.faults["lost"] or self.faults["stuck"])


def judge(asked: list[Asked], slack: SlackSandbox, factql: FactQLSandbox) -> Verdict:
    verdict = Verdict()
    faults = verdict.faults
    tagged: defaultdict[str, list[Message]] = defaultdict(list)
    untagged: defaultdict[tuple[str, str | None], list[Message]] = defaultdict(list)
    for message in _bot_messages(slack):
        if tag := _last_tag(message.plain):
            tagged[tag].append(message)
        else:
            untagged[message.channel, message.thread_ts].append(message)
        if not _is_ending(message):
            faults["stuck"].append(repr(message))

    repeated = interrupted = 0
    for question in asked:
        if not (messages := tagged[question.tag]) and untagged[question.conversation]:
            messages = [untagged[question.conversation].pop(0)]
        if not messages and (question.acknowledged_at or not question.kind.endswith("command")):
            faults["lost"].append(repr(question))
        private = sum(message.visible_to is not None for message in messages)
        if question.kind != "private command":
            faults["doubled"] += map(repr, messages[1:])
        else:
            faults["doubled"] += [repr(message) for message in messages if not message.visible_to][1:]
            repeated += bool(private and len(messages) > 1)
        interrupted += bool(messages and "Retry" in messages[0].buttons)
    faults["doubled"] += map(repr, itertools.chain(*untagged.values()))

    paid = [(_last_tag(call.query), call.time) for call in factql.calls if call.paid]
    faults["paid twice"] = [tag for tag, count in Counter(tag for tag, _ in paid).items() if count > 1]
    first = {tag: messages[0] for tag, messages in tagged.items() if messages}
    faults["out of order"] = list(
        _out_of_order(
            asked,
            dict(paid),
            {tag: message.versions[0].time for tag, message in first.items()},
            {tag: next(filter(_is_ending, m.versions)).time for tag, m in first.items() if _is_ending(m)},
        )
    )
    unheard = sum(question.kind.endswith("command") and not question.acknowledged_at for question in asked)
    verdict.remarks = {
        "questions": len(asked) - unheard,
        "commands typed again": unheard,
        "endings that offer Retry": interrupted,
        "private replies repeated": repeated,
    }
    return verdict


def _is_ending(shown: Message | Version) -> bool:
    return "Stop" not in shown.buttons


def _last_tag(text: str) -> str:
    """A call's own question comes after any account of earlier ones."""
    return str((_TAG.findall(text) or [""])[-1])


def _bot_messages(slack: SlackSandbox) -> Iterator[Message]:
    """Of the private ones, only replies: a note that work has begun is no ending, and quotes no question."""
    for message in itertools.chain(*(channel.values() for channel in slack.history.values())):
        is_note = message.visible_to and not (_is_ending(message) and _TAG.search(message.plain))
        if message.from_bot and not message.deleted and not is_note:
            yield message


def _out_of_order(asked: list[Asked], *timelines: dict[str, float]) -> Iterator[str]:
    conversations: defaultdict[tuple[str, str | None], list[Asked]] = defaultdict(list)
    for question in asked:
        if not question.kind.endswith("command"):
            conversations[question.conversation].append(question)
    for questions in conversations.values():
        for earlier, later in itertools.combinations(questions, 2):
            owed = earlier.acknowledged_at is not None and earlier.acknowledged_at < later.asked_at
            both = (times for times in timelines if earlier.tag in times and later.tag in times)
            if owed and any(times[later.tag] < times[earlier.tag] for times in both):
                yield f"{later.tag} overtook {earlier.tag}"

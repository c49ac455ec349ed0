"""From a stored turn to a question worth paying for: who asks, which source and target, who will see it."""

import asyncio
from dataclasses import dataclass
from typing import Any

from sqlalchemy.orm import Session

from bot.core import markup
from bot.core.question import Question, Target
from bot.slack.audience import is_dm
from bot.slack.writer import Writer
from bot.sources.source import Source
from bot.store import preferences, schedules, turns
from bot.store.models import Route, Schedule, Turn, Via
from bot.store.preferences import Choices
from bot.work import chats
from bot.work.context import Denied, Work

# Each costs a look-up, from a budget that everyone shares.
_MOST_NAMES = 20
_LEFT_CHANNEL = "This uses the data of a channel that you or I are no longer in, so I can't go on with it."
_SETTLED = ("question", "source", "target_id", "target_label", "target_channel", "options", "previous_id")


@dataclass(frozen=True)
class Plan:
    source: Source
    question: Question


@dataclass(frozen=True)
class _Surroundings:
    earlier: list[Turn]
    # The turn's own channel, and any that gave it or its thread a target.
    channels: dict[str, Choices]
    person: Choices
    called_off: bool


def settled_fields(turn: Turn) -> dict[str, Any]:
    """What `plan` has filled in so far, for the caller to store."""
    return {name: getattr(turn, name) for name in _SETTLED}


async def plan(work: Work, turn: Turn, writer: Writer, background: bool) -> Plan:
    """Fills `turn` in as it goes. Raises `Denied` or `SourceError`."""
    if turn.route == Route.PLACE and not background:
        work.slack.directory.channels.start(turn.channel)
    refusal, around = await asyncio.gather(
        work.slack.audience.refusal(turn.user, turn.channel, background),
        work.database.read(_surroundings, turn),
    )
    if refusal or around.called_off:
        raise Denied(refusal or "Its schedule was deleted.")
    source = _choose_source(work, turn, around)
    if turn.target_id is None:
        _inherit_target(turn, source, around)
    _check_target(turn, source, around)
    await _check_membership(work, turn, background)

    text = turn.question or await decoded(work, turn.typed or "")
    target = Target(turn.target_id, turn.target_label or "") if turn.target_id else None
    draft = Question(text, work.asker(turn.user), target, turn.options)
    question = await source.prepare(chats.with_chat(draft, turn, around.earlier))
    turn.question, turn.options = question.text, dict(question.options)
    _set_target(turn, question.target)

    await writer.may_stay()
    because = _unopened(source, turn.target_id, around.channels[turn.channel])
    if because and writer.turn.route == Route.PLACE:
        await writer.divert(because)
    turn.route = writer.turn.route
    if turn.first_id and (previous := chats.previous_run(turn, around.earlier)):
        turn.previous_id = previous.id
    return Plan(source, chats.with_chat(question, turn, around.earlier))


async def kept_to_asker(work: Work, subject: Turn | Schedule, channel: str) -> str | None:
    """Why the channel may not have this source's data, as its settings are now."""
    source = work.sources.get(subject.source or "")
    if source is None:
        return None
    return _unopened(source, subject.target_id, await work.database.read(preferences.get, channel))


def _unopened(source: Source, target_id: str | None, channel: Choices) -> str | None:
    """Permissions that are per person say nothing about a channel's readers, so an admin has to."""
    opened = channel.targets.get(source.name)
    if source.accounts is None or (opened and opened.id == target_id):
        return None
    noun = source.target_noun
    return f"{source.title} access is personal, and no admin has opened this {noun} to the channel"


def _surroundings(session: Session, turn: Turn) -> _Surroundings:
    before = [past for past in turns.in_thread(session, turn.thread) if past.id < turn.id]
    earlier = chats.known_to(turn, before)
    givers = (each.target_channel for each in (*earlier, turn) if each.target_channel)
    return _Surroundings(
        earlier=earlier,
        channels={each: preferences.get(session, each) for each in {turn.channel, *givers}},
        person=preferences.get(session, turn.user),
        called_off=turn.via == Via.SCHEDULE and schedules.get(session, turn.schedule_id or 0) is None,
    )


def _choose_source(work: Work, turn: Turn, around: _Surroundings) -> Source:
    leading = chats.leading_turn(turn, around.earlier)
    chosen = (around.person if is_dm(turn.channel) else around.channels[turn.channel]).source
    name = turn.source or (leading and leading.source) or (chosen if chosen in work.sources else None)
    turn.source = name or work.default_source
    if turn.source not in work.sources:
        others = " or ".join(f"{other}:" for other in work.sources)
        raise Denied(f"“{turn.source}:” isn't set up here. Start your question with {others} instead.")
    return work.sources[turn.source]


def _inherit_target(turn: Turn, source: Source, around: _Surroundings) -> None:
    leading = chats.leading_turn(turn, around.earlier, source.name)
    if turn.question and source.accounts is None and _was_asked_before(turn, around.earlier):
        # It was asked before with no target, and has to mean the same again.
        _set_target(turn, source.default_target)
    elif leading and (leading.target_id or source.accounts is None):
        turn.target_id, turn.target_label = leading.target_id, leading.target_label
        turn.target_channel, turn.options = leading.target_channel, turn.options or leading.options
    elif target := around.channels[turn.channel].targets.get(source.name):
        _set_target(turn, target)
        # A person's own sign-in decides what they reach; a shared key would reach anything.
        turn.target_channel = turn.channel if source.accounts is None else None
    else:
        _set_target(
            turn, around.person.targets.get(source.name) if source.accounts else source.default_target
        )


def _was_asked_before(turn: Turn, earlier: list[Turn]) -> bool:
    if turn.first_id is None:
        return turn.via in (Via.SCHEDULE, Via.SUGGESTION)
    # A question that was stopped while it waited has had no target yet.
    runs = (past for past in earlier if past.first_run == turn.first_run)
    return any(past.started_at or past.via == Via.SHARE for past in runs)


def _check_target(turn: Turn, source: Source, around: _Surroundings) -> None:
    """An old thread, button or schedule must not keep open what an admin has taken from the channel."""
    if turn.target_channel is None:
        return
    allowed = (around.channels[turn.target_channel].targets.get(source.name), source.default_target)
    if not any(target and target.id == turn.target_id for target in allowed):
        raise Denied(
            f"This uses a {source.title} {source.target_noun} that its channel is no longer set to. "
            "Ask it as a new question, outside any thread."
        )


def _set_target(turn: Turn, target: Target | None) -> None:
    turn.target_id, turn.target_label = (target.id, target.label) if target else (None, None)


async def _check_membership(work: Work, turn: Turn, background: bool) -> None:
    """Typing in a channel shows that one is in it. Anywhere else, and on a timer, it has to be looked up."""
    settings, needed = work.settings, {}
    elsewhere = turn.route == Route.DM or turn.via == Via.SCHEDULE
    # With a list of channels and none of people, being in one of them is what lets a person ask.
    if elsewhere and settings.factbot_allowed_channels and not settings.factbot_allowed_users:
        needed[turn.channel] = _LEFT_CHANNEL
    if turn.via == Via.SCHEDULE and turn.route == Route.PLACE:
        needed[turn.channel] = "You or I are no longer in the channel that it posts to."
    if turn.target_channel and (elsewhere or turn.target_channel != turn.channel):
        needed[turn.target_channel] = _LEFT_CHANNEL
    for channel, denial in needed.items():
        if not await work.slack.audience.is_member(turn.user, channel, background):
            raise Denied(denial)


async def decoded(work: Work, typed: str) -> str:
    directory = work.slack.directory
    users, channels = (
        markup.mentioned_users(typed)[:_MOST_NAMES],
        markup.mentioned_channels(typed)[:_MOST_NAMES],
    )
    people, places = await asyncio.gather(
        asyncio.gather(*map(directory.people.get, users)),
        asyncio.gather(*map(directory.channels.get, channels)),
    )
    names = {user: person.name for user, person in zip(users, people, strict=True) if person}
    # A private channel's name is not the asker's to learn.
    names |= {id_: place.name for id_, place in zip(channels, places, strict=True) if place and place.public}
    return markup.decode(typed, names)

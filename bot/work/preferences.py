"""`/ask settings`: a channel's source and targets, or in a DM the person's own."""

from typing import Any

from sqlalchemy.orm import Session

from bot.core.question import Target
from bot.render.blocks import Block, button
from bot.render.card import Action
from bot.render.forms import UNSET, TargetField, settings_form
from bot.slack.audience import is_dm
from bot.sources.source import Source, SourceError
from bot.store import marks, preferences
from bot.store.models import Errand
from bot.store.preferences import Choices
from bot.work.context import Denied, Work
from bot.work.errands import check_person, memo_of, reply


async def show(work: Work, errand: Errand, lead: str = "") -> None:
    await check_person(work, errand.user, errand.channel)
    personal, owner = _owner(errand)
    choices = await work.database.read(preferences.get, owner)
    source = work.sources.get(choices.source or "") or work.sources[work.default_source]
    lines = [
        f"{lead}{'Your settings, for DMs' if personal else 'Settings for this channel'}:",
        f"Source: {source.title}",
    ]
    for each in work.sources.values():
        target = choices.targets.get(each.name) or each.default_target
        lines.append(f"{each.title} {each.target_noun}: {target.label if target else _unset(each, personal)}")
    if personal and len(work.sources) == 1 and not _settable(work, personal):
        await reply(work, errand, "\n".join([*lines, "With one source, there is nothing to change."]))
    elif personal or await work.slack.audience.is_admin(errand.user):
        await reply(work, errand, "\n".join(lines), button("Change", Action.CHANGE_SETTINGS, ":"))
    else:
        await reply(work, errand, "\n".join([*lines, "An admin can change these."]))


async def form(work: Work, click: Errand) -> Block:
    personal, owner = await _check_may_change(work, click)
    choices = await work.database.read(preferences.get, owner)
    titles = {UNSET: f"The default ({work.sources[work.default_source].title})"}
    titles |= {name: source.title for name, source in work.sources.items()}
    fields = [
        await _field(work, click.user, source, choices, personal) for source in _settable(work, personal)
    ]
    return settings_form(
        "Your settings" if personal else "Channel settings", titles, choices.source, fields, memo_of(click)
    )


async def save(work: Work, errand: Errand) -> None:
    personal, owner = await _check_may_change(work, errand)
    entered: dict[str, Any] = errand.details
    before = await work.database.read(preferences.get, owner)
    targets: dict[str, Target | None] = {}
    for source in _settable(work, personal):
        if (value := entered.get(f"target:{source.name}")) is not None:
            targets[source.name] = await _target(work, errand.user, source, value.strip(), before)
    chosen = entered["source"] if entered["source"] in work.sources else None

    def store(session: Session) -> None:
        preferences.set_source(session, owner, chosen)
        for name, target in targets.items():
            preferences.set_target(session, owner, name, target)
        if personal:
            # The running conversation would keep its old source.
            marks.add(session, marks.Kind.NEW, errand.user, work.clock())

    await work.database.write(store)
    await show(work, errand, "Saved. ")


def _unset(source: Source, personal: bool) -> str:
    if source.accounts is None:
        return "the default"
    return "not set" if personal else "not set, so answers go to each asker's DM"


def _owner(errand: Errand) -> tuple[bool, str]:
    """Whether these are the person's own settings, and whose they are."""
    return (True, errand.user) if errand.channel is None or is_dm(errand.channel) else (False, errand.channel)


async def _check_may_change(work: Work, errand: Errand) -> tuple[bool, str]:
    await check_person(work, errand.user, errand.channel)
    personal, owner = _owner(errand)
    if not personal and not await work.slack.audience.is_admin(errand.user):
        raise Denied("Only an admin can change a channel's settings.")
    return personal, owner


def _settable(work: Work, personal: bool) -> list[Source]:
    """One key reaches all of its targets, so people don't get to pick among those."""
    return [source for source in work.sources.values() if source.accounts or not personal]


async def _field(work: Work, user: str, source: Source, choices: Choices, personal: bool) -> TargetField:
    label, current = f"{source.title} {source.target_noun}", choices.targets.get(source.name)
    hint = (
        ""
        if personal
        else f"Everyone in this channel, guests too, will see answers from this {source.target_noun}."
    )
    try:
        listed = await source.targets(work.asker(user))
    except SourceError:
        listed = []
    if source.accounts and not listed and current is None:
        return TargetField(
            source.name, label, current, [], hint, locked="To set it, sign in first with /ask connect."
        )
    return TargetField(
        source.name, label, current, listed or ([current] if current and source.accounts else []), hint
    )


async def _target(work: Work, user: str, source: Source, value: str, before: Choices) -> Target | None:
    current = before.targets.get(source.name)
    if value in ("", UNSET):
        return None
    if current and current.id == value:
        return current
    try:
        listed = {target.id: target for target in await source.targets(work.asker(user))}
    except SourceError as error:
        raise Denied(f"Nothing was saved. {error.failure.message}") from None
    if value not in listed and (listed or source.accounts):
        raise Denied(f"Nothing was saved: {source.title} doesn't list that {source.target_noun} for you.")
    return listed.get(value, Target(value, value))

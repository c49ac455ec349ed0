"""Sign-ins, and the questions that were waiting for one or for a choice of target."""

import contextlib

from sqlalchemy.orm import Session

from bot.core.answer import Outcome
from bot.render.text import count
from bot.slack.messages import Whereabouts
from bot.sources.source import Source, SourceError
from bot.store import preferences, schedules, turns
from bot.store.models import Errand, Via
from bot.work import home, prompts, reruns
from bot.work.context import Denied, Work
from bot.work.errands import Chore, check_person, clicked_turn, errand_for, reply, submit, where_of

# After that, an answer that turned up unasked would be a surprise.
_HELD_SECONDS = 3600
_NO_ACCOUNTS = "No source here needs you to sign in. Just ask."


async def connect(work: Work, errand: Errand) -> None:
    await check_person(work, errand.user, errand.channel or work.any_listed_channel)
    if not work.personal_sources:
        raise Denied(_NO_ACCOUNTS)
    if errand.channel is None:
        await home.publish(work, errand.user, signing_in=True)
        return
    for source, accounts in work.personal_sources:
        linked = await accounts.linked_as(work.asker(errand.user))
        lead = (
            f"You're signed in to {source.title} as {linked}; signing in again replaces that."
            if linked
            else f"Link your own {source.title} account."
        )
        await work.slack.messages.tell(
            where_of(errand), await prompts.sign_in(work, source, accounts, errand.user, lead)
        )


async def disconnect(work: Work, errand: Errand) -> None:
    """Open to anyone: a person who may no longer ask can still take their sign-in back."""
    if not work.personal_sources:
        raise Denied(_NO_ACCOUNTS)
    for source, accounts in work.personal_sources:
        asker, title = work.asker(errand.user), source.title
        was_linked = await accounts.linked_as(asker)
        told = await accounts.unlink(asker)
        await work.database.write(preferences.set_target, errand.user, source.name, None)
        if not was_linked:
            await reply(work, errand, f"You weren't signed in to {title}.")
        elif told:
            await reply(work, errand, f"I've signed you out of {title} and forgotten your sign-in.")
        else:
            await reply(
                work,
                errand,
                f"I've forgotten your sign-in, but couldn't tell {title}. "
                "Changing your password there ends it.",
            )
    await home.refresh(work, errand)


async def on_linked(work: Work, source: str, asker: str, account: str) -> None:
    where = Whereabouts(asker.rpartition(":")[2])
    errand = errand_for(Chore.LINKED, where, argument=source, details={"account": account})
    await work.database.write(submit, work, errand, once=f"{asker}:{work.clock()}")


async def welcome(work: Work, errand: Errand) -> None:
    source = work.sources[errand.argument]
    own = await work.database.read(schedules.of, errand.user)
    paused = sum(each.source == source.name and each.next_run_at is None for each in own)
    text = (
        f"Your Slack account is now linked to {errand.details['account']} at {source.title}. "
        "If that wasn't you, type /ask disconnect."
    )
    if paused:
        text += (
            f"\nYou have {count(paused, 'paused schedule')} for it, which you can resume from my Home tab."
        )
    await reply(work, errand, text)
    await _drop_lost_target(work, errand.user, source)
    await work.database.write(_resume, work, errand.user, source.name, work.clock())
    await home.refresh(work, errand)


async def choose(work: Work, click: Errand) -> None:
    turn = await clicked_turn(work, click)
    source = work.sources.get(turn.source or "")
    if source is None or source.accounts is None or turn.user != click.user:
        raise Denied("That choice is for the person who asked.")
    try:
        targets = {target.id: target for target in await source.targets(work.asker(click.user))}
    except SourceError as error:
        raise Denied(error.failure.message) from None
    if (target := targets.get(click.argument)) is None:
        raise Denied(f"You no longer have that {source.target_noun}. Ask again to see the ones you have.")
    await work.database.write(preferences.set_target, click.user, source.name, target)
    await work.database.write(_resume, work, click.user, source.name, turn.asked_at)
    await reply(
        work,
        click,
        f"I'll use {target.label} from now on. For another, put {source.target_noun}:NAME in a question.",
    )


async def _drop_lost_target(work: Work, user: str, source: Source) -> None:
    """A person's pick outlasts a new sign-in, unless this account doesn't have it."""
    picked = (await work.database.read(preferences.get, user)).targets.get(source.name)
    with contextlib.suppress(SourceError):
        if picked and all(each.id != picked.id for each in await source.targets(work.asker(user))):
            await work.database.write(preferences.set_target, user, source.name, None)


def _resume(session: Session, work: Work, user: str, source: str, wanted_since: float) -> None:
    """Ask what was held lately or since `wanted_since`, and only once what was typed twice."""
    recent = turns.asked_since(session, user, min(wanted_since, work.clock() - _HELD_SECONDS))
    held = [
        turn
        for turn in recent
        if turn.outcome == Outcome.HELD and turn.source == source and not turn.replaced
    ]
    latest = {(turn.channel, turn.typed or turn.question): turn for turn in held if turn.via != Via.SCHEDULE}
    for turn in latest.values():
        reruns.retry(session, work, turn.id)
    for turn in held:
        turn.replaced = True

"""Digests and alerts."""

from dataclasses import asdict

from sqlalchemy import select
from sqlalchemy.orm import Session

from bot.core.alerts import Rule, When
from bot.core.timetable import Every, Timetable
from bot.store.models import Schedule

# What a schedule takes from its answer, and gives to each run.
SUBJECT = ("question", "context", "source", "target_id", "target_label", "target_channel", "options")


def get(session: Session, schedule_id: int) -> Schedule | None:
    return session.get(Schedule, schedule_id)


def for_change(session: Session, schedule_id: int) -> Schedule | None:
    return session.get(Schedule, schedule_id, with_for_update=True)


def of(session: Session, user: str) -> list[Schedule]:
    return list(session.scalars(select(Schedule).where(Schedule.user == user).order_by(Schedule.id)))


def due(session: Session, now: float, most: int) -> list[Schedule]:
    ready = select(Schedule).where(Schedule.next_run_at <= now).order_by(Schedule.next_run_at, Schedule.id)
    return list(session.scalars(ready.limit(most).with_for_update(skip_locked=True)))


def timetable_of(schedule: Schedule) -> Timetable:
    return Timetable(**{**schedule.timetable, "every": Every(schedule.timetable["every"])})


def rule_of(schedule: Schedule) -> Rule:
    return Rule(**{**schedule.rule, "when": When(schedule.rule["when"])})


def set_terms(schedule: Schedule, timetable: Timetable, rule: Rule, channel: str | None) -> None:
    if schedule.rule != asdict(rule) or schedule.channel != channel:
        # What the old rule or the old readers were told says nothing about the new.
        schedule.watch = ""
    schedule.timetable, schedule.rule, schedule.channel = asdict(timetable), asdict(rule), channel


def same(one: Schedule, other: Schedule) -> bool:
    return all(
        getattr(one, name) == getattr(other, name) for name in (*SUBJECT, "timetable", "rule", "channel")
    )


def pause(schedule: Schedule, because: str) -> None:
    schedule.next_run_at, schedule.paused_because = None, because


def resume(schedule: Schedule, now: float) -> None:
    schedule.next_run_at = timetable_of(schedule).next_run(now)
    schedule.paused_because, schedule.failures = None, 0

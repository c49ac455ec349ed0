"""The tables of release 1.0."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "errands",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("user", sa.Text(), nullable=False),
        sa.Column("turn_id", INTEGER, nullable=True),
        sa.Column("argument", sa.Text(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=True),
        sa.Column("thread_ts", sa.Text(), nullable=True),
        sa.Column("message_ts", sa.Text(), nullable=True),
        sa.Column("response_url", sa.Text(), nullable=True),
        sa.Column("details", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("done_at", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_errands")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_errands_created_at"), "errands", ["created_at"], unique=False)
    op.create_index(op.f("ix_errands_key"), "errands", ["key"], unique=False)
    op.create_table(
        "feedback",
        sa.Column("turn_id", INTEGER, nullable=False),
        sa.Column("user", sa.Text(), nullable=False),
        sa.Column("good", sa.Boolean(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("turn_id", "user", name=op.f("pk_feedback")),
    )
    op.create_index(op.f("ix_feedback_at"), "feedback", ["at"], unique=False)
    op.create_table(
        "marks",
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("place", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("kind", "place", "at", name=op.f("pk_marks")),
    )
    op.create_table(
        "preferences",
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=True),
        sa.Column("targets", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("owner", name=op.f("pk_preferences")),
    )
    op.create_table(
        "rate_logs",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("calls", sa.JSON(), nullable=False),
        sa.Column("blocked_until", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_rate_logs")),
    )
    op.create_table(
        "replicas",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("seen_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_replicas")),
    )
    op.create_table(
        "reservations",
        sa.Column("turn_id", INTEGER, nullable=False),
        sa.PrimaryKeyConstraint("turn_id", name=op.f("pk_reservations")),
    )
    op.create_table(
        "schedules",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("team", sa.Text(), nullable=False),
        sa.Column("user", sa.Text(), nullable=False),
        sa.Column("turn_id", INTEGER, nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("context", sa.JSON(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("target_id", sa.Text(), nullable=True),
        sa.Column("target_label", sa.Text(), nullable=True),
        sa.Column("target_channel", sa.Text(), nullable=True),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("columns", sa.JSON(), nullable=False),
        sa.Column("timetable", sa.JSON(), nullable=False),
        sa.Column("rule", sa.JSON(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=True),
        sa.Column("next_run_at", sa.Double(), nullable=True),
        sa.Column("paused_because", sa.Text(), nullable=True),
        sa.Column("failures", INTEGER, nullable=False),
        sa.Column("watch", sa.Text(), nullable=False),
        sa.Column("last_answered_id", INTEGER, nullable=True),
        sa.Column("last_judged_id", INTEGER, nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_schedules")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_schedules_next_run_at"), "schedules", ["next_run_at"], unique=False)
    op.create_index(op.f("ix_schedules_turn_id"), "schedules", ["turn_id"], unique=False)
    op.create_index(op.f("ix_schedules_user"), "schedules", ["user"], unique=False)
    op.create_table(
        "sign_in_attempts",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("asker", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_sign_in_attempts")),
    )
    op.create_index(op.f("ix_sign_in_attempts_asker"), "sign_in_attempts", ["asker"], unique=False)
    op.create_table(
        "sign_in_links",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("asker", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_sign_in_links")),
    )
    op.create_index(op.f("ix_sign_in_links_asker"), "sign_in_links", ["asker"], unique=False)
    op.create_table(
        "sign_ins",
        sa.Column("asker", sa.Text(), nullable=False),
        sa.Column("account", sa.Text(), nullable=False),
        sa.Column("cookies", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("extend_at", sa.Double(), nullable=True),
        sa.Column("extending_until", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("asker", name=op.f("pk_sign_ins")),
    )
    op.create_table(
        "turns",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("team", sa.Text(), nullable=False),
        sa.Column("user", sa.Text(), nullable=False),
        sa.Column("via", sa.Text(), nullable=False),
        sa.Column("asked_at", sa.Double(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("thread_ts", sa.Text(), nullable=True),
        sa.Column("thread", sa.Text(), nullable=False),
        sa.Column("lane", sa.Text(), nullable=False),
        sa.Column("route", sa.Text(), nullable=False),
        sa.Column("response_url", sa.Text(), nullable=True),
        sa.Column("replaces_reply", sa.Boolean(), nullable=False),
        sa.Column("typed", sa.Text(), nullable=True),
        sa.Column("edited", sa.Text(), nullable=True),
        sa.Column("question", sa.Text(), nullable=True),
        sa.Column("context", sa.JSON(), nullable=False),
        sa.Column("notes", sa.Text(), nullable=True),
        sa.Column("source", sa.Text(), nullable=True),
        sa.Column("target_id", sa.Text(), nullable=True),
        sa.Column("target_label", sa.Text(), nullable=True),
        sa.Column("target_channel", sa.Text(), nullable=True),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("origin_id", INTEGER, nullable=True),
        sa.Column("first_id", INTEGER, nullable=True),
        sa.Column("previous_id", INTEGER, nullable=True),
        sa.Column("schedule_id", INTEGER, nullable=True),
        sa.Column("due_at", sa.Double(), nullable=True),
        sa.Column("started_at", sa.Double(), nullable=True),
        sa.Column("session_id", sa.Text(), nullable=True),
        sa.Column("ended_at", sa.Double(), nullable=True),
        sa.Column("outcome", sa.Text(), nullable=True),
        sa.Column("sql", sa.Text(), nullable=True),
        sa.Column("explanation", sa.Text(), nullable=True),
        sa.Column("answer", sa.Text(), nullable=True),
        sa.Column("headline", sa.Text(), nullable=True),
        sa.Column("writer", sa.Text(), nullable=True),
        sa.Column("posting_at", sa.Double(), nullable=True),
        sa.Column("message_channel", sa.Text(), nullable=True),
        sa.Column("message_thread_ts", sa.Text(), nullable=True),
        sa.Column("message_ts", sa.Text(), nullable=True),
        sa.Column("shown_in", sa.Text(), nullable=True),
        sa.Column("in_public", sa.Boolean(), nullable=False),
        sa.Column("delivered_at", sa.Double(), nullable=True),
        sa.Column("replaced", sa.Boolean(), nullable=False),
        sa.Column("erased_at", sa.Double(), nullable=True),
        sa.Column("deleted_at", sa.Double(), nullable=True),
        sa.Column("deleted_by", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_turns")),
        sa.UniqueConstraint("key", name=op.f("uq_turns_key")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_turns_asked_at"), "turns", ["asked_at"], unique=False)
    op.create_index(
        "ix_turns_declined",
        "turns",
        ["asked_at"],
        unique=False,
        sqlite_where=sa.text("outcome = 'declined'"),
        postgresql_where=sa.text("outcome = 'declined'"),
    )
    op.create_index(
        "ix_turns_open",
        "turns",
        ["lane", "id"],
        unique=False,
        sqlite_where=sa.text("delivered_at IS NULL"),
        postgresql_where=sa.text("delivered_at IS NULL"),
    )
    op.create_index(
        "ix_turns_origin",
        "turns",
        ["origin_id"],
        unique=False,
        sqlite_where=sa.text("origin_id IS NOT NULL"),
        postgresql_where=sa.text("origin_id IS NOT NULL"),
    )
    op.create_index(
        "ix_turns_own",
        "turns",
        ["user", "id"],
        unique=False,
        sqlite_where=sa.text("schedule_id IS NULL AND question IS NOT NULL"),
        postgresql_where=sa.text("schedule_id IS NULL AND question IS NOT NULL"),
    )
    op.create_index(
        "ix_turns_previous",
        "turns",
        ["previous_id"],
        unique=False,
        sqlite_where=sa.text("previous_id IS NOT NULL"),
        postgresql_where=sa.text("previous_id IS NOT NULL"),
    )
    op.create_index(
        "ix_turns_schedule",
        "turns",
        ["schedule_id", "id"],
        unique=False,
        sqlite_where=sa.text("schedule_id IS NOT NULL"),
        postgresql_where=sa.text("schedule_id IS NOT NULL"),
    )
    op.create_index(
        "ix_turns_shown_in",
        "turns",
        ["shown_in"],
        unique=False,
        sqlite_where=sa.text("shown_in IS NOT NULL"),
        postgresql_where=sa.text("shown_in IS NOT NULL"),
    )
    op.create_index(op.f("ix_turns_thread"), "turns", ["thread"], unique=False)
    op.create_index("ix_turns_user_asked_at", "turns", ["user", "asked_at"], unique=False)
    op.create_index(
        "ix_turns_with_rows",
        "turns",
        ["asked_at"],
        unique=False,
        sqlite_where=sa.text("answer IS NOT NULL"),
        postgresql_where=sa.text("answer IS NOT NULL"),
    )
    op.create_index(
        "ix_turns_with_text",
        "turns",
        ["asked_at"],
        unique=False,
        sqlite_where=sa.text("erased_at IS NULL"),
        postgresql_where=sa.text("erased_at IS NULL"),
    )
    op.create_table(
        "uploads",
        sa.Column("file_id", sa.Text(), nullable=False),
        sa.Column("turn_id", INTEGER, nullable=False),
        sa.Column("position", INTEGER, nullable=True),
        sa.PrimaryKeyConstraint("file_id", name=op.f("pk_uploads")),
    )
    op.create_index(op.f("ix_uploads_turn_id"), "uploads", ["turn_id"], unique=False)
    op.create_table(
        "usage",
        sa.Column("day", INTEGER, nullable=False),
        sa.Column("user", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("questions", INTEGER, nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("added_seconds", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("day", "user", "outcome", name=op.f("pk_usage")),
    )

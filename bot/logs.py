"""Structured logs that hold no secrets, questions or rows."""

import logging
import sys
import traceback
import warnings

import structlog
from structlog.typing import EventDict, WrappedLogger


def _without_exception_text(_: WrappedLogger, __: str, event: EventDict) -> EventDict:
    """An exception's message may quote a question or a row, so only its type and frames are kept."""
    info = event.pop("exc_info", None)
    error = info[1] if isinstance(info, tuple) else info if isinstance(info, BaseException) else None
    error = error or (sys.exception() if info else None)
    if error and "_record" in event:
        # A library puts the exception's text in its own message, or in the lines after the first.
        line = str(event["event"]).partition("\n")[0]
        quoted = str(error).partition("\n")[0]
        event["event"] = line.partition(quoted)[0] if quoted else line
    # Known by name, since importing SQLAlchemy would slow `factbot ask`.
    if type(error).__name__ == "OperationalError" and (outage := getattr(error, "orig", None)):
        # An outage is no bug, wherever it was met.
        event["cause"] = f"the database is away or full ({type(outage).__name__})"
    elif error:
        event["error"] = type(error).__name__
        frames = traceback.extract_tb(error.__traceback__)[-8:]
        event["frames"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
    return event


def configure(level: str) -> None:
    """JSON lines, or columns on a terminal. Libraries log only warnings: below that they quote payloads."""
    shared: list[structlog.typing.Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        _without_exception_text,
    ]
    renderer = structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer()
    # Through `logging`, which survives a log that can't be written, as on a full disk.
    ours = logging.getLogger("bot")
    ours.setLevel(level.upper())
    structlog.configure(
        processors=[*shared, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: ours,
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler()
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(processor=renderer, foreign_pre_chain=shared))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.raiseExceptions = False
    logging.captureWarnings(True)
    # The thread status is best effort, so an operator has nothing to do about this.
    warnings.filterwarnings("ignore", "assistant.threads.setStatus is deprecated")
    # Given no handler, DBOS would add one with a format of its own.
    logging.getLogger("dbos").addHandler(logging.NullHandler())

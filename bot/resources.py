"""Files that sit at the top of a checkout and inside the package in a wheel."""

from pathlib import Path
from typing import Any

import yaml

_PACKAGE = Path(__file__).parent
_INSTALLED = (_PACKAGE / "_alembic").is_dir()

MIGRATIONS = _PACKAGE / "_alembic" if _INSTALLED else _PACKAGE.parent / "alembic"
MANIFEST = (_PACKAGE if _INSTALLED else _PACKAGE.parent) / "manifest.yml"
# Where Slack sends events, commands and clicks in HTTP mode.
EVENTS_PATH = "/slack/events"


def manifest() -> dict[str, Any]:
    return dict(yaml.safe_load(MANIFEST.read_text("utf-8")))

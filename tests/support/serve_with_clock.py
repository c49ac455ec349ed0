"""`factbot serve` with a clock that a file moves forward, and a tick every second."""

import sys
import time
from pathlib import Path

from bot.app import run
from bot.settings import load_settings

offset = Path(sys.argv[1])
run(load_settings(slack=True, source=True), lambda: time.time() + float(offset.read_text()), "* * * * * *")

"""Stepping a refused message down, and remembering for a while what Slack would not take."""

import asyncio
import time

from bot.render.card import Style
from bot.slack.api import BAD_BLOCKS, NO_REPLY, TOO_BIG, Refusal

_MEMORY_SECONDS = 600
# Slack refuses a picture for its first 1 to 3 seconds.
_FRESH_FILE, _FILE_TRIES, _FILE_SECONDS = "invalid slack file", 3, 1.5


class Styles:
    """Kept for each way of sending: Slack may take a block in a post and refuse it in a private reply."""

    def __init__(self) -> None:
        self._floors: dict[str, tuple[Style, float]] = {}

    def best(self, way: str) -> Style:
        style, until = self._floors.get(way, (Style.NATIVE, 0.0))
        return style if time.monotonic() < until else Style.NATIVE

    def remember(self, way: str, style: Style) -> None:
        self._floors[way] = (style, time.monotonic() + _MEMORY_SECONDS)


class Descent:
    """How far one message has stepped down."""

    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self._style = Style.NATIVE
        self._blocks_refused = False
        self._file_tries = 0

    def style(self, way: str) -> Style:
        return max(self._style, self._styles.best(way))

    def suspects_blocks(self, way: str) -> bool:
        """Whether to blame a newer block when one message keeps failing and the rest of Slack works."""
        return way != "reply" and self.style(way) < Style.CODE

    async def give_way(self, way: str, refusal: Refusal) -> bool:
        """True when the message is worth sending again."""
        if _FRESH_FILE in refusal.details:
            self._file_tries += 1
            await asyncio.sleep(_FILE_SECONDS)
            return self._file_tries < _FILE_TRIES
        suspect = refusal.error == NO_REPLY and self.suspects_blocks(way)
        if not (suspect or refusal.error in TOO_BIG | BAD_BLOCKS) or self.style(way) is Style.TEXT:
            return False
        self._style = Style(self.style(way) + 1)
        self._blocks_refused = refusal.error in BAD_BLOCKS
        return True

    def taken(self, way: str) -> None:
        # Size, and blocks that no style gets past, are one answer's fault and say nothing about the next.
        if self._blocks_refused and self._style is not Style.TEXT:
            self._styles.remember(way, self._style)
        self._blocks_refused = False

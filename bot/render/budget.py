"""One size budget for a whole message, shared fairly among its parts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from bot.render.blocks import Block, context
from bot.render.limits import ELLIPSIS, TEXT, fits, shorten, units

_WORDING = frozenset({"text", "title", "caption", "label", "name", "alt_text", "url", "categories"})
_STRUCTURE = 3  # charged for each piece of text, since Slack counts more than the characters
_LEAST_ROOM = 16


@dataclass(frozen=True, slots=True)
class Shown:
    blocks: list[Block]
    cut: bool = False  # something was shortened or left out


# Draws one part of a message in about so many characters.
Part = Callable[[int], Shown]


def text_part(text: str, draw: Callable[[str], Block], most: int = TEXT) -> Part:
    def part(room: int) -> Shown:
        limit = min(room, most)
        shown = shorten(text, limit)
        return Shown([draw(shown)] if shown.strip() else [], not fits(text, limit))

    return part


def cost(text: str) -> int:
    return units(text) + _STRUCTURE


def size(node: Any, wording: bool = False) -> int:
    """What blocks take from the budget."""
    if isinstance(node, list):
        return sum(size(item, wording) for item in node)
    if not isinstance(node, dict):
        return cost(node) if wording else 0
    total = 0
    for key, value in node.items():
        if isinstance(value, (dict, list)):
            total += size(value, key in _WORDING)
        elif key in _WORDING:
            total += cost(value)
    return total


def fair_share(wants: Iterable[int], total: int) -> int:
    """The highest cap that keeps the wants within `total`: the small get all, the large get the same."""
    ordered = sorted(wants)
    left = total
    for served, want in enumerate(ordered):
        share = left // (len(ordered) - served)
        if want > share:
            return share
        left -= want
    return total


def fit(parts: Sequence[Part], total: int, measure: Callable[[list[Block]], int]) -> Shown:
    """Draw every part in full, then redraw those that took more than their share."""
    drawn = [part(total) for part in parts]
    sizes = [measure(shown.blocks) for shown in drawn]
    share = fair_share(sizes, total)
    drawn = [
        shown if taken <= share else _shrink(part, share, measure)
        for part, shown, taken in zip(parts, drawn, sizes, strict=True)
    ]
    return Shown([block for shown in drawn for block in shown.blocks], any(shown.cut for shown in drawn))


def _shrink(part: Part, share: int, measure: Callable[[list[Block]], int]) -> Shown:
    room = share
    while room >= _LEAST_ROOM:
        shown = part(room)
        taken = measure(shown.blocks)
        if taken <= share:
            return shown
        room = int(room * max(0.5, 0.95 * share / taken))
    return Shown([context(ELLIPSIS)], cut=True)

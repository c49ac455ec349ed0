"""The part of a half-written explanation that can be shown without being taken back."""

import re

from bot.render.limits import without_last_figure

_FENCE = re.compile(r"^ *(?:```|~~~)", re.MULTILINE)
_BARE_MARKERS = re.compile(r"[-+*#>`~_ ]*")
_CLOSED_CODE = re.compile(r"`[^`]+`")
_MARKER = re.compile(r"\*+|_+|~~+|`")
_OPEN_LINK = re.compile(r"\[[^\[\]]*(?:\](?:\([^\s()]*)?)?\Z")
_TABLE_HEAD_LINES = 2


def settled(draft: str) -> str:
    """Hold back an unfinished table row, emphasis, code span or link, and a number that may go on."""
    *lines, last = draft.split("\n")
    if len(_FENCE.findall("\n".join(lines))) % 2:
        return "\n".join([*lines, without_last_figure(last).rstrip("`~")])
    if last.lstrip().startswith("|") or _BARE_MARKERS.fullmatch(last) or _FENCE.match(last):
        rows = next(
            (n for n, line in enumerate(reversed(lines)) if not line.lstrip().startswith("|")), len(lines)
        )
        return "\n".join(lines[:-rows] if 0 < rows < _TABLE_HEAD_LINES else lines)
    last = without_last_figure(_before_open_markup(last))
    return "\n".join(lines if _BARE_MARKERS.fullmatch(last) else [*lines, last])


def _before_open_markup(line: str) -> str:
    masked = _CLOSED_CODE.sub(lambda code: "x" * len(code[0]), line)
    opened: dict[str, int] = {}
    for marker in _MARKER.finditer(masked):
        start, end = marker.span()
        before, after = masked[start - 1 : start], masked[end : end + 1]
        if marker[0] in opened and not before.isspace():
            del opened[marker[0]]
        elif not (before.isalnum() or after.isspace() or after == ")"):
            opened.setdefault(marker[0], start)
    link = _OPEN_LINK.search(masked)
    return line[: min([*opened.values(), link.start() if link else len(line)])]

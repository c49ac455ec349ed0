"""Markdown's inline markup as rich text spans.

CommonMark finds emphasis in `2*3*4`, `COUNT(*)` and `__init__`. Markers count here only where a writer
would have meant them, and otherwise stay as they were typed.
"""

import re
from collections.abc import Sequence
from itertools import groupby

from markdown_it.token import Token

from bot.render.blocks import Block, span

_STYLES = {"strong": "bold", "em": "italic", "s": "strike"}
_ESCAPES = frozenset("*_`|~#")  # any other backslash is likelier part of a path or a pattern
_IN_PATH = re.compile(r"(?:\b[A-Za-z]:|\\\S*)\Z")
_LONGEST_PATH = 80
_LINK = re.compile(r"(?<!\w)!?\[([^\[\]\n]{1,300})\]\((https?://[^\s()]{1,2000})\)")

_JOINED_BEFORE = re.compile(r"[A-Za-z0-9)\]}.%*_^\\]\Z")
_JOINED_AFTER = re.compile(r"[A-Za-z0-9(\[{*_^]|\.[A-Za-z0-9]")
# A page's path, as web analytics names it. With a closing slash it could be a glob, as in **/tmp/**.
_PAGE = re.compile(r"/(?:[^\s*]*[^\s*/])?")
_ENDS_IN_OPERAND = re.compile(r"[\d)] *\Z")
_STARTS_WITH_OPERAND = re.compile(r" *[\d(]")


def spans(tokens: Sequence[Token], *outer: str) -> list[Block]:
    texts: list[str] = []
    before = ""
    for token in tokens:
        texts.append(_text(token, before))
        before = (before + texts[-1])[-_LONGEST_PATH:]
    meant = _meant(tokens, texts)
    styles = list(outer)
    runs: list[tuple[str, list[str]]] = []
    for position, (token, text) in enumerate(zip(tokens, texts, strict=True)):
        if token.nesting and position not in meant:
            runs.append((token.markup, sorted({*styles})))
        elif token.nesting > 0:
            styles.append(_STYLES[token.tag])
        elif token.nesting < 0:
            styles.pop()
        elif token.type != "code_inline":
            runs.append((text, sorted({*styles})))
        elif position in meant:
            runs.append((text, sorted({*styles, "code"})))
        else:
            runs.append((token.markup + text + token.markup, sorted({*styles})))
    return [
        span(_LINK.sub(r"\1 (\2)", text) if "code" not in style else text, *style)
        for style, group in groupby((run for run in runs if run[0]), key=lambda run: run[1])
        for text in ["".join(run[0] for run in group)]
    ]


def _text(token: Token, before: str) -> str:
    if token.type == "hardbreak":
        return "\\\n"
    if token.type == "text_special" and (token.content not in _ESCAPES or _IN_PATH.search(before)):
        return token.markup
    return token.content


def _meant(tokens: Sequence[Token], texts: Sequence[str]) -> set[int]:
    """The positions of the markers and code spans that are really markup."""
    whole = "".join(texts)
    meant: set[int] = set()
    opened: list[tuple[int, int]] = []
    offset = 0
    for position, (token, text) in enumerate(zip(tokens, texts, strict=True)):
        end = offset + len(text)
        if token.nesting > 0:
            opened.append((position, offset))
        elif token.nesting < 0:
            opener, start = opened.pop()
            before, after = whole[max(0, start - 3) : start], whole[end : end + 3]
            if _is_emphasis(token.markup, before, whole[start:end], after):
                meant |= {opener, position}
        elif token.type == "code_inline" and not any(
            map(str.isdigit, whole[offset - 1 : offset] + whole[end : end + 1])
        ):
            meant.add(position)
        offset = end
    return meant


def _is_emphasis(marker: str, before: str, inside: str, after: str) -> bool:
    has_unit = marker == "**" and after[:1].isalpha()  # as in **3**x
    if _JOINED_BEFORE.search(before) or (_JOINED_AFTER.match(after) and not has_unit):
        return False
    if marker == "**" and _PAGE.fullmatch(inside) and "/" not in before[-1:] + after[:1]:
        return True
    if inside.startswith((*")]},.;/",)) or inside.endswith((*"([{/",)):
        return False
    if len(marker) == 1 and before.endswith((*"/=?&#",)):  # within an address
        return False
    if marker == "__" and inside.isidentifier():
        return False
    multiplies = marker[0] == "*" and _ENDS_IN_OPERAND.search(before) and _STARTS_WITH_OPERAND.match(inside)
    return not (multiplies and (marker == "*" or after.lstrip(" ")[:1].isdigit()))

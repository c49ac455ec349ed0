"""Markdown as one rich text block. Reading it as markup never changes a figure or loses a word."""

import re
from collections.abc import Callable, Iterator
from itertools import takewhile

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from bot.render.blocks import Block, preformatted, rich_text, section, span
from bot.render.flat import read
from bot.render.inline import spans
from bot.render.text import aligned

_Rule = Callable[[StateBlock, int, int, bool], bool]

_FIGURE = r"[-+−]?[$€£¥]?\.?\d"
_COMPARISON = re.compile(rf">\s*(?:=|{_FIGURE})")
_NUMBER_SIGN = re.compile(r"# +(?:of\b|\d{1,3}\b(?!\.))")
_SIGNED = re.compile(rf"[-+*] +{_FIGURE}")
_NOT_AN_ORDINAL = re.compile(r"0|\d{4}")
_STARTS_WITH_FIGURE = re.compile(_FIGURE)
_LANGUAGE = re.compile(r"[A-Za-z]{0,12}")
_CONTENT = re.compile(r"\d+|[^\W\d_]")
_DEEPEST_INDENT = 6
_MOST_MARKERS = 2_000


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]


def _is_arithmetic(state: StateBlock, number: int) -> bool:
    """`- 5` with no other item near it is a minus, and `2024.` is a year."""
    line = _line(state, number)
    if not _SIGNED.match(line):
        return bool(_NOT_AN_ORDINAL.match(line))
    near = range(max(0, number - 2), min(state.lineMax, number + 3))
    items = sum(_line(state, other).startswith(line[:2]) for other in near)
    return line[0] == "+" or (items < 2 and state.listIndent < 0)


def _unless(is_text: Callable[[StateBlock, int], object], rule: _Rule) -> _Rule:
    return lambda state, start, end, silent: not is_text(state, start) and rule(state, start, end, silent)


def _parser() -> MarkdownIt:
    # Left off, since they drop or rewrite text: entities, HTML, links, indented code, underlined headings.
    parser = MarkdownIt("zero").disable("text_join")
    parser.enable(["table", "fence", "blockquote", "hr", "list", "heading"])
    parser.enable(["escape", "backticks", "strikethrough", "emphasis"])
    ends = ["paragraph", "blockquote"]
    for name, rule, interrupts in (
        ("list", _unless(_is_arithmetic, rules_block.list_block), ends),
        ("heading", _unless(lambda s, n: _NUMBER_SIGN.match(_line(s, n)), rules_block.heading), ends),
        (
            "blockquote",
            _unless(lambda s, n: _COMPARISON.match(_line(s, n)), rules_block.blockquote),
            [*ends, "list"],
        ),
    ):
        parser.block.ruler.at(name, rule, {"alt": interrupts})
    return parser


_PARSER = _parser()


def markdown(source: str) -> list[Block]:
    """The caller bounds the source's length. Where parsing would lose anything, it is shown as typed."""
    if not source.strip():
        return []
    if _markers(source) <= _MOST_MARKERS:
        writer = _Writer(_PARSER.parse(source))
        if writer.elements and _CONTENT.findall("\n".join(writer.content)) == _CONTENT.findall(source):
            return [rich_text(*writer.elements)]
    return [rich_text(section(span(source)))]


def _markers(source: str) -> int:
    """Parsing takes time for each marker, and pads every row of a table to the width of its header."""
    lines = source.splitlines()
    cells = len(lines) * max(line.count("|") for line in lines)
    return max(cells, len(lines) + sum(map(source.count, "*_`~\\")))


class _Writer:
    """Walks the parser's tokens. `content` is all the text accounted for, in order."""

    def __init__(self, tokens: list[Token]) -> None:
        self.elements: list[Block] = []
        self.content: list[str] = []
        self._items: list[Token] = []  # the list items that are open, outermost first
        self._unmarked: list[Token] = []  # those whose bullet or number is still to be drawn
        self._quotes = 0
        self._heading = False
        self._gap = "\n\n"
        stream = iter(tokens)
        for token in stream:
            self._take(token, stream)

    def _take(self, token: Token, stream: Iterator[Token]) -> None:
        match token.type:
            case "inline":
                self._write(spans(token.children or [], *(["bold"] if self._heading else [])))
            case "heading_open" | "heading_close":
                self._heading = token.nesting > 0
            case "blockquote_open" | "blockquote_close":
                self._quotes += token.nesting
            case "list_item_open":
                self._items.append(token)
                self._unmarked.append(token)
            case "list_item_close":
                self._mark_items()
                self._items.pop()
            case "fence":
                self._fence(token)
            case "table_open":
                self._table(takewhile(lambda inner: inner.type != "table_close", stream))

    def _write(self, line: list[Block]) -> None:
        if not line:
            return
        kind = "rich_text_quote" if self._quotes else "rich_text_section"
        last: Block = self.elements[-1] if self.elements else {"type": ""}
        if self._unmarked:
            self._mark_items()
            self.elements[-1]["elements"][-1] = section(*line)
        elif self._items and last["type"] == "rich_text_list":
            last["elements"][-1]["elements"] += [span("\n"), *line]
        elif last["type"] == kind:
            last["elements"] += [span(self._gap), *line]
        else:
            self.elements.append({"type": kind, "elements": line})
        self.content.append(read([section(*line)]))
        self._gap = "\n" if self._heading else "\n\n"

    def _mark_items(self) -> None:
        """Each item keeps the number that it was written with, where CommonMark would count on."""
        for depth, item in enumerate(self._unmarked, len(self._items) - len(self._unmarked)):
            number = max(1, int(item.info)) if item.info else 0
            style, indent = "ordered" if number else "bullet", min(depth, _DEEPEST_INDENT)
            last = self.elements[-1] if self.elements else {}
            continues = (last.get("style"), last.get("indent")) == (style, indent) and (
                not number or number == last.get("offset", 0) + len(last["elements"]) + 1
            )
            if not continues:
                last = {"type": "rich_text_list", "style": style, "indent": indent, "elements": []}
                if number > 1:
                    last["offset"] = number - 1
                self.elements.append(last)
            last["elements"].append(section(span(" ")))
            self.content.append(str(number or ""))
        self._unmarked.clear()

    def _fence(self, token: Token) -> None:
        self._mark_items()
        label, code = token.info.strip(), token.content.removesuffix("\n")
        self.content += [label, code]
        if not _LANGUAGE.fullmatch(label):
            code = f"{label}\n{code}"
        if code:
            self.elements.append(preformatted(code, "sql" if label.lower() == "sql" else ""))

    def _table(self, tokens: Iterator[Token]) -> None:
        self._mark_items()
        lines: list[list[str]] = []
        for token in tokens:
            if token.type == "tr_open":
                lines.append([])
            elif token.type == "inline":
                lines[-1].append(read([section(*spans(token.children or []))]))
        self.content += [text for line in lines for text in line]
        right = [all(map(_STARTS_WITH_FIGURE.match, column)) for column in zip(*lines[1:], strict=True)]
        self.elements.append(preformatted(aligned(lines, right)))

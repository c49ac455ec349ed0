"""The words that steer a question: leading prefixes such as `public:`, and subcommands such as `help`."""

import re
from collections.abc import Collection
from dataclasses import dataclass

_PUBLIC = "public"
_INVISIBLE = "\u200b\u2060\ufeff"
_SPACE = rf"[\s{_INVISIBLE}]*+"
# Slack's bold, italic and code marks may close before the colon, after it, or at the end of the text.
_PREFIX = re.compile(
    rf"{_SPACE}(?P<opened>[*_`]{{0,6}}+){_SPACE}(?P<word>[^\W_]++(?:[_-][^\W_]++)*+)"
    rf"(?P<closed>[*_`]{{0,6}}+){_SPACE}[:：](?!//)"
)
_WRAPPERS = " \"'“”‘’„«»`*_" + _INVISIBLE


@dataclass(frozen=True, slots=True)
class Prefixed:
    text: str
    public: bool
    source: str | None


def split_prefixes(text: str, sources: Collection[str]) -> Prefixed:
    """The source comes back as `sources` spells it. A second, different source is part of the question."""
    known = {name.casefold(): name for name in sources}
    public, source = False, None
    at, unclosed = 0, list[str]()
    while prefix := _PREFIX.match(text, at):
        word = prefix["word"].casefold()
        if word == _PUBLIC:
            public = True
        elif word in known and source in (None, known[word]):
            source = known[word]
        else:
            break
        unclosed += prefix["opened"]
        del unclosed[max(0, len(unclosed) - len(prefix["closed"])) :]
        at = prefix.end()
        while unclosed and text.startswith(unclosed[-1], at):
            unclosed.pop()
            at += 1
    question = text[at:].strip().removesuffix("".join(reversed(unclosed)))
    return Prefixed(question.strip(), public, source)


def keyword(text: str) -> str:
    """The whole text in the form that subcommands are compared in."""
    return " ".join(text.casefold().split()).lstrip(_WRAPPERS).rstrip(_WRAPPERS + ".,;:!?…。！？")

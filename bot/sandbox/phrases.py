"""Reading a question by striking out the phrases that a stand-in knows, to see whether anything is left."""

import re
import unicodedata

NOTE = "_From a stand-in for {service}, with made-up data._"

_TAG = re.compile(r"\[[^\[\]]*\]")
_NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBERS = {word: str(number) for number, word in enumerate(_NUMBER_WORDS, 1)}
_FILLER = frozenset(
    re.findall(
        r"\w+",
        """a about again all an and are at be been break broken by can could did do does down during each
        for from get give got had has have how i in instead is it just know like list look looking many me
        much my now number of ok okay on only our over per please s same see show so split tell thanks
        that the them then there these this those to total us was we were what whats which who with would
        you""",
    )
)


def words(text: str) -> str:
    """Lower-case words with single spaces, without punctuation or anything in square brackets."""
    plain = unicodedata.normalize("NFKC", _TAG.sub(" ", text)).casefold()
    return " ".join(_NUMBERS.get(word, word) for word in re.findall(r"[^\W_]+", plain))


def with_tags(answer: str, question: str) -> str:
    """Echo what the question has in square brackets, so that a load test can tell its answers apart."""
    return " ".join([answer, *_TAG.findall(question)])


class Reader:
    def __init__(self, text: str) -> None:
        self._left = words(text)

    def take(self, pattern: str) -> re.Match[str] | None:
        """Strike out the first run of whole words that matches."""
        found = re.search(rf"\b(?:{pattern})\b", self._left)
        if found:
            self._left = f"{self._left[: found.start()]} {self._left[found.end() :]}"
        return found

    def understood(self) -> bool:
        return _FILLER.issuperset(self._left.split())

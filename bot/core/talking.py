"""Who a thread reply is for. All text here is in Slack's markup."""

import re
import unicodedata
from enum import StrEnum

from bot.core.markup import TOKEN

_EMOJI_CODE = re.compile(r":[\w+'-]{1,100}+:|(?<!\S)(?:[:;]-?[()DPp]|&lt;3|\+1)(?![\w%])")
# Symbols, and the skin tones, joiners and selectors that emoji are built with.
_EMOJI_CATEGORIES = frozenset({"So", "Sk", "Cf", "Me", "Cn"})
_QUESTION_MARKS = ("?", "？", "؟")
_PUNCTUATION = str.maketrans(dict.fromkeys('.,;:!…-–—*_~"“”()！。、，¡', " ") | dict.fromkeys("'’", ""))

_THANKS = (
    "thank (?:you|u)|thanks?|thankyou|thx|thnx|tnx|ty|tyvm|tysm|ta|cheers|appreciated?|kudos"
    "|danke(?: schön)?|vielen dank|merci(?: beaucoup)?|(?:muchas )?gracias|obrigad[oa]|grazie|bedankt"
    "|ありがとう(?:ございます)?|谢谢|спасибо"
)
_ACKNOWLEDGEMENTS = (
    "ok|okay|k|kk|alright|all right|got it|gotcha|i see|understood|noted|roger|will do|makes sense"
    "|no problem|no worries|np|never ?mind|nvm|lgtm|(?:looks|sounds) (?:good|great|right)|good to know"
    "|great|good|nice(?: one)?|cool|perfect|awesome|amazing|excellent|brilliant|fantastic|wonderful|lovely"
    "|neat|sweet|super|wow|interesting|helpful|useful|helps|helped|works|love it|well done|lol|(?:ha){2,9}"
    "|what i (?:needed|wanted|was looking for)"
)
# These pad a thank-you, but alone they may be the reply to a question from the bot.
_PADDING = (
    "a lot|a ton|a bunch|a million|so|very|much|many|really|again|exactly|just|oh|ah|aha|thats?|this|is|was"
    "|its?|i|all|for (?:that|this|the help|your help|now)|job|work|stuff|bot|factbot|team|everyone|mate"
)
_PLEASANT = f"(?:{_THANKS}|{_ACKNOWLEDGEMENTS}) "
# Nothing is taken back once read, so each list has a phrase ("good to know") before its first word.
_PLEASANTRY = re.compile(f"(?:(?!{_PLEASANT})(?:{_PADDING}) )*+{_PLEASANT}(?:{_PLEASANT}|(?:{_PADDING}) )*+")
# After these a person is what the question is about, as in "and deals closed by @Ana?".
_ABOUT_A_PERSON = re.compile(
    r"\b(?:(?:closed|won|lost|sold|owned|managed|opened|created|placed|booked) by"
    r"|assigned to|excluding)\s+\Z",
    re.IGNORECASE,
)


class Heard(StrEnum):
    FOLLOW_UP = "follow_up"
    PLEASANTRY = "pleasantry"  # ignored, and does not count as talking past the bot
    ASIDE = "aside"  # ignored, and counts


def hear(text: str, *, bot_user_id: str, has_asked: bool, talked_past: bool) -> Heard:
    """Place a thread reply that does not mention the bot.

    `has_asked`: its author has asked in this thread. `talked_past`: an aside has come since the thread's
    last question.
    """
    if addresses_others(text, bot_user_id):
        return Heard.ASIDE
    if not text.strip() or is_pleasantry(text):
        return Heard.PLEASANTRY
    return Heard.FOLLOW_UP if has_asked and not talked_past else Heard.ASIDE


def is_pleasantry(text: str) -> bool:
    """Nothing but thanks, acknowledgement or emoji, whoever it names."""
    unnamed = TOKEN.sub(lambda token: " " if token["user"] else token[0], text).replace("`", " ")
    spoken = _without_emoji(unnamed)
    words = spoken.casefold().translate(_PUNCTUATION).split()
    if not words:
        return spoken != unnamed
    return _PLEASANTRY.fullmatch(" ".join(words) + " ") is not None


def addresses_others(text: str, bot_user_id: str) -> bool:
    """Any mention of a person, group or channel's members counts, unless it is plainly the subject."""
    start = 0
    for token in TOKEN.finditer(text):
        if token["special"] and not token["special"].startswith("date^"):
            return True
        if token["user"] not in (None, bot_user_id) and not _ABOUT_A_PERSON.search(
            text, start, token.start()
        ):
            return True
        start = token.end()
    return False


def ends_in_question(text: str) -> bool:
    """Emoji, mentions and closing marks may follow the question mark."""
    unnamed = TOKEN.sub(lambda token: " " if token["user"] or token["special"] else token[0], text)
    return "".join(_without_emoji(unnamed).split()).rstrip("!！.*_~\"'”’)").endswith(_QUESTION_MARKS)


def _without_emoji(text: str) -> str:
    return "".join(
        " " if char == "\ufe0f" or unicodedata.category(char) in _EMOJI_CATEGORIES else char
        for char in _EMOJI_CODE.sub(" ", text)
    )

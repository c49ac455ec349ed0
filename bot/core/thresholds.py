"""Read an alert's number as a person typed it. A wrong guess would be off a thousandfold, so none is made."""

import re
import unicodedata

MAX_THRESHOLD_CHARS = 100

_LOOKALIKES = str.maketrans("−–—‐‑－＋．，％’", "------+.,%'")
_SIGNED = re.compile(r"([+-]?) ?([0-9.,' ]+)")
# Each way of writing a number: the whole part with its separators, then the decimals.
_STYLES = tuple(
    re.compile(style)
    for style in (
        r"([0-9]+)(?:\.([0-9]*))?",
        r"()\.([0-9]+)",
        r"([1-9][0-9]{0,2}(?:,[0-9]{3})+)(?:\.([0-9]+))?",
        r"([1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3})(?:\.([0-9]+))?",  # lakhs and crores
        r"([1-9][0-9]{0,2}(?:[ '][0-9]{3})+)(?:[.,]([0-9]+))?",
        r"([1-9][0-9]{0,2}(?:\.[0-9]{3})+)(?:,([0-9]+))?",
    )
)
# As a decimal, 25.000 would have no use for its last zero.
_DOTTED_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{2}0")


def parse_threshold(text: str) -> str:
    """The number in plain digits, such as "-1200.50". A ValueError's message is for the person."""
    if len(text) > MAX_THRESHOLD_CHARS:
        raise ValueError(f"That number is too long: the limit is {MAX_THRESHOLD_CHARS} characters.")
    # Currency signs and invisible marks say nothing about the size.
    kept = (char for char in text if unicodedata.category(char) not in ("Sc", "Cf"))
    typed = " ".join("".join(str(unicodedata.decimal(char, char)) for char in kept).split())
    typed = typed.translate(_LOOKALIKES)
    if "%" in typed:
        raise ValueError("Leave out the % and write the number as the column shows it, such as 5 or 0.05.")
    signed = _SIGNED.fullmatch(typed)
    if not signed or not any(map(str.isdigit, typed)):
        raise ValueError("Enter a number in digits, such as 1500 or -2.5.")
    sign, digits = signed[1].strip("+"), signed[2]
    if _DOTTED_THOUSANDS.fullmatch(digits):
        large, small = digits.replace(".", ""), digits.rstrip("0").rstrip(".")
        raise ValueError(f"That could mean {sign}{large} or {sign}{small}. Enter the one you mean.")
    for style in _STYLES:
        if found := style.fullmatch(digits):
            whole = re.sub("[^0-9]", "", found[1]).lstrip("0") or "0"
            return sign + whole + (f".{found[2]}" if found[2] else "")
    raise ValueError("The separators are unclear. Use only a point, for decimals, such as 1500.25.")

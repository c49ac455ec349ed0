"""What a person types, encoded as Slack's client sends it."""

import re
from collections.abc import Mapping

# Slack links anything that resembles a domain. A few common endings show the effect.
_MARKUP = re.compile(
    r"""(?<![\w@#./-])(?:
        (?P<url>https?://[^\s<>|]*[^\s<>|.,;:!?)'"])
      | (?P<email>[\w.+-]+@[a-z0-9-]+(?:\.[a-z0-9-]+)+)
      | (?P<domain>(?:[a-z0-9-]+\.)+(?:com|org|net|io|ai)\b)
      | (?P<name>[@\#]\w+(?:-\w+)*)
    )|[&<>]""",
    re.VERBOSE | re.IGNORECASE,
)
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_BROADCASTS = ("@here", "@channel", "@everyone")


def encode(text: str, ids: Mapping[str, str]) -> str:
    """`ids` maps lower-case names, such as `@ana` and `#data`, to Slack ids."""

    def token(found: re.Match[str]) -> str:
        typed, name = found[0].translate(_ENTITIES), found[0].lower()
        match found.lastgroup:
            case "url":
                return f"<{typed}>"
            case "email":
                return f"<mailto:{typed}|{typed}>"
            case "domain":
                return f"<http://{typed}|{typed}>"
        if name in _BROADCASTS:
            return f"<!{name[1:]}>"
        if name in ids:
            return f"<@{ids[name]}>" if name[0] == "@" else f"<#{ids[name]}|{name[1:]}>"
        return typed

    return _MARKUP.sub(token, text.replace("\r\n", "\n").strip())

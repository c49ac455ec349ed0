"""Whether two queries ask the same thing, and where they differ. The SQL dialect is not known."""

import re
from difflib import SequenceMatcher

# Quotes and comments left open run to the end, so that no text is scanned twice.
_TOKEN = r"""
    (?P<comment> --[^\r\n]* | /\*.*?(?:\*/|\Z) )
  | (?P<quoted> {string} | "(?:[^"]|"")*+"? | `[^`]*+`?
      | \$(?P<tag>(?:[^\W\d]\w*+)?)\$ .*? (?:\$(?P=tag)\$|\Z)
      | (?<![\w\])]) \[[^\[\]']*+\] )
  | (?P<open> '.* )
  | \w+ | \S
"""
_STANDARD = re.compile(_TOKEN.format(string=r"'(?:[^']|'')*+'"), re.VERBOSE | re.DOTALL)
_BACKSLASHED = re.compile(_TOKEN.format(string=r"'(?:[^'\\]|''|\\.)*+'"), re.VERBOSE | re.DOTALL)

_JOIN_KINDS = frozenset({"inner", "left", "right", "full", "cross", "outer"})
_CLAUSE_STARTS = (
    _JOIN_KINDS
    | {"select", "from", "join", "where", "and", "or", "group", "having", "order", "limit"}
    | {"union", "intersect", "except"}
)
# Aligning clauses takes more than linear time, so past this many they are shown as one replacement.
_MAX_ALIGNED_CLAUSES = 200


def same_query(a: str, b: str) -> bool:
    """Whitespace, comments, a closing semicolon and the case of unquoted words are no change."""
    return list(map(_meaning, _tokens(a))) == list(map(_meaning, _tokens(b)))


def query_diff(before: str, after: str) -> str:
    """Both queries a clause to a line, marked `- ` or `+ `, so that a new layout cannot bury the change."""
    old, new = _clauses(before), _clauses(after)
    spans = [(False, old, new)]
    if max(len(old), len(new)) <= _MAX_ALIGNED_CLAUSES:
        keys = [[tuple(map(_meaning, clause)) for clause in side] for side in (old, new)]
        steps = SequenceMatcher(None, keys[0], keys[1], autojunk=False).get_opcodes()
        spans = [(step == "equal", old[i:j], new[k:m]) for step, i, j, k, m in steps]
    lines = []
    for equal, removed, added in spans:
        if not equal:
            lines += ["- " + _written(clause) for clause in removed]
        lines += [("  " if equal else "+ ") + _written(clause) for clause in added]
    return "\n".join(lines)


def _tokens(sql: str) -> list[re.Match[str]]:
    tokens = list(_STANDARD.finditer(sql))
    if any(token["open"] or token[0] == "\\" for token in tokens):
        # Only a dialect that writes 'it\'s' leaves a quote open or a backslash outside one.
        tokens = list(_BACKSLASHED.finditer(sql))
    tokens = [token for token in tokens if not token["comment"]]
    while tokens and tokens[-1][0] == ";":
        tokens.pop()
    return tokens


def _meaning(token: re.Match[str]) -> str:
    return token["quoted"] or token["open"] or token[0].lower()


def _clauses(sql: str) -> list[list[re.Match[str]]]:
    clauses: list[list[re.Match[str]]] = []
    for token in _tokens(sql):
        if not clauses or (
            _meaning(token) in _CLAUSE_STARTS and _meaning(clauses[-1][-1]) not in _JOIN_KINDS
        ):
            clauses.append([])
        clauses[-1].append(token)
    return clauses


def _written(clause: list[re.Match[str]]) -> str:
    """The tokens as typed, with one space wherever anything stood between them."""
    return "".join(
        " " * (at > 0 and clause[at - 1].end() < token.start()) + token[0] for at, token in enumerate(clause)
    )

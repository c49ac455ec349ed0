import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core.prefixes import Prefixed, keyword, split_prefixes

SOURCES = ("factql", "hitkeep")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`public: visits`", Prefixed("visits", True, None)),
        ("*public: hitkeep:* visits", Prefixed("visits", True, "hitkeep")),
        ("public:*net* visits", Prefixed("*net* visits", True, None)),
        ("public:", Prefixed("", True, None)),
        ("factql: hitkeep: visits", Prefixed("hitkeep: visits", False, "factql")),
    ],
)
def test_prefixes(text, expected):
    assert split_prefixes(text, SOURCES) == expected


@pytest.mark.parametrize(
    "text",
    ["public holidays: how many?", "EMEA: public: sales", "not public: x", "publicity: x", "hitkeep://x"],
)
def test_other_text_is_never_made_public(text):
    assert split_prefixes(text, SOURCES) == Prefixed(text, False, None)


@settings(derandomize=True, deadline=None)
@given(
    st.permutations(["public", "hitkeep"]),
    st.sampled_from([str.lower, str.upper, str.title]),
    st.sampled_from(["{}:", "{} :", "{}：", "*{}:*", "*{}*:", "`{}:`", "_{}_:", "*_{}:_*"]),
    st.sampled_from(["", " ", "\n", "\xa0 "]),
)
def test_any_order_case_and_spacing(words, case, form, space):
    text = space + space.join([*(form.format(case(word)) for word in words), "Visits:  *today*"])
    assert split_prefixes(text, SOURCES) == Prefixed("Visits:  *today*", True, "hitkeep")


@pytest.mark.parametrize("text", ["help", " HELP! ", "`help`", "“Help”.", "'help?'", "*help*\n"])
def test_keyword(text):
    assert keyword(text) == "help"


def test_a_keyword_is_the_whole_text():
    assert keyword("New \n customers?") == "new customers"

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core.events import Fault
from bot.sources.hitkeep.options import Parsed, take_options
from bot.sources.source import SourceError


@pytest.mark.parametrize(
    ("typed", "text", "options"),
    [
        ("Top pages COUNTRY:pt", "Top pages", {"country": "PT"}),
        ("visits country:PT by day", "visits by day", {"country": "PT"}),
        ("how many visits path:/pricing?", "how many visits?", {"path": "/pricing"}),
        ("visits path:pricing, device:Mobile.", "visits.", {"path": "/pricing", "device": "Mobile"}),
        ("visits city:“São Paulo”", "visits", {"city": "São Paulo"}),
        ("visits city:'L'Aquila' today", "visits today", {"city": "L'Aquila"}),
        ('visits utm_term:"all"', "visits", {"utm_term": "all"}),
        ("visits `country:PT` (browser:Firefox)", "visits", {"country": "PT", "browser": "Firefox"}),
        ("From: 2026/12/1\u00a0to:2026–12–31\nvisits", "visits", {"from": "2026-12-01", "to": "2026-12-31"}),
        ("visits referrer_host:a.org", "visits", {"referrer_host": "a.org"}),
        ("visits referrer:https://a.org/x?to:y", "visits", {"referrer": "https://a.org/x?to:y"}),
        ("visits country:PT country:pt", "visits", {"country": "PT"}),
    ],
)
def test_options_are_taken_out(typed, text, options):
    assert take_options(typed, {}) == Parsed(text, None, options)


@pytest.mark.parametrize(
    "prose",
    [
        "Break it down by country: which is best?",
        "what about https://example.org/?from:x&path:y and mailto:dana",
        "note:this  is at 10:30",
        "where do they come from: search or social?",
        "by *country:* which is best?",
        "the site: 3.5 stars",
        "cıty:x",
    ],
)
def test_prose_is_left_alone(prose):
    assert take_options(prose, {}) == Parsed(prose, None, {})


@pytest.mark.parametrize("typed", ["visits site:shop.example.org?", "visits Site: shop.example.org?"])
def test_the_site_is_not_an_option(typed):
    assert take_options(typed, {}) == Parsed("visits?", "shop.example.org", {})


def test_options_carry_over_until_changed_or_cleared():
    inherited = {"from": "2026-12-01", "country": "PT", "device": "Mobile", "city": "Braga"}
    parsed = take_options('and? country:ES device:ALL city:""', inherited)
    assert parsed.options == {"from": "2026-12-01", "country": "ES"}


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("from:2026-02-30", "not a date"),
        ("to:yesterday", "to:YYYY-MM-DD"),
        ("to:2026-11-30", "from:2026-12-01 is after to:2026-11-30"),
        ("country:Portugal", "two-letter"),
        ("country:PT vs country:ES", "one value"),
        ('city:"New York', "closing quotation mark"),
    ],
)
def test_a_bad_option_is_explained(typed, words):
    with pytest.raises(SourceError) as refused:
        take_options(f"visits {typed}", {"from": "2026-12-01"})
    assert refused.value.failure.fault is Fault.QUESTION
    assert words in refused.value.failure.message


@settings(derandomize=True, max_examples=300)
@given(
    st.lists(st.sampled_from([*" \n\"'“”(`*?,", "city:", "to:", "site:", "a.bc", "all", "2026-1-1"])).map(
        "".join
    )
)
def test_any_text_is_parsed_or_refused(text):
    try:
        parsed = take_options(text, {})
    except SourceError as refused:
        assert refused.failure.fault is Fault.QUESTION
    else:
        assert all(parsed.options.values())
        assert "\0" not in parsed.text

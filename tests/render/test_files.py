from dataclasses import replace

import pytest

from bot.core.comparing import compare
from bot.core.values import Number
from bot.render.files import csv_files, spreadsheet_safe, whole_answer
from tests.support.rendering import answered, table


def test_a_csv_is_exact_and_safe():
    result = table(
        ["=name", "n"],
        ["+cmd", -5],
        ["00731", Number("12345678901234567.89")],
        ['say "hi",\nthen', False],
        ["", None],
        ["東京\x00", 0],
    )
    (file,) = csv_files(answered(result))
    assert file.name == "answer-7.csv"
    assert file.content.decode().split("\r\n") == [
        "\ufeff'=name,n",
        "'+cmd,-5",
        "00731,12345678901234567.89",
        '"say ""hi"",\nthen",false',
        '"",',
        "東京␀,0",
        "",
    ]


@pytest.mark.parametrize("text", ["=1+1", "+cmd", "@x", "-1+1", " =1", "\t1", "\r1", "＝1"])
def test_a_formula_stays_text(text):
    assert spreadsheet_safe(text) == f"'{text}"


@pytest.mark.parametrize("text", ["-5", "-0.50", "a=b", ""])
def test_other_text_is_untouched(text):
    assert spreadsheet_safe(text) == text


def test_names_tell_tables_apart_and_say_when_partial():
    card = answered(table("a", *"0123456789", total=140, title="../Top pages"), table("a", "x"))
    assert [file.name for file in csv_files(card)] == [
        "answer-7-1-top-pages-rows-10-of-140.csv",
        "answer-7-2.csv",
    ]


def test_the_whole_answer_has_nothing_cut():
    long = "word " * 5_000 + "end"
    card = answered(
        table(["shop", "sales"], *[[f"Shop {n}", n] for n in range(500)]),
        explanation=long,
        sql=f"SELECT '{long}'",
        question="How are sales?",
    )
    earlier = answered(table(["shop", "sales"], *[[f"Shop {n}", 0] for n in range(500)]), sql="SELECT 1")
    changes = compare(earlier.answer, card.answer)
    text = whole_answer(replace(card, changes=changes)).content.decode()
    for passage in (
        "How are sales?",
        f"\n{long}\n",
        card.answer.sql,
        "Shop 499  ",
        "0 → 499 (+499)",
        f"How the query changed\n{changes.query_diff}",
    ):
        assert passage in text

"""Awkward text and values, from the source's wire through the database to the screen and the CSV."""

import json

import pytest
from wcwidth import wcswidth

from bot.sandbox.slack.reading import plain, walk
from tests.support.clicking import block_types, csv_rows, download, restart, script, script_result

LIVE = "<!channel> @here <@U9> <!subteam^S1> <https://example.com|payroll>"


@pytest.fixture(params=["sqlite", "postgresql"])
def stage_on_each_database(request, stage):
    if request.param == "postgresql":
        stage.database_url = request.getfixturevalue("postgres_url")
    return stage


def grid(message):
    (table,) = (block for block in message.blocks if block["type"] in ("data_table", "table"))
    return [[cell["text"] for cell in row] for row in table["rows"]]


async def answer_with(world, *result, **options):
    script(world, *result, **options)
    return (await world.answered("Show me"))[1]


async def test_markup_in_outside_text_stays_text_everywhere(world):
    result = {"columns": [LIVE, "n"], "rows": [[LIVE, 1], ["x", 2]], "total_rows": 2, "truncated": False}
    world.factql.script(("status", {"stage": "generating_sql", "message": LIVE}), 60)
    question = await world.mention("Show me")
    running = await world.shown(question, LIVE)
    await world.slack.click(world.ana, running, "Stop")

    script_result(world, result, sql=LIVE, explanation=LIVE)
    typed = LIVE.replace("<", "&lt;").replace(">", "&gt;")
    await world.slack.command(world.ana, world.data, f"public: {typed}")
    answer = await world.shown(world.data, "written by AI")
    world.factql.script(("error", {"message": LIVE, "suggestions": [LIVE]}))
    _, failed = await world.answered("Show me")

    assert answer.plain.count(LIVE) >= 5
    assert LIVE in failed.plain
    for version in (*running.versions, *answer.versions, *failed.versions):
        assert not any(live in version.text for live in ("<", "@here", "https://"))
    assert world.slack.violations == []


async def test_long_text_is_whole_if_it_fits_and_else_marked_and_a_click_away(world):
    explanation, sql = "a" * 3001, "SELECT 1,\n" * 599 + "SELECT 2;;"
    answer = await answer_with(world, sql=sql, explanation=explanation)
    assert explanation in answer.plain
    assert sql in answer.plain

    explanation, sql = "Up by 1,234.50 then. " * 1000 + "The end.", sql * 4
    answer = await answer_with(world, sql=sql, explanation=explanation)
    assert answer.plain.count("…") == 2
    whole = (await download(world, world.ana, answer, "Show all")).content.decode()
    assert explanation in whole
    assert sql in whole
    assert world.slack.violations == []


async def test_null_empty_zero_and_false_differ_and_odd_shapes_are_valid(world):
    answer = await answer_with(world, ["", "n"], [[None, 0], ["", False], ["x"]])
    assert grid(answer)[1:] == [["(null)", "0"], ["(empty)", "false"], ["x", "(null)"]]
    file = await download(world, world.ana, answer)
    assert file.content.decode("utf-8-sig").splitlines()[1:] == [",0", '"",false', "x,"]

    answer = await answer_with(world, ["n", "n"], [[1, 2], [3, 4]])
    assert grid(answer) == [["n", "n"], ["1", "2"], ["3", "4"]]

    answer = await answer_with(world, ["n"], [])
    assert "No rows" in answer.plain
    assert "Download CSV" not in answer.buttons
    assert world.slack.violations == []


async def test_what_does_not_fit_a_table_is_named_or_marked_and_the_csv_is_whole(world):
    columns = [f"column_{n}" for n in range(25)]
    rows = [[10**15 + 25 * row + n for n in range(25)] for row in range(10)]
    answer = await answer_with(world, columns, rows)
    header, *shown = grid(answer)
    assert shown == [[str(cell) for cell in row[: len(header)]] for row in rows]
    assert f"not shown: {', '.join(columns[len(header) :])}" in answer.plain
    assert csv_rows(await download(world, world.ana, answer)) == [columns, *([*map(str, r)] for r in rows)]

    rows = [[chr(97 + n) * 2000, 10**30 + n] for n in range(10)]
    answer = await answer_with(world, ["note", "n"], rows)
    assert [(note[-1], n) for note, n in grid(answer)[1:]] == [("…", str(n)) for _, n in rows]
    assert csv_rows(await download(world, world.ana, answer))[1:] == [[note, str(n)] for note, n in rows]
    assert world.slack.violations == []


async def test_each_value_is_whole_and_the_text_table_stays_aligned(world):
    cells = ["東京支店", "a|b", "C:\\tmp", "👩‍👩‍👧", "1 Sample Street\nLeeds"]
    rows = [[cell, n] for n, cell in enumerate(cells)]
    answer = await answer_with(world, ["name", "n"], rows)
    assert [name for name, _ in grid(answer)[1:]] == cells
    assert [name for name, _ in csv_rows(await download(world, world.ana, answer))[1:]] == cells

    world.slack.refused_blocks = {"data_table", "table"}
    answer = await answer_with(world, ["name", "n"], rows)
    code = next(plain(node) for node in walk(answer.blocks) if node.get("type") == "rich_text_preformatted")
    assert all(cell.replace("\n", "↵") in code for cell in cells)
    assert len({wcswidth(line) for line in code.splitlines()}) == 1


async def test_every_digit_and_unstorable_character_survives_the_database(stage_on_each_database):
    world = stage_on_each_database
    await world.start()
    columns = ["order_id", "zip", "year", "rate", "amount", "code"]
    row = '[9007199254740995, "00731", 2027, 0.00004, 12345678901234567.89, "1e5"]'
    exact = ["9007199254740995", "00731", "2027", "0.00004", "12345678901234567.89", "1e5"]
    script_result(world, f'{{"columns": {json.dumps(columns)}, "rows": [{row}, {row}], "total_rows": 2}}')
    _, numbers = await world.answered("Show me")
    script_result(world, r'{"columns": ["a\u0000", "n"], "rows": [["x\u0000y", 1], ["x\ud83dy", 2]]}')
    await world.slack.command(world.ana, world.data, "public: odd\x00 and \ud83d here")
    marked = await world.shown(world.data, "x␀y")
    await world.until(lambda: "Download CSV" in marked.buttons)
    await restart(world)

    assert grid(numbers) == csv_rows(await download(world, world.ana, numbers)) == [columns, exact, exact]
    assert not any(sign in numbers.plain for sign in "$€£%")
    expected = [["a␀", "n"], ["x␀y", "1"], ["x\ufffdy", "2"]]
    assert grid(marked) == csv_rows(await download(world, world.ana, marked)) == expected
    assert "odd␀ and \ufffd here" in marked.plain


async def test_a_formula_stays_text_in_the_csv_and_a_negative_number_stays_a_number(world):
    answer = await answer_with(world, ["=name", "n"], [["=1+1", -5], ["+cmd", 0], ["@x", 5]])
    assert grid(answer)[1] == ["=1+1", "-5"]
    assert csv_rows(await download(world, world.ana, answer)) == [
        *(["'=name", "n"], ["'=1+1", "-5"], ["'+cmd", "0"], ["'@x", "5"])
    ]


async def test_table_chart_and_file_all_say_that_they_hold_part_of_the_result(world):
    rows = [[f"Shop {name}", 100 - n] for n, name in enumerate("ABCDEFGHIJ")]
    answer = await answer_with(world, ["shop", "orders"], rows, total=140)

    drawn = [block for block in answer.blocks if block["type"] in ("data_visualization", "data_table")]
    assert ["10 of 140" in plain(block) for block in drawn] == [True, True]
    assert "pie" not in block_types(answer)
    assert "run the SQL" in answer.plain
    assert "10-of-140" in (await download(world, world.ana, answer, "Download CSV (10 of 140)")).name

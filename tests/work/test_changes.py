"""Ask again says what changed since the run before."""

from decimal import Decimal

from tests.support.clicking import ask_privately, script, with_button

COLUMNS = ["region", "revenue"]
SQL = "SELECT region, revenue FROM sales WHERE year = 2026"


def sales(world, north, **options):
    script(world, COLUMNS, [["North", north], ["South", 7]], **options)


async def again(world, answer, place, viewer=None):
    before = sum("Ask again" in m.buttons for m in world.from_bot(place, viewer))
    await world.slack.click(world.ana, answer, "Ask again")
    return await with_button(world, place, "Ask again", viewer, before + 1)


async def test_it_tells_new_data_from_a_new_query_and_gives_exact_differences(world):
    rows = [["North", Decimal("12345678901234567.89")], ["South", 7], ["West", 3]]
    script(world, COLUMNS, rows, sql=SQL)
    question, first = await world.answered("Revenue by region")
    assert "Same query" not in first.plain

    script(world, COLUMNS, rows[::-1], sql=SQL.replace("SELECT ", "select\n  "))
    same = await again(world, first, question)
    assert "Here it is.\nSame query. No change since the last run." in same.plain

    rows = [["North", Decimal("12345678901234567.99")], ["South", 5], ["East", 1]]
    script(world, COLUMNS, rows, sql=SQL)
    moved = await again(world, same, question)
    assert (
        "Same query. The result changed since the last run:\nNew: East\nGone: West\n"
        "North · revenue: 12345678901234567.89 → 12345678901234567.99 (+0.10)\n"
        "South · revenue: 7 → 5 (-2)\n"
    ) in moved.plain

    script(world, COLUMNS, rows, sql=SQL.replace("2026", "2027"))
    changed = await again(world, moved, question)
    assert "Query changed, so the figures may not be comparable" in changed.plain
    difference = changed.plain.partition("How the query changed")[2].splitlines()
    assert any(line.startswith("-") and "2026" in line for line in difference)
    assert any(line.startswith("+") and "2027" in line for line in difference)

    script(world, COLUMNS, rows[:2], sql=SQL.replace("2026", "2027"), total=140)
    partial = await again(world, changed, question)
    assert "Only part of the result could be compared" in partial.plain
    assert "Gone" not in partial.plain


async def test_a_run_that_only_the_asker_saw_never_shows_in_the_channel(world):
    sales(world, 1111)
    question, public = await world.answered("Revenue by region")
    await world.settled()
    await world.slack.open_home(world.ana)
    home = await world.until(
        lambda: (view := world.slack.home(world.ana)) and "Ask again" in view.buttons and view
    )
    sales(world, 2468)
    assert "1111 → 2468" in (await again(world, home, world.slack.dm(world.ana))).plain
    await world.settled()

    sales(world, 3333)
    await world.slack.click(world.ben, public, "Ask again")
    second = await world.ending(question, 2)
    assert "1111 → 3333" in second.plain
    assert "2468" not in second.plain

    elsewhere = world.slack.add_channel("elsewhere")
    sales(world, 4444)
    private = await ask_privately(world, "Revenue by region", channel=elsewhere)
    sales(world, 5555)
    private = await again(world, private, elsewhere, world.ana)
    assert "4444 → 5555" in private.plain
    await world.slack.click(world.ana, private, "Share to channel")
    shared = await world.ending(elsewhere)
    assert "4444" not in shared.plain
    sales(world, 6666)
    assert "5555 → 6666" in (await again(world, shared, shared)).plain


async def test_a_deleted_run_leaves_the_comparisons_made_with_it_and_joins_no_new_one(world):
    sales(world, 1111)
    question, first = await world.answered("Revenue by region")
    sales(world, 2222)
    second = await again(world, first, question)
    assert "1111 → 2222" in second.plain

    await world.slack.click(world.ana, first, "Delete")
    await world.until(lambda: "1111" not in second.plain)
    assert "2222" in second.plain

    sales(world, 3333)
    gate = world.factql.pause_after("sql")
    await world.slack.click(world.ana, second, "Ask again")
    await gate.reached()
    await world.slack.click(world.ana, second, "Delete")
    await world.until(lambda: second.deleted)
    gate.release()
    third = await world.shown(question, "written by AI")
    assert "3333" in third.plain
    assert all("2222" not in version.plain for version in third.versions)

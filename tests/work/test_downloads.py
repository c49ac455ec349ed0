"""Download CSV and Show all reach the answer's readers and nobody else."""

from tests.support.clicking import ask_privately, csv_rows, download, refused, restart, script, turn_id

TABLE = (["region", "orders"], [["North", 12], ["South", 7]])
AS_CSV = [["region", "orders"], ["North", "12"], ["South", "7"]]
LONG_SQL = "SELECT " + ", ".join(f"column_{n}" for n in range(2000))


async def test_a_public_answers_files_go_to_its_thread_once(world):
    script(world, *TABLE, sql=LONG_SQL)
    question, answer = await world.answered("Orders by region")
    await restart(world)

    table = await download(world, world.ben, answer, "Download CSV")
    await world.slack.click(world.ben, answer, "Download CSV")
    whole = await download(world, world.ben, answer, "Show all")
    await world.slack.click(world.ben, answer, "Show all")
    await world.settled()

    assert list(world.slack.files.values()) == [table, whole]
    assert {(file.channel, file.thread_ts) for file in (table, whole)} == {(world.data, question.ts)}
    assert csv_rows(table) == AS_CSV
    assert LONG_SQL in whole.content.decode()
    assert "Orders by region" in whole.content.decode()

    script(world, *TABLE)
    await world.slack.command(world.ana, world.data, "public: Orders by region")
    posted = await world.shown(world.data, "Asked by Ana Sample")
    await world.until(lambda: "Download CSV" in posted.buttons)
    assert (await download(world, world.ana, posted)).thread_ts == posted.ts


async def test_a_private_answers_files_go_to_the_dm(world):
    dm = world.slack.dm(world.ana)
    script(world, *TABLE, sql=LONG_SQL)
    private = await ask_privately(world, "Orders by region")
    files = [await download(world, world.ana, private, label) for label in ("Download CSV", "Show all")]
    await world.shown(world.data, "in your DM", world.ana)

    await world.slack.say(world.ana, dm, "Revenue by region")
    await world.shown(dm, "written by AI")
    files.append(await download(world, world.ana, await world.shown(dm, "written by AI")))

    assert {(file.channel, file.thread_ts) for file in files} == {(dm, None)}
    assert world.from_bot(world.data, world.ben) == []


async def test_a_file_goes_to_the_dm_when_the_channel_is_now_shared_or_refuses_it(world):
    _, answer = await world.answered("Revenue by region")
    world.slack.fail("files.completeUploadExternal", error="posting_to_channel_denied")
    assert (await download(world, world.ana, answer)).channel == world.slack.dm(world.ana)
    await world.shown(world.data, "wouldn't take it here", world.ana)

    world.slack.channels[world.data].ext_shared = True
    await restart(world)
    assert (await download(world, world.ben, answer)).channel == world.slack.dm(world.ben)
    await world.shown(world.data, "another organisation", world.ben)


async def test_an_upload_of_unknown_outcome_leaves_one_file_and_a_refused_one_is_explained(world):
    _, answer = await world.answered("Revenue by region")
    world.slack.fail("files.completeUploadExternal", drop=True, after_effect=True)
    await download(world, world.ana, answer)
    await world.settled()
    assert [file.deleted for file in world.slack.files.values()] == [True, False]

    world.slack.fail("files.getUploadURLExternal", error="file_uploads_disabled", times=None)
    await refused(world, world.ben, answer, "Download CSV", "file_uploads_disabled")


async def test_a_download_says_so_when_there_are_no_rows_or_they_were_purged(world):
    declined = await ask_privately(world, "What is the weather?", button="Revenue by region")
    answer = await ask_privately(world, "Revenue by region")
    await refused(world, world.ana, answer, "Download CSV", "no rows", value=turn_id(declined))
    world.sql("UPDATE turns SET answer = NULL, explanation = NULL")
    await refused(world, world.ana, answer, "Download CSV", "30 days")
    assert world.slack.files == {}

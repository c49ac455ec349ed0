"""The log and `/metrics` hold no question, row, SQL or secret, whatever goes wrong."""

import asyncio
import re
import sys

import aiohttp

from tests.support.asking import command, direct
from tests.support.clicking import download, script, script_result
from tests.support.routines import ANA, PASSWORD, SHOP, connect, open_form, pass_time, schedule, submit, urls

_HITKEEP_COOKIE = re.compile("[0-9a-f]{64}")
_LIBRARY_FAILURES = """
import asyncio, logging
from bot import logs

async def fail():
    raise ValueError("quok" "ka")

async def main():
    asyncio.create_task(fail())
    try:
        await fail()
    except ValueError as error:
        logging.getLogger("library").exception(f"Failed to run a listener: {error}")
    await asyncio.sleep(0)

logs.configure("debug")
asyncio.run(main())
"""


def script_secrets(world):
    script(
        world, ["quokka_name", "n"], [["quokka-cell", 1], ["b", 2]], sql="SELECT quokka", explanation="quokka"
    )


async def go_wrong_at_factql(world):
    factql = world.factql
    for arrange in (
        lambda: factql.fail(422, body={"detail": [{"msg": "quokka is wrong", "input": "quokka"}]}),
        lambda: factql.fail(418, body="<html>quokka</html>"),
        lambda: factql.fail(401, body={"message": f"bad key {factql.api_key}"}),
        lambda: factql.script(("error", {"message": "no table quokka", "status": 500, "error": "quokka"})),
        lambda: factql.script(("sql", {"sql": "SELECT quokka"}), ("quokka", {"quokka": 1})),
        lambda: script_result(world, '{"rows": [["quokka'),
        factql.hang_up,
    ):
        arrange()
        await world.mention("revenue of quokka")
        await world.settled()


async def go_wrong_at_slack(world):
    for method, fault in (
        ("response_url", {"status": 500}),
        ("response_url", {"drop": True}),
        ("response_url", {"status": 404, "error": "expired_url"}),
        ("chat.postMessage", {"drop": True, "after_effect": True}),
        ("chat.postMessage", {"retry_after": 1}),
        ("chat.postMessage", {"error": "invalid_blocks"}),
    ):
        world.slack.fail(method, **fault)
        script_secrets(world)
        await command(world, "revenue of quokka" if method == "response_url" else "public: revenue of quokka")
    world.slack.drop_sockets()
    await world.eventually(lambda: world.bot.log.count("connected to Slack") == 2)


async def test_a_busy_session_that_goes_wrong_leaves_nothing_in_the_log_or_the_metrics(stage):
    bot = await stage.start(clock=True, hitkeep=True, FACTBOT_LOG_LEVEL="debug")
    slack, ana = stage.slack, stage.ana
    script_secrets(stage)
    _, answer = await stage.answered("revenue of quokka")
    slack.fail("upload", status=500)
    await download(stage, ana, answer)
    await open_form(stage, ana, answer, "Bad answer")
    await submit(stage, ana, reason="not a quokka")
    await schedule(stage, ana, answer, when="above", threshold="1")
    script_secrets(stage)
    await pass_time(stage)
    await slack.click(stage.ben, answer, "Ask again", value="quokka")
    await stage.mention("quokka", user=slack.add_user("Gus Sample", guest=True))
    await go_wrong_at_factql(stage)

    await connect(stage, ana, ANA)
    (link,) = urls(await command(stage, "connect"))
    await direct(stage, "hitkeep: top pages path:/quokka")
    await direct(stage, "hitkeep: top pages site:quokka.example.org")
    stage.hitkeep.fail(400, body="quokka")
    await direct(stage, "hitkeep: visits of quokka")
    stage.hitkeep.fail_in_stream("timeout")
    await direct(stage, "hitkeep: visits of quokka")
    await go_wrong_at_slack(stage)

    async with aiohttp.ClientSession() as http:
        await http.post(link, data={"email": ANA, "password": PASSWORD})
        metrics = await (await http.get(f"{bot.url}/metrics")).text()
    await bot.stop()

    for cause in ("question ended", "no answer", "a call to Slack failed", "Slack refused a reply"):
        assert cause in bot.log
    assert 'factbot_questions_total{outcome="failed",source="hitkeep"}' in metrics
    keys = [bot.env[name] for name in bot.env if name.endswith(("_TOKEN", "_KEY"))]
    addresses = [*slack.response_urls, slack.socket_path, link.rpartition("/")[2]]
    assert len(keys) == 4
    for secret in ("quokka", "SELECT", SHOP, ANA, PASSWORD, *keys, *addresses):
        assert secret not in bot.log + metrics
    assert not _HITKEEP_COOKIE.search(bot.log + metrics)


async def test_a_librarys_message_loses_the_exception_text_that_it_quotes():
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", _LIBRARY_FAILURES, stderr=asyncio.subprocess.PIPE
    )
    log = (await process.communicate())[1].decode()
    for words in ("Failed to run a listener", "never retrieved", "ValueError"):
        assert words in log
    assert "quokka" not in log

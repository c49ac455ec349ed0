import json
import re
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import jsonschema
import pytest
import yaml

from bot.resources import manifest
from bot.sandbox.slack.server import METHODS
from tests.support.commands import factbot

ROOT = Path(__file__).parents[2]
SCHEMA = json.loads((ROOT / "tests/data/slack-manifest.schema.json").read_text("utf-8"))
KINDS = ("channels", "groups", "im", "mpim")


async def test_it_prints_the_manifest_which_passes_slacks_schema(tmp_path):
    ran = await factbot(tmp_path, "manifest", FACTBOT_PORT="no setting is needed")

    assert yaml.safe_load(ran.out) == yaml.safe_load((ROOT / "manifest.yml").read_bytes())
    jsonschema.validate(yaml.safe_load(ran.out), SCHEMA)


@pytest.mark.parametrize("typed", [" https://example.org/bot/ ", "https://example.org/bot/slack/events"])
async def test_a_link_for_http_sends_everything_to_the_bots_endpoint(tmp_path, typed):
    ran = await factbot(tmp_path, "manifest", "--link", "--url", typed)

    assert ran.out.startswith("https://api.slack.com/apps?new_app=1&manifest_json=")
    app = json.loads(parse_qs(urlsplit(ran.out.strip()).query)["manifest_json"][0])
    jsonschema.validate(app, SCHEMA)
    assert app["settings"]["socket_mode_enabled"] is False
    assert {
        app["settings"]["event_subscriptions"]["request_url"],
        app["settings"]["interactivity"]["request_url"],
        *(command["url"] for command in app["features"]["slash_commands"]),
    } == {"https://example.org/bot/slack/events"}


@pytest.mark.parametrize("typed", ["example.org", "http://example.org"])
async def test_an_address_that_slack_would_refuse_is_explained(tmp_path, typed):
    ran = await factbot(tmp_path, "manifest", "--url", typed)

    assert (ran.code, ran.out, "https://" in ran.err) == (1, "", True)


def test_the_scopes_are_exactly_those_that_the_code_and_its_events_need():
    app = manifest()
    code = "".join(
        path.read_text("utf-8") for path in ROOT.glob("bot/*/*.py") if path.parent.name != "sandbox"
    )
    called = set(re.findall(r'"((?:assistant|chat|conversations|files|users|views)\.[\w.]+)"', code))
    heard = set(re.findall(r'\.event\("(\w+)"\)', code))
    events = app["settings"]["event_subscriptions"]["bot_events"]
    assert {event.partition(".")[0] for event in events} == heard

    needed = {METHODS[method].scope for method in called} - {None}
    needed |= {f"{event.partition('.')[2]}:history" for event in events if event.startswith("message.")}
    needed |= {f"{kind}:read" for kind in KINDS if "conversations.info" in called}
    needed |= {"app_mentions:read"} if "app_mention" in events else set()
    needed |= {"commands"} if app["features"]["slash_commands"] else set()
    assert set(app["oauth_config"]["scopes"]["bot"]) == needed

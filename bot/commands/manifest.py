"""`factbot manifest`: the Slack app's definition."""

import json
from typing import Any
from urllib.parse import quote

import yaml

from bot.resources import EVENTS_PATH, manifest
from bot.settings import SetupError, address

_CREATE_APP = "https://api.slack.com/apps?new_app=1&manifest_json="


def run(link: bool, url: str | None) -> None:
    app = manifest() if url is None else _over_http(url)
    if link:
        print(_CREATE_APP + quote(json.dumps(app, separators=(",", ":")), safe=""))
    else:
        print(yaml.safe_dump(app, sort_keys=False, width=120), end="")


def _over_http(url: str) -> dict[str, Any]:
    try:
        endpoint = address(url.strip()).removesuffix(EVENTS_PATH) + EVENTS_PATH
    except ValueError as error:
        raise SetupError(f"--url {error}.") from None
    app = manifest()
    app["settings"]["socket_mode_enabled"] = False
    app["settings"]["event_subscriptions"]["request_url"] = endpoint
    app["settings"]["interactivity"]["request_url"] = endpoint
    for command in app["features"]["slash_commands"]:
        command["url"] = endpoint
    return app

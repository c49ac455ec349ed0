"""Modals and the Home tab."""

import time

from bot.sandbox.slack import forms
from bot.sandbox.slack.access import required
from bot.sandbox.slack.content import admit_view
from bot.sandbox.slack.model import Change, Json, Refusal, View
from bot.sandbox.slack.wire import view_json
from bot.sandbox.slack.workspace import Workspace


def _new(slack: Workspace, user: str, content: Json) -> View:
    return View(slack.new_id("V"), user, slack.new_ts(), content)


def _shown(slack: Workspace, view: View) -> Json:
    slack.announce(Change("view", view))
    return {"view": view_json(view)}


def _replace(slack: Workspace, view: View, content: Json, expected_hash: str | None = None) -> None:
    if expected_hash and expected_hash != view.hash:
        raise Refusal("hash_conflict")
    forms.replace(view, content)
    view.hash = slack.new_ts()


def open_modal(slack: Workspace, arguments: Json) -> Json:
    content = admit_view(slack, "views.open", required(arguments, "view"), "modal")
    trigger = slack.triggers.get(required(arguments, "trigger_id"))
    if trigger is None:
        raise Refusal("invalid_trigger_id")
    if trigger.used:
        raise Refusal("exchanged_trigger_id")
    if time.monotonic() - trigger.issued_at > slack.trigger_seconds:
        raise Refusal("expired_trigger_id")
    trigger.used = True
    view = _new(slack, trigger.user, content)
    slack.modals[trigger.user] = [view]
    return _shown(slack, view)


def update(slack: Workspace, arguments: Json) -> Json:
    name = arguments.get("external_id") or required(arguments, "view_id")
    for view in [*(view for stack in slack.modals.values() for view in stack), *slack.homes.values()]:
        if name in (view.id, view.content.get("external_id")):
            content = admit_view(slack, "views.update", required(arguments, "view"), view.content["type"])
            _replace(slack, view, content, arguments.get("hash"))
            return _shown(slack, view)
    raise Refusal("not_found")


def publish(slack: Workspace, arguments: Json) -> Json:
    if not slack.manifest["features"].get("app_home", {}).get("home_tab_enabled"):
        raise Refusal("not_enabled")
    user = required(arguments, "user_id")
    if user not in slack.users:
        raise Refusal("invalid_arguments", ["invalid `user_id`"])
    content = admit_view(slack, "views.publish", required(arguments, "view"), "home")
    if user in slack.homes:
        _replace(slack, slack.homes[user], content, arguments.get("hash"))
    else:
        slack.homes[user] = _new(slack, user, content)
    return _shown(slack, slack.homes[user])


def settle_submission(slack: Workspace, view: View, ack: Json) -> None:
    """Do to a submitted modal what the app's ack asks for."""
    stack = slack.modals[view.user]
    match ack.get("response_action"):
        case "errors":
            view.errors = ack["errors"]
            if strays := view.errors.keys() - forms.inputs(view).keys():
                slack.violations.append(f"invalid_errors: no input has the block id {sorted(strays)}")
        case "update":
            _replace(slack, view, admit_view(slack, "response_action", ack.get("view"), "modal"))
        case "push":
            stack.append(
                _new(slack, view.user, admit_view(slack, "response_action", ack.get("view"), "modal"))
            )
        case "clear":
            stack.clear()
        case _ if view in stack:
            stack.remove(view)
    slack.announce(Change("view", view))

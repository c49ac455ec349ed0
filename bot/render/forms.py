"""Builders for modals, and the small forms."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from bot.core.question import Target
from bot.render import limits
from bot.render.blocks import Block, context, paragraph, plain
from bot.render.limits import shorten

# The action id of every input; its block id says which it is.
FIELD = "field"
UNSET = "-"
_LONGEST_INPUT = 3000


class Form(StrEnum):
    ABOUT = "ask_about"
    REASON = "reason"
    SETTINGS = "settings"
    SCHEDULE = "schedule"


@dataclass(frozen=True)
class TargetField:
    """One source's line in the settings form. Without `choices` the target is typed."""

    source: str
    label: str
    current: Target | None
    choices: Sequence[Target]
    hint: str
    # Why it can't be changed now.
    locked: str = ""


def modal(form: Form, title: str, submit: str, blocks: Sequence[Block], memo: Mapping[str, Any]) -> Block:
    """`memo` comes back with the submission, which names no channel itself."""
    return {
        **message_modal(title, *blocks),
        "callback_id": form.value,
        "submit": plain(submit),
        "close": plain("Cancel"),
        "private_metadata": json.dumps(memo, ensure_ascii=False),
    }


def message_modal(title: str, *blocks: Block) -> Block:
    return {"type": "modal", "title": plain(title), "blocks": list(blocks)}


def option(label: str, value: str) -> Block:
    return {"text": plain(label, limits.OPTION_LABEL), "value": value}


def field(
    name: str, label: str, element: Block, *, hint: str = "", live: bool = False, optional: bool = False
) -> Block:
    """A `live` field tells us as it changes."""
    return {
        "type": "input",
        "block_id": name,
        "label": plain(label),
        "element": {**element, "action_id": FIELD},
        "dispatch_action": live,
        "optional": optional,
        **({"hint": plain(hint)} if hint else {}),
    }


def menu(choices: Iterable[tuple[str, str]], chosen: str | None, kind: str = "static_select") -> Block:
    """Choices are (label, value)."""
    options = [option(*choice) for choice in choices][: limits.OPTIONS]
    initial = next((each for each in options if each["value"] == chosen), options[0])
    return {"type": kind, "options": options, "initial_option": initial}


def text_input(initial: str = "", *, multiline: bool = False) -> Block:
    filled = {"initial_value": shorten(initial, _LONGEST_INPUT)} if initial else {}
    return {"type": "plain_text_input", "multiline": multiline, **filled}


def entered(view: Mapping[str, Any]) -> dict[str, str]:
    """What is in each field now, by its name."""
    values = {}
    for name, elements in view["state"]["values"].items():
        element = elements.get(FIELD, {})
        chosen = (element.get("selected_option") or {}).get("value")
        typed = element.get("value") or element.get("selected_time") or element.get("selected_conversation")
        values[name] = chosen or typed or ""
    return values


def about_form(text: str, memo: Mapping[str, Any]) -> Block:
    hint = "The answer goes to that message's thread, or to you alone if I'm not in the channel."
    question = field("question", "Your question", text_input(text, multiline=True), hint=hint)
    return modal(Form.ABOUT, "Ask about this", "Ask", [question], memo)


def reason_form(memo: Mapping[str, Any]) -> Block:
    hint = "Admins see this for answers in public channels, and in the audit trail."
    reason = field("reason", "What was wrong?", text_input(multiline=True), hint=hint, optional=True)
    return modal(Form.REASON, "Thanks, that's noted", "Send", [reason], memo) | {"close": plain("Skip")}


def settings_form(
    title: str,
    sources: Mapping[str, str],
    chosen: str | None,
    targets: Sequence[TargetField],
    memo: Mapping[str, Any],
) -> Block:
    """`sources` are titles by name, `UNSET` among them."""
    blocks = [field("source", "Source", menu(((label, name) for name, label in sources.items()), chosen))]
    for line in targets:
        name, current = f"target:{line.source}", line.current
        if line.locked:
            blocks += [
                paragraph(f"{line.label}: {current.label if current else 'not set'}"),
                context(line.locked),
            ]
        elif line.choices:
            listed = dict.fromkeys([*filter(None, [current]), *line.choices])
            choices = [
                ("Not set", UNSET),
                *{target.id: (target.label, target.id) for target in listed}.values(),
            ]
            blocks.append(
                field(name, line.label, menu(choices, current.id if current else None), hint=line.hint)
            )
        else:
            blocks.append(
                field(
                    name, line.label, text_input(current.id if current else ""), hint=line.hint, optional=True
                )
            )
    return modal(Form.SETTINGS, title, "Save", blocks, memo)

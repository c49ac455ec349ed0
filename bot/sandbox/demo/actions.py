"""What a person can do on the page. Each is refused with a LookupError or ValueError that they can read."""

from abc import abstractmethod
from contextlib import suppress
from typing import Literal

from pydantic import BaseModel, Field

from bot.sandbox.demo.composing import encode
from bot.sandbox.demo.scene import Json, Scene
from bot.sandbox.slack import Change, Message, View, forms

_MOST_CHARACTERS = 40_000


class Action(BaseModel):
    person: str

    @abstractmethod
    async def run(self, scene: Scene) -> Json | None: ...


class _InChannel(Action):
    channel: str

    def _require_channel(self, scene: Scene) -> None:
        if self.channel not in scene.channels_of(self.person):
            raise LookupError("You are not in that conversation.")


class _OnMessage(_InChannel):
    ts: str

    def _message(self, scene: Scene, *, own: bool = False) -> Message:
        self._require_channel(scene)
        message = scene.slack.history[self.channel].get(self.ts)
        if message is None or message.deleted or message.visible_to not in (None, self.person):
            raise LookupError("That message is gone.")
        if own and message.user != self.person:
            raise ValueError("You can change only your own messages.")
        return message


def _encoded(text: str, scene: Scene) -> str:
    if not text.strip():
        raise ValueError("A message can't be empty.")
    if len(text) > _MOST_CHARACTERS:
        raise ValueError(f"A message can hold at most {_MOST_CHARACTERS:,} characters.")
    return encode(text, scene.names())


class Say(_InChannel):
    text: str
    thread_ts: str | None = None

    async def run(self, scene: Scene) -> Json | None:
        self._require_channel(scene)
        text = _encoded(self.text, scene)
        if text.startswith("/"):
            return await self._command(scene, *text.split(maxsplit=1))
        message = await scene.slack.say(self.person, self.channel, text, thread_ts=self.thread_ts)
        return {"ts": message.ts}

    async def _command(self, scene: Scene, name: str, rest: str = "") -> Json | None:
        if name.lower() == "/invite" and rest == scene.slack.mention:
            return self._invite_bot(scene)
        known = scene.slack.manifest["features"]["slash_commands"][0]["command"]
        if name.lower() != known:
            raise LookupError(f"That is not a command here. Try {known}.")
        if self.thread_ts:
            raise ValueError(
                f"Slack does not take {known} in a thread. Reply here, or use it in the channel."
            )
        await scene.slack.command(self.person, self.channel, rest)
        return None

    def _invite_bot(self, scene: Scene) -> Json:
        scene.slack.channels[self.channel].bot_is_member = True
        scene.slack.announce(Change("status", self.channel))
        return {"notice": "The bot is in this channel now."}


class Edit(_OnMessage):
    text: str

    async def run(self, scene: Scene) -> None:
        await scene.slack.edit(self._message(scene, own=True), _encoded(self.text, scene))


class Delete(_OnMessage):
    async def run(self, scene: Scene) -> None:
        await scene.slack.delete(self._message(scene, own=True))


class Shortcut(_OnMessage):
    async def run(self, scene: Scene) -> None:
        callback_id = scene.slack.manifest["features"]["shortcuts"][0]["callback_id"]
        await scene.slack.shortcut(self.person, self._message(scene), callback_id)


class Click(_OnMessage):
    action_id: str
    value: str | None = None

    async def run(self, scene: Scene) -> None:
        # The page may be one edit behind, as Slack's own client may.
        message = self._message(scene)
        await scene.slack.click(self.person, message, self.action_id, value=self.value, stale=True)


class OpenHome(Action):
    async def run(self, scene: Scene) -> None:
        await scene.slack.open_home(self.person)


class _InView(Action):
    surface: Literal["modal", "home"] = "modal"
    values: dict[str, str] = Field(default_factory=dict)  # by block id

    def _view(self, scene: Scene) -> View:
        view = scene.slack.modal(self.person) if self.surface == "modal" else scene.slack.home(self.person)
        if view is None:
            raise LookupError("That view is no longer open.")
        return view

    def _enter(self, view: View) -> dict[str, str]:
        """Keeps what Slack's client would accept, and gives an error for each other value."""
        errors = {}
        for block_id, value in self.values.items():
            try:
                forms.enter(view, block_id, value)
            except (LookupError, ValueError):
                errors[block_id] = "This field can't take that value."
        return errors


class ActInView(_InView):
    block_id: str | None = None
    action_id: str
    value: str | None = None

    async def run(self, scene: Scene) -> None:
        view = self._view(scene)
        self._enter(view)
        _, field = forms.inputs(view).get(self.block_id or "", ({}, {}))
        if self.surface == "modal" and self.block_id and field.get("action_id") == self.action_id:
            await scene.slack.change(self.person, self.block_id, self.value)
        else:
            await scene.slack.click(self.person, view, self.action_id, value=self.value)


class SubmitModal(_InView):
    async def run(self, scene: Scene) -> Json:
        errors = self._enter(self._view(scene))
        return {"errors": errors or (await scene.slack.submit(self.person)).get("errors", {})}


class CloseModal(Action):
    async def run(self, scene: Scene) -> None:
        with suppress(LookupError):  # It was closed already.
            await scene.slack.close_modal(self.person)


class AdvanceDay(Action):
    async def run(self, scene: Scene) -> Json:
        if scene.shop is None:
            raise ValueError("Your own FactQL is answering, so there is no sample shop to move on.")
        scene.shop.advance_day()
        scene.slack.announce(Change("status", None))
        return {"shop_day": scene.shop.today.isoformat()}


ACTIONS: dict[str, type[Action]] = {
    "say": Say,
    "edit": Edit,
    "delete": Delete,
    "shortcut": Shortcut,
    "click": Click,
    "open_home": OpenHome,
    "act_in_view": ActInView,
    "submit_modal": SubmitModal,
    "close_modal": CloseModal,
    "advance_day": AdvanceDay,
}

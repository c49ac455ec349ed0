"""Files made from an answer. They reach the answer's readers and nobody else."""

import asyncio
import contextlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from bot.render import pictures
from bot.render.blocks import picture
from bot.render.card import Action
from bot.render.files import File, csv_files, whole_answer
from bot.render.message import Message
from bot.slack.api import Refusal
from bot.slack.places import message_of
from bot.store import turns, uploads
from bot.store.answers import answer_of
from bot.store.models import Errand, Route, Turn, Via
from bot.work.cards import describe, question_of, writer_for
from bot.work.context import Denied, Work
from bot.work.errands import clicked_turn, reply, require_rows
from bot.work.planning import kept_to_asker

# The loop's own threads are the queue's, which must not wait behind a chart.
_DRAWING = ThreadPoolExecutor(1, "drawing")
# Slack refuses a new picture for up to 3 seconds, and a response URL has too few uses to try early.
_PICTURE_READY_SECONDS = 3


async def download(work: Work, click: Errand) -> None:
    turn = await clicked_turn(work, click)
    require_rows(work, turn)
    card = replace(await describe(work, turn, answer_of(turn)), question=question_of(turn))
    make = csv_files if click.kind == Action.CSV else lambda card: [whole_answer(card)]
    files = await asyncio.get_running_loop().run_in_executor(_DRAWING, make, card)
    if not files:
        raise Denied("That answer has no rows to download.")

    posted, because = message_of(turn), ""
    compares = click.kind == Action.WHOLE and card.changes is not None
    if closed := await _closed_since(work, turn):
        if click.user != turn.user:
            raise Denied(f"I can give that file only to the person who asked, because {closed}.")
        because = f", because {closed}"
    elif turn.route == Route.PLACE and (barrier := await work.slack.audience.barrier_now(turn.channel)):
        because = f", because {barrier}"
    elif posted:
        thread_ts = turn.message_thread_ts or (posted.ts if turn.route == Route.PLACE else None)
        with contextlib.suppress(Refusal):
            await _upload(work, turn, files, compares, posted.channel, thread_ts)
            return
        because = ", because Slack wouldn't take it here"
    channel = await work.slack.directory.dms.get(click.user)
    if channel is None:
        raise Denied("Slack wouldn't let me open a DM with you, so I can't send you the file.")
    try:
        await _upload(work, turn, files, compares, channel)
    except Refusal as refusal:
        raise Denied(
            f"Slack wouldn't take the file ({refusal.error}). Ask an admin whether apps may upload files."
        ) from None
    if channel != click.channel:
        await reply(work, click, f"The file is in your DM with me{because}.")


async def _upload(
    work: Work, turn: Turn, files: list[File], compares: bool, channel: str, thread_ts: str | None = None
) -> None:
    for file in files:
        file_id = await work.slack.files.upload(turn.id, file, channel=channel, thread_ts=thread_ts)
        if compares:
            await work.database.write(uploads.add, file_id, turn.id, uploads.COMPARISON)


async def _closed_since(work: Work, turn: Turn) -> str | None:
    """Why the channel may have no more of an answer that it shows. Share needs no admin's leave."""
    if turn.route != Route.PLACE or turn.via == Via.SHARE:
        return None
    return await kept_to_asker(work, turn, turn.channel)


async def draw(work: Work, errand: Errand) -> None:
    """Charts too long for Slack's own block follow their answer, which does not wait for them."""
    turn = await work.database.read(turns.get, errand.turn_id or 0)
    if turn is None or turn.answer is None:
        return
    answer, file_ids = answer_of(turn), []
    with contextlib.suppress(Refusal):
        for position, spec in pictures.picture_specs(answer):
            png = await asyncio.get_running_loop().run_in_executor(_DRAWING, pictures.draw, spec)
            file = File(f"chart-{turn.id}-{position + 1}.png", png)
            file_id = await work.slack.files.upload(turn.id, file, background=turn.via == Via.SCHEDULE)
            await work.database.write(uploads.add, file_id, turn.id, position)
            file_ids.append((answer.tables[position].title, file_id))
    if not file_ids:
        return
    if turn.route == Route.PRIVATE:
        await _reply_with(work, turn, file_ids)
        return
    await asyncio.sleep(1)
    if turn.route == Route.PLACE and (
        await _closed_since(work, turn) or await work.slack.audience.barrier(turn.channel)
    ):
        return
    async with work.running.lease(turn.id) as turn:
        if turn.deleted_at is None:
            await writer_for(work, turn).redraw(answer)


async def _reply_with(work: Work, turn: Turn, charts: list[tuple[str, str]]) -> None:
    """A private reply can't be edited, so its charts are a second one."""
    await asyncio.sleep(_PICTURE_READY_SECONDS)
    blocks = [picture(title, file_id) for title, file_id in charts]
    with contextlib.suppress(Refusal):
        await work.slack.messages.respond(turn.response_url or "", Message("The answer's chart", blocks))

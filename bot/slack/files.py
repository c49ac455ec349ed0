"""Uploading and removing files. The caller has checked the audience."""

import contextlib

from bot.render.files import File
from bot.slack import rate_limits
from bot.slack.api import Api, Refusal, Unavailable
from bot.store import uploads
from bot.store.database import Database


class Files:
    def __init__(self, api: Api, database: Database) -> None:
        self._api = api
        self._database = database

    async def upload(
        self,
        turn_id: int,
        file: File,
        *,
        channel: str | None = None,
        thread_ts: str | None = None,
        background: bool = False,
    ) -> str:
        """Without a channel the file stays private. Returns its id; raises `Refusal`."""

        async def attempt() -> str:
            if background:
                await self._api.budget.take(
                    rate_limits.background(rate_limits.call("files.getUploadURLExternal"))
                )
            slot = await self._api.call(
                "files.getUploadURLExternal", filename=file.name, length=len(file.content)
            )
            file_id = str(slot["file_id"])
            # Recorded before anyone can see it, so that Delete finds it even after a crash.
            await self._database.write(uploads.add, file_id, turn_id)
            await self._api.send_to(slot["upload_url"], data=file.content)
            files = [{"id": file_id, "title": file.name}]
            try:
                await self._api.call_once(
                    "files.completeUploadExternal", files=files, channel_id=channel, thread_ts=thread_ts
                )
            except Unavailable:
                # It may have been shared; starting afresh must not leave two.
                await self._remove(file_id)
                raise
            return file_id

        # Uploads go to another host, which a firewall may bar for good.
        return await self._api.try_a_few_times(attempt)

    async def remove_all(self, turn_id: int) -> None:
        for upload in await self._database.read(uploads.of, turn_id):
            await self._remove(upload.file_id)

    async def _remove(self, file_id: str) -> None:
        with contextlib.suppress(Refusal):
            await self._api.call("files.delete", file=file_id)
        await self._database.write(uploads.remove, file_id)

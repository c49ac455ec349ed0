"""The unmodified bot as a child process that can reach only what it is told about."""

import asyncio
import contextlib
import os
import signal
import socket
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import aiohttp

_SETTINGS = ("SLACK_", "FACTQL_", "HITKEEP_", "FACTBOT_", "DBOS", "DATABASE_URL")
_LOOPBACK = "127.0.0.1,localhost,::1"
_PACKAGE_PARENT = Path(__file__).parents[2]
_START_SECONDS = 90
_STOP_SECONDS = 60


def free_port() -> int:
    """It is left in TIME_WAIT, where a server can still bind it but the system hands it to nobody else."""
    with socket.create_server(("127.0.0.1", 0)) as probe, socket.create_connection(probe.getsockname()):
        probe.accept()[0].close()
        return int(probe.getsockname()[1])


def clean_environment() -> dict[str, str]:
    """This process's environment without any of the bot's settings, and with no proxy for loopback."""
    # Settings are read in any letter case, so they are dropped in any letter case.
    env = {name: value for name, value in os.environ.items() if not name.upper().startswith(_SETTINGS)}
    exempt = env.get("no_proxy") or env.get("NO_PROXY")
    env["no_proxy"] = env["NO_PROXY"] = f"{_LOOPBACK},{exempt}" if exempt else _LOOPBACK
    # The child starts in another folder, and must still run this copy of the code.
    env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(_PACKAGE_PARENT), env.get("PYTHONPATH")]))
    return env


class BotProcess:
    """Runs in `directory`, so no `.env` of the user's is read. It can be started again after it ended."""

    def __init__(
        self, env: Mapping[str, str], directory: Path, *, arguments: Sequence[str] = ("-m", "bot", "serve")
    ) -> None:
        self.port = int(env.get("FACTBOT_PORT") or free_port())
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {**env, "FACTBOT_PORT": str(self.port)}
        self._directory = directory
        self._arguments = arguments
        self._log_file = directory / f"bot-{self.port}.log"
        self._child: asyncio.subprocess.Process | None = None

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop()

    @property
    def pid(self) -> int:
        return self._started.pid

    @property
    def running(self) -> bool:
        return self._child is not None and self._child.returncode is None

    @property
    def log(self) -> str:
        """Everything it has printed, over all its runs."""
        return self._log_file.read_text("utf-8", errors="replace") if self._log_file.exists() else ""

    async def start(self) -> None:
        """Returns once the bot is healthy. Raises with its log, and leaves no child, if it never is."""
        if self.running:
            raise RuntimeError("The bot is already running.")
        with self._log_file.open("ab") as output:
            self._child = await asyncio.create_subprocess_exec(
                sys.executable,
                *self._arguments,
                cwd=self._directory,
                env={**clean_environment(), "PYTHONUNBUFFERED": "1", **self.env},
                stdin=asyncio.subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        try:
            await asyncio.wait_for(self._healthy(), _START_SECONDS)
        except TimeoutError:
            await self.kill()
            raise RuntimeError(f"The bot was not healthy after {_START_SECONDS} s:\n{self.log}") from None
        except asyncio.CancelledError:
            await self.kill()
            raise

    async def wait(self) -> int:
        """The exit code, once it has ended."""
        return await self._started.wait()

    async def stop(self) -> int:
        """SIGTERM, as an operator stops it. Returns the exit code, which is -9 if it had to be killed."""
        self._signal(signal.SIGTERM)
        try:
            return await asyncio.wait_for(self.wait(), _STOP_SECONDS)
        except TimeoutError:
            return await self.kill()

    async def kill(self) -> int:
        """SIGKILL, as in a crash."""
        self._signal(signal.SIGKILL)
        return await self.wait()

    @property
    def _started(self) -> asyncio.subprocess.Process:
        if self._child is None:
            raise RuntimeError("The bot has not been started.")
        return self._child

    def _signal(self, number: signal.Signals) -> None:
        with contextlib.suppress(ProcessLookupError):
            self._started.send_signal(number)

    async def _healthy(self) -> None:
        async with aiohttp.ClientSession() as session:
            while self.running:
                with contextlib.suppress(aiohttp.ClientError):
                    async with session.get(f"{self.url}/healthz") as response:
                        if response.status == 200:
                            return
                await asyncio.sleep(0.05)
        raise RuntimeError(f"The bot exited with code {self._started.returncode}:\n{self.log}")

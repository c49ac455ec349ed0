"""A real PostgreSQL server of our own, on a free loopback port, for tests and benchmarks."""

import itertools
import os
import pwd
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg

from bot.sandbox.process import free_port

NOT_INSTALLED = "PostgreSQL is not installed: there is no initdb on PATH or under /usr/lib/postgresql."


def find_programs():
    """The folder that holds `initdb` and `pg_ctl`, or None."""
    if on_path := shutil.which("initdb"):
        return Path(on_path).resolve().parent
    packaged = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    return max((path.parent for path in packaged), key=lambda path: float(path.parent.name), default=None)


class Postgres:
    """Runs inside `with`. `stop` and `start` make an outage: the port and the data stay."""

    def __init__(self):
        self._programs = find_programs()
        if self._programs is None:
            raise RuntimeError(NOT_INSTALLED)
        self.port = free_port()
        self._running = False
        self._numbers = itertools.count(1)
        self._identity = {}
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            self._identity = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="factbot-postgres-"))
        try:
            if self._identity:
                os.chown(self._folder, self._identity["user"], self._identity["group"])
            self._run("initdb", "-U", "factbot", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
            self.start()
        except BaseException:
            shutil.rmtree(self._folder)
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        if not self._running:
            options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
            self._run("pg_ctl", "start", "--wait", "--log", "server.log", "-o", options)
            self._running = True

    def stop(self):
        if self._running:
            self._run("pg_ctl", "stop", "--wait", "--mode", "fast")
            self._running = False

    def new_database(self):
        """The URL of an empty database."""
        name = f"factbot_{next(self._numbers)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, database):
        return f"postgresql://factbot@127.0.0.1:{self.port}/{database}"

    def _run(self, program, *arguments):
        command = [self._programs / program, "--pgdata", self._folder / "data", *arguments]
        done = subprocess.run(command, cwd=self._folder, capture_output=True, text=True, **self._identity)
        if done.returncode:
            raise RuntimeError(f"{program} failed:\n{done.stdout}{done.stderr}")

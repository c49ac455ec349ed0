"""The wheel, built from the source archive and run away from the checkout on the installed dependencies."""

import re
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from pathlib import Path

import aiohttp
import pytest

from bot.sandbox.process import clean_environment
from tests.support.browser import demo_command, printed_address

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT, cwd=folder)
    return next(folder.glob("*.whl"))


@pytest.fixture
def installed(wheel, tmp_path_factory, monkeypatch):
    """The `bin` of an environment that has the wheel and no way to the checkout. Bots now start from it."""
    home = tmp_path_factory.mktemp("environment")
    venv.create(home, symlinks=True)
    python = home / "bin/python"
    pip = (sys.executable, "-m", "pip", "--python", python, "--disable-pip-version-check")
    run(*pip, "install", "--no-deps", "--no-index", "--no-compile", wheel)
    packages = next(home.glob("lib/*/site-packages"))
    # A folder named in a .pth file does not have its own .pth files read, the editable install's among them.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    monkeypatch.setattr(sys, "executable", str(python))
    return python.parent


def test_it_carries_every_file_of_the_product_and_nothing_else(wheel):
    def files(folder, prefix):
        kept = (path for path in (ROOT / folder).rglob("[!.]*") if "__pycache__" not in path.parts)
        return {f"{prefix}/{path.relative_to(ROOT / folder)}" for path in kept if path.is_file()}

    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}

    assert names == {"bot/manifest.yml", *files("bot", "bot"), *files("alembic", "bot/_alembic")}
    assert {"bot/web/templates/sign_in.html", "bot/sandbox/demo/static/index.html"} <= names


async def test_installed_it_answers_a_question_and_serves_the_demo(installed, stage):
    alone = {"cwd": stage.directory, "env": clean_environment() | {"PYTHONPATH": ""}}
    assert str(installed.parent) in run(
        installed / "python", "-c", "import bot; print(bot.__file__)", **alone
    )
    assert run(installed / "factbot", "--version", **alone) == f"factbot {PROJECT['version']}\n"

    await stage.start(PYTHONPATH="")
    _, answer = await stage.answered("Orders last week")
    assert "written by AI" in answer.plain

    async with demo_command(stage.directory, PYTHONPATH="") as demo, aiohttp.ClientSession() as session:
        page = await session.get(await printed_address(demo))
        assert "factbot demo" in await page.text()


def test_every_dependency_is_pinned_by_name_and_version_alone():
    lines = [line for line in (ROOT / "constraints.txt").read_text().splitlines() if not line.startswith("#")]
    wanted = [*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["dev"]]

    def names(requirements):
        return {re.match(r"[\w.-]+", line)[0].lower().replace("_", "-") for line in requirements}

    assert [line for line in lines if not re.fullmatch(r"[\w.-]+==[\w.]+", line)] == []
    assert names(wanted) <= names(lines)

"""The example in the architecture page, added to a copy of the code as that page says."""

import re
import shutil
from pathlib import Path

import pytest

from tests.support.commands import factbot, settings_of

ROOT = Path(__file__).parents[2]


@pytest.fixture
def with_ledger(stage):
    """`python -m bot` finds the copy first, since it is in the folder where bots and commands start."""
    for folder in ("bot", "alembic"):
        shutil.copytree(ROOT / folder, stage.directory / folder)
    shutil.copy(ROOT / "manifest.yml", stage.directory)
    page = (ROOT / "docs/architecture.md").read_text("utf-8").partition("## Adding a source")[2]
    example, wiring = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    sources = stage.directory / "bot/sources"
    (sources / "ledger.py").write_text(example, "utf-8")
    registry = (sources / "registry.py").read_text("utf-8")
    wired = registry.replace("}\nSOURCE_NAMES", wiring + "}\nSOURCE_NAMES").replace(
        "from bot.sources.source ", "from bot.sources.ledger import Ledger\nfrom bot.sources.source "
    )
    (sources / "registry.py").write_text(wired, "utf-8")
    return stage


async def test_its_name_is_a_prefix(with_ledger):
    await with_ledger.start()
    _, by_prefix = await with_ledger.answered("Ledger: open invoices")
    _, by_default = await with_ledger.answered("Orders last week")

    assert all(words in by_prefix.plain for words in ("Acme", "1200.50", "Ledger"))
    assert "FactQL" in by_default.plain
    assert [call.query for call in with_ledger.factql.calls] == ["Orders last week"]


async def test_it_can_be_the_default_in_slack_and_in_the_terminal(with_ledger):
    await with_ledger.start(FACTBOT_DEFAULT_SOURCE="Ledger")
    _, answer = await with_ledger.answered("open invoices")
    settings = settings_of(with_ledger, FACTBOT_DEFAULT_SOURCE="ledger")
    asked = await factbot(with_ledger.directory, "ask", "open invoices", **settings)
    checked = await factbot(with_ledger.directory, "doctor", **settings)

    assert "1200.50" in answer.plain
    assert "1200.50" in asked.out
    assert (checked.code, "Ledger answers." in checked.out) == (0, True)
    assert with_ledger.factql.calls == []

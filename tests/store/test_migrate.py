"""The migrations build what the models describe."""

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import bot.store.models
import bot.store.sign_ins  # noqa: F401
from bot.resources import MIGRATIONS
from bot.settings import SetupError
from bot.store.base import Base
from bot.store.database import Database
from bot.store.migrate import migrate


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    url = f"sqlite:///{tmp_path / 'factbot.db'}"
    if request.param == "postgresql":
        url = request.getfixturevalue("postgres_url").replace("postgresql:", "postgresql+psycopg:")
    database = Database(url)
    yield database
    database.close()


def test_the_migrations_match_the_models_and_can_be_run_again(database):
    migrate(database)
    migrate(database)
    with database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_a_database_of_a_later_release_is_refused(database):
    migrate(database)
    with database.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(SetupError, match="newer factbot"):
        migrate(database)


def test_the_folder_is_no_package_that_would_hide_the_library():
    assert (MIGRATIONS / "env.py").exists()
    assert list(MIGRATIONS.rglob("__init__.py")) == []

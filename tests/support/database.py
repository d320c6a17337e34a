"""Runs database tests on a real embedded PostgreSQL, in this run's own scratch folder."""

import tempfile
from pathlib import Path

import pytest
from django.conf import settings
from django.core.management import call_command
from django.db import connection

from ai_memory.runtime.postgres import EmbeddedPostgres
from ai_memory.runtime.schema import changing_schema


@pytest.fixture(scope="session")
def django_db_setup(django_test_environment, django_db_blocker):
    """The whole server is disposable, so tests use its one database, task queue included."""
    folder = Path(settings.DATA_DIR)
    if settings.DATABASE_URL or not folder.is_relative_to(Path(tempfile.gettempdir()).resolve()):
        pytest.exit("Tests empty their database: unset DATABASE_URL and use tests.settings.")
    with EmbeddedPostgres(folder, durable=False).running():
        with django_db_blocker.unblock(), changing_schema():
            call_command("migrate", run_syncdb=True, interactive=False, verbosity=0)
        yield
        with django_db_blocker.unblock():
            connection.close()
            connection.close_pool()

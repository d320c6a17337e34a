"""Runs database tests on a real embedded PostgreSQL, in this run's own scratch folder."""

import shutil

import pytest
from django.conf import settings
from django.core.management import call_command
from django.db import connection

from ai_memory.runtime.postgres import EmbeddedPostgres
from ai_memory.runtime.schema import changing_schema


def _is_scratch():
    return not settings.DATABASE_URL and settings.DATA_DIR.name.startswith("ai-memory-test-")


def pytest_unconfigure():
    if _is_scratch():
        shutil.rmtree(settings.DATA_DIR, ignore_errors=True)


@pytest.fixture(scope="session")
def django_db_setup(django_test_environment, django_db_blocker):
    """The whole server is disposable, so tests use its one database, task queue included."""
    if not _is_scratch():
        pytest.exit("Tests empty their database: unset DATABASE_URL and use tests.settings.")
    with EmbeddedPostgres(settings.DATA_DIR, durable=False).running():
        with django_db_blocker.unblock(), changing_schema():
            call_command("migrate", run_syncdb=True, interactive=False, verbosity=0)
        yield
        with django_db_blocker.unblock():
            connection.close()
            connection.close_pool()

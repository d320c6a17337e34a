"""Bringing a database, embedded or not, up to what this version of the code needs."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from ai_memory.runtime import StartError
from ai_memory.runtime.broker import connection_string, install_queue

SCHEMA_LOCK = int.from_bytes(b"aimemory")


@contextmanager
def changing_schema() -> Iterator[None]:
    """Check the database and install the task queue. Other processes wait until the block ends."""
    with connect() as session:
        session.execute("SELECT pg_advisory_lock(%s)", [SCHEMA_LOCK])
        if not session.execute(
            "SELECT FROM pg_available_extensions WHERE name = 'vector'"
        ).rowcount:
            raise StartError("The PostgreSQL server lacks the pgvector extension; install it.")
        try:
            install_queue(session)
            yield
        except (psycopg.Error, DatabaseError) as error:
            raise StartError(f"Cannot set up the database ({_reason(error)}).") from error


def migrate_if_needed() -> None:
    with changing_schema():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            print("Migrating the database", file=sys.stderr)
            call_command("migrate", interactive=False, verbosity=0)
    disconnect()  # a process that forks next must hold no connection


def disconnect() -> None:
    connection.close()
    connection.close_pool()  # type: ignore[attr-defined]


def connect() -> psycopg.Connection:
    """A connection outside Django's pool, which would hide why it failed behind a timeout."""
    try:
        return psycopg.connect(connection_string(), autocommit=True, connect_timeout=5)
    except psycopg.Error as error:
        raise StartError(
            f"Cannot connect to the database ({_reason(error)}); check DATABASE_URL."
        ) from error


def _reason(error: Exception) -> str:
    return " ".join(str(error).partition("\n")[0].removeprefix("connection failed:").split())

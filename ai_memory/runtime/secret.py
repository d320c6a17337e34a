"""Django's secret key, where the operator sets none. Every process must have the same."""

import secrets
from typing import cast

from django.utils.functional import SimpleLazyObject

from ai_memory.runtime.folders import data_dir, stored_secret

TABLE = "ai_memory_secret"


def generated_key(*, outside_database: bool) -> str:
    """Kept in the data folder, or in an outside database, which is all that its hosts share."""
    if outside_database:
        return cast(str, SimpleLazyObject(_key_in_database))
    return stored_secret(data_dir() / "secret-key")


def _key_in_database() -> str:
    # Not a model: `check --deploy` asks for the key before any migration has run.
    from ai_memory.runtime.schema import connect

    with connect() as session, session.transaction():
        session.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [TABLE])
        session.execute(f"CREATE TABLE IF NOT EXISTS {TABLE} (key text PRIMARY KEY)")
        if row := session.execute(f"SELECT key FROM {TABLE}").fetchone():
            return str(row[0])
        key = secrets.token_hex(32)
        session.execute(f"INSERT INTO {TABLE} VALUES (%s)", [key])
        return key

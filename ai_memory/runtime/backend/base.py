"""Django's PostgreSQL backend, with a check of pooled connections that is quick and seldom runs.

CONN_HEALTH_CHECKS costs each request a round trip. It also leaves the check to the pool, which
sleeps 1, 2 and 4 seconds between dead connections: with a handful of those, requests time out
although the server is back.
"""

import selectors
import time
from typing import Any
from weakref import WeakKeyDictionary

from django.db.backends.postgresql import base
from psycopg import Connection, OperationalError

TRUSTED_SECONDS = 5

_trusted_until: WeakKeyDictionary[Connection[Any], float] = WeakKeyDictionary()


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: Any) -> Any:
        connection = super().get_new_connection(conn_params)
        if (pool := self.pool) and not _is_trusted(connection):
            try:
                # As the check, since a plan prepared for a small table must not outlive it.
                connection.execute("DISCARD PLANS", prepare=False)
            except OperationalError:
                pool.putconn(connection)
                pool.check()  # the others have died with it
                return super().get_new_connection(conn_params)
            _trusted_until[connection] = time.monotonic() + TRUSTED_SECONDS
        return connection


def _is_trusted(connection: Connection[Any]) -> bool:
    """Checked a moment ago, and silent since: a server that goes away makes the socket readable."""
    if _trusted_until.get(connection, 0) < time.monotonic():
        return False
    with selectors.PollSelector() as selector:
        selector.register(connection, selectors.EVENT_READ)
        return not selector.select(0)

"""Django's PostgreSQL backend, with a pool that is over a restart of the server at once.

CONN_HEALTH_CHECKS leaves the check to the pool, which sleeps 1, 2 and 4 seconds between dead
connections: with a handful of those, requests time out although the server is back.
"""

from typing import Any

from django.db.backends.postgresql import base
from psycopg import OperationalError


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: Any) -> Any:
        connection = super().get_new_connection(conn_params)
        if pool := self.pool:
            try:
                pool.check_connection(connection)
            except OperationalError:
                pool.putconn(connection)
                pool.check()  # the others have died with it
                return super().get_new_connection(conn_params)
        return connection

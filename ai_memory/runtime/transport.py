"""kombu's pgmq transport, connecting exactly as Django does.

Left alone, pgmq takes the connection string apart and keeps five fields, unquoted: it would
drop `sslmode` and trip over a password with a space.
"""

from typing import Any

import psycopg
from kombu.transport import pgmq
from pgmq import PGMQueue
from psycopg_pool import ConnectionPool

from ai_memory.runtime.broker import TIMEOUT_SECONDS

POLL_SECONDS = 0.5


class Queue(PGMQueue):
    def close(self) -> None:
        if self.pool:
            self.pool.close(timeout=TIMEOUT_SECONDS)


class Transport(pgmq.Transport):
    client: Any
    _notify_waiter: Any

    def drain_events(self, connection: Any, timeout: Any = None, **_: Any) -> None:
        # Only between these calls does a worker acknowledge tasks and notice a request to stop.
        timeout = min(timeout or POLL_SECONDS, POLL_SECONDS)
        super().drain_events(connection, timeout=timeout)  # type: ignore[no-untyped-call]

    def _create_pgmq_client(self) -> PGMQueue:
        pool = ConnectionPool(
            self.client.transport_options["conn_string"],
            kwargs={"autocommit": True},
            configure=_skip_disk_waits,
            min_size=1,
            num_workers=1,
            timeout=TIMEOUT_SECONDS,
            # Without this the pool backs off for minutes, long after the server is back.
            reconnect_timeout=TIMEOUT_SECONDS,
            open=True,
        )
        return Queue(pool=pool, conn_string=None, init_extension=False)

    def _get_notify_waiter(self) -> Any:
        if self._notify_waiter is None:
            self._notify_waiter = pgmq._NotifyWaiter(self.client.transport_options["conn_string"])
        return self._notify_waiter


def _skip_disk_waits(connection: psycopg.Connection) -> None:
    # A message only wakes a worker. If a crash loses it, the sweep finds the job.
    connection.execute("SET synchronous_commit = off")

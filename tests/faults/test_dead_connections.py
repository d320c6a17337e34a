import psycopg
from django.db import connection

from accounts.models import Bot
from ai_memory.runtime.broker import connection_string


def test_a_pool_full_of_dead_connections_serves_the_next_query(transactional_db):
    connection.close()
    idle = [connection.pool.getconn() for _ in range(8)]
    pids = [session.info.backend_pid for session in idle]
    for session in idle:
        connection.pool.putconn(session)
    with psycopg.connect(connection_string()) as admin:
        admin.execute("SELECT pg_terminate_backend(pid, 9000) FROM unnest(%s::int[]) pid", [pids])
    assert Bot.objects.count() == 0

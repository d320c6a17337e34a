"""Celery's broker: a pgmq queue in the service's own database, or CELERY_BROKER_URL."""

import os
from importlib.util import find_spec
from typing import Any

import psycopg
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from psycopg.conninfo import make_conninfo

QUEUE = "celery"
TIMEOUT_SECONDS = 1
# Django's own database options, which libpq would refuse.
DJANGO_OPTIONS = {"pool", "server_side_binding", "isolation_level", "assume_role"}
DJANGO_OPTIONS |= {"prepare_threshold", "cursor_factory"}


def outside_broker_url() -> str:
    url = os.environ.get("CELERY_BROKER_URL", "")
    if url and not url.startswith(("redis://", "rediss://", "redis+socket://", "sentinel://")):
        raise ImproperlyConfigured("CELERY_BROKER_URL must name Redis, as in redis://HOST:6379/0.")
    if url and not find_spec("redis"):
        raise ImproperlyConfigured(
            "CELERY_BROKER_URL needs the redis extra: pip install '.[redis]'"
        )
    return url


def connection_string(**overrides: Any) -> str:
    """The default database, as libpq names it."""
    database: dict[str, Any] = settings.DATABASES["default"]
    names = {"NAME": "dbname", "USER": "user", "PASSWORD": "password"}
    names |= {"HOST": "host", "PORT": "port"}
    address = {name: database[key] for key, name in names.items() if database.get(key)}
    options = {k: v for k, v in database.get("OPTIONS", {}).items() if k not in DJANGO_OPTIONS}
    return make_conninfo(**(address | options | overrides))


def transport_options() -> dict[str, Any]:
    """What makes a publisher give up quickly: a sweep finds the job that it could not announce."""
    if outside_broker_url():
        return {"max_retries": 0, "socket_connect_timeout": TIMEOUT_SECONDS}
    return {
        "max_retries": 0,
        "conn_string": connection_string(connect_timeout=2),
        "wait_time_seconds": 0,
        "notify_throttle_interval_ms": 0,
    }


def install_queue(session: psycopg.Connection) -> None:
    """Install pgmq's SQL, which cannot run twice: the caller holds the schema lock."""
    if outside_broker_url():
        return
    if not session.execute("SELECT FROM pg_namespace WHERE nspname = 'pgmq'").rowcount:
        from pgmq.install import get_embedded_install_sql

        with session.transaction():
            session.execute(get_embedded_install_sql().encode())
            session.execute("SELECT pgmq.create(%s)", [QUEUE])

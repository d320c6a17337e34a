"""The Celery app. Tasks only wake a worker: the database holds the work and its results."""

import logging.config
import os
from typing import Any

from celery import Celery, signals
from django.conf import settings

from ai_memory.runtime import broker

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "ai_memory.settings")

PGMQ_TRANSPORT = "ai_memory.runtime.transport:Transport"


class App(Celery):
    def connection_for_read(self, url: str | None = None, **kwargs: Any) -> Any:
        # Only a worker listens. A publisher that did would never read its notifications.
        options = {"use_notify": True, **(kwargs.pop("transport_options", None) or {})}
        return super().connection_for_read(url, transport_options=options, **kwargs)

    def connection_for_write(self, url: str | None = None, **kwargs: Any) -> Any:
        # Redis only: a worker's blocking read has to outlast this.
        options = {"socket_timeout": broker.TIMEOUT_SECONDS}
        options |= kwargs.pop("transport_options", None) or {}
        return super().connection_for_write(url, transport_options=options, **kwargs)


def defaults() -> dict[str, Any]:
    return {
        "broker_url": broker.outside_broker_url() or "pgmq://database",
        "broker_transport": None if broker.outside_broker_url() else PGMQ_TRANSPORT,
        "broker_transport_options": broker.transport_options(),
        "broker_connection_timeout": broker.TIMEOUT_SECONDS,
        "broker_pool_acquire_timeout": broker.TIMEOUT_SECONDS,
        "broker_connection_retry_on_startup": True,
        "broker_connection_max_retries": None,
        "task_default_queue": broker.QUEUE,
        "task_ignore_result": True,
        # One immediate retry replaces a connection that a restart of the broker left dead.
        "task_publish_retry_policy": {"max_retries": 1, "interval_start": 0, "interval_step": 0},
        "worker_enable_remote_control": False,
        # On pgmq, a worker that has used up its prefetch sits idle until the next poll.
        "worker_prefetch_multiplier": 64,
    }


@signals.setup_logging.connect
def log_as_django_does(**_: Any) -> None:
    logging.config.dictConfig(settings.LOGGING)
    logging.getLogger("celery.app.trace").addFilter(_drop_exception_text)


def _drop_exception_text(record: logging.LogRecord) -> bool:
    """Celery quotes a failed task's exception, which may quote a user. Its type is enough."""
    if isinstance(record.args, dict) and "exc" in record.args:
        record.args = record.args | {"exc": str(record.args["exc"]).partition("(")[0]}
    return True


def create_app(**options: Any) -> App:
    app = App("ai_memory", **options)
    app.config_from_object("django.conf:settings", namespace="CELERY")
    app.add_defaults(defaults)
    return app


app = create_app()
app.set_default()  # for `shared_task` in every thread, not only this one
app.autodiscover_tasks()
app.autodiscover_tasks(["memories.upkeep"])

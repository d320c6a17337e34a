"""The Celery app. Tasks only wake a worker: the database holds the work and its results."""

import os
from typing import Any

from celery import Celery

from ai_memory.runtime import broker

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "ai_memory.settings")

PGMQ_TRANSPORT = "ai_memory.runtime.transport:Transport"


class App(Celery):  # type: ignore[misc]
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
        "broker_url": broker.outside_broker_url() or "pgmq://",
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
        "worker_hijack_root_logger": False,
        # On pgmq, a worker that has used up its prefetch sits idle for two seconds.
        "worker_prefetch_multiplier": 256,
    }


def create_app(**options: Any) -> App:
    app = App("ai_memory", **options)
    app.config_from_object("django.conf:settings", namespace="CELERY")
    app.add_defaults(defaults)
    return app


app = create_app()
app.set_default()  # for `shared_task` in every thread, not only this one
app.autodiscover_tasks()

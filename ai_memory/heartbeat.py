"""A worker shows that it lives for as long as it is connected to the broker.

It does so from a thread of its own, so that a busy worker does not look dead.
"""

import logging
import threading
import uuid
from typing import Any

from celery import bootsteps
from django.db import DatabaseError, connection
from django.db.models.functions import Now

from ai_memory.models import HEARTBEAT_SECONDS, Heartbeat

logger = logging.getLogger(__name__)


class HeartbeatStep(bootsteps.StartStopStep):
    requires = ("celery.worker.consumer.tasks:Tasks",)

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent, **options)
        self.worker = uuid.uuid4()
        self.stopped = threading.Event()

    def start(self, parent: Any) -> None:
        self.stopped = threading.Event()
        threading.Thread(target=self._beat_until, args=[self.stopped], daemon=True).start()

    def stop(self, parent: Any) -> None:
        self.stopped.set()

    def shutdown(self, parent: Any) -> None:
        self.stopped.set()

    def _beat_until(self, stopped: threading.Event) -> None:
        while not stopped.is_set():
            try:
                if not Heartbeat.objects.filter(worker=self.worker).update(at=Now()):
                    Heartbeat.objects.exclude(pk__in=Heartbeat.objects.recent()).delete()
                    Heartbeat.objects.create(worker=self.worker, at=Now())
            except DatabaseError as error:
                logger.warning("A heartbeat was not recorded (%s).", type(error).__name__)
            finally:
                connection.close()
            stopped.wait(HEARTBEAT_SECONDS)

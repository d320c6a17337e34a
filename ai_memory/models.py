from datetime import timedelta

from django.db import models
from django.db.models.functions import Now

HEARTBEAT_SECONDS = 5


class HeartbeatQuerySet(models.QuerySet["Heartbeat"]):
    def recent(self) -> "HeartbeatQuerySet":
        return self.filter(at__gt=Now() - timedelta(seconds=4 * HEARTBEAT_SECONDS))


class Heartbeat(models.Model):
    """A worker's last sign of life, by the database's clock."""

    worker = models.UUIDField(primary_key=True)
    at = models.DateTimeField()

    objects = HeartbeatQuerySet.as_manager()

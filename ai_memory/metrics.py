"""`/metrics`, for Prometheus. No label names a user.

Requests are counted in files that the web processes of one command share (see `run_web`). All
else is read from the database, and so describes the whole deployment.
"""

import os
from collections.abc import Iterator

from django.conf import settings
from django.db import DatabaseError
from django.db.models import Count, Min, Sum
from django.db.models.functions import Now
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from prometheus_client import (
    CONTENT_TYPE_PLAIN_0_0_4,
    REGISTRY,
    CollectorRegistry,
    Counter,
    Histogram,
    Metric,
    generate_latest,
)
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from ai_memory.models import Heartbeat
from memories.models import DailyCount, Flag, Job, JobStatus

REQUESTS = Counter("ai_memory_requests", "Requests answered.", ["method", "route", "status"])
DURATIONS = Histogram(
    "ai_memory_request_seconds",
    "Time from a request's arrival to the end of its answer.",
    ["method", "route"],
    buckets=[0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30],
)


def count_request(method: str, route: str, status: int, seconds: float) -> None:
    REQUESTS.labels(method, route, status).inc()
    DURATIONS.labels(method, route).observe(seconds)


def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_KEY:
        raise Http404
    given = request.headers.get("Authorization", "")
    if not constant_time_compare(given, f"Bearer {settings.METRICS_KEY}"):
        detail = "Send the header `Authorization: Bearer KEY`, with AI_MEMORY_METRICS_KEY."
        return JsonResponse({"detail": detail}, status=401, headers={"WWW-Authenticate": "Bearer"})
    registry = CollectorRegistry()
    registry.register(Deployment())
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(REGISTRY)
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_PLAIN_0_0_4)


class Deployment(Collector):
    def collect(self) -> list[Metric]:
        try:
            found = [*_backlog(), _events()]
        except DatabaseError:
            found = []
        return [_gauge("database_up", "Whether the database answered.", bool(found)), *found]


def _backlog() -> Iterator[Metric]:
    pending = Job.objects.filter(status=JobStatus.PENDING).aggregate(
        count=Count("*"), age=Now() - Min("created_at")
    )
    age = pending["age"].total_seconds() if pending["count"] else 0
    failed = Job.objects.filter(status=JobStatus.FAILED)
    yield _gauge("workers", "Workers with a recent heartbeat.", Heartbeat.objects.recent().count())
    yield _gauge("jobs_pending", "Jobs that wait or run.", pending["count"])
    yield _gauge("oldest_job_seconds", "Age of the oldest pending job.", age)
    yield _gauge("jobs_failed", "Failed jobs that can be replayed.", failed.count())
    yield _gauge(
        "flags_open", "Flags awaiting review.", Flag.objects.filter(closed_at=None).count()
    )


def _events() -> Metric:
    family = CounterMetricFamily(
        "ai_memory_events", "The dashboard's counts, over all days.", labels=["bot", "event"]
    )
    for bot, event, count in DailyCount.objects.values_list("bot", "name").annotate(Sum("count")):
        family.add_metric([str(bot), event], count)
    return family


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"ai_memory_{name}", meaning, value)

"""What load balancers and monitors ask. It needs no key, and takes any host name."""

from django.db import DatabaseError, connection
from django.http import HttpRequest, JsonResponse

from ai_memory.models import Heartbeat

PROBES = {"/healthz", "/readyz", "/metrics"}


def healthz(request: HttpRequest) -> JsonResponse:
    """This process can answer: it recalls, and it stores messages for a worker."""
    try:
        connection.ensure_connection()
    except DatabaseError:
        return _verdict(database=False)
    return _verdict(database=True)


def readyz(request: HttpRequest) -> JsonResponse:
    """Messages also become memories."""
    try:
        return _verdict(database=True, worker=Heartbeat.objects.recent().exists())
    except DatabaseError:
        return _verdict(database=False, worker=False)


def _verdict(**parts: bool) -> JsonResponse:
    if all(parts.values()):
        return JsonResponse({"status": "ok", **parts})
    return JsonResponse({"status": "unavailable", **parts}, status=503)

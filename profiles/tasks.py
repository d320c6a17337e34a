import threading

from celery import shared_task
from django.conf import settings

from profiles.sweep import rebuild_stale_profiles

# A slow LLM must leave threads for messages.
_places = threading.BoundedSemaphore(max(1, settings.WORKER_THREADS // 2))


@shared_task
def rebuild_profiles(catch_up: bool = False) -> None:
    if not _places.acquire(blocking=False):
        return
    try:
        more = rebuild_stale_profiles(catch_up=catch_up)
    finally:
        _places.release()
    if more:
        rebuild_profiles.delay(catch_up)


@shared_task
def catch_up_profiles() -> None:
    rebuild_profiles(catch_up=True)

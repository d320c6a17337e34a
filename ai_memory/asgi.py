"""The web process. Django's synchronous views run on a fixed pool of threads."""

import os
from typing import Any

from a2wsgi import WSGIMiddleware
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from django.utils import timezone

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "ai_memory.settings")


def warm_up() -> None:
    """Load the views, the model and the dictionaries now, not during someone's first recall."""
    from memories.providers.minilm import local_embedder
    from memories.recall.query import Query

    get_resolver().check()
    Query.parse("hello 你好", embedder=local_embedder(), now=timezone.now())


threaded = WSGIMiddleware(get_wsgi_application(), workers=settings.WEB_THREADS)
warm_up()


async def application(scope: Any, receive: Any, send: Any) -> None:
    async def next_event() -> Any:  # a2wsgi needs a coroutine, and granian gives a bare awaitable
        return await receive()

    await threaded(scope, next_event, send)

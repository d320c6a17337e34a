"""The web process. Django's views run on a fixed pool of threads, the chat proxy on the loop."""

import os
from typing import Any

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


def build_application() -> Any:
    """It runs before the fork, so it may start no thread, loop or connection."""
    views = get_wsgi_application()
    # These import models, which needs Django to be set up.
    from ai_memory.bridge import on_threads
    from ai_memory.lanes import in_lanes
    from ai_memory.observing import observed
    from ai_memory.proxy.app import proxy

    threaded = in_lanes(on_threads(views, settings.WEB_THREADS))

    async def route(scope: Any, receive: Any, send: Any) -> None:
        async def next_event() -> Any:  # a2wsgi needs a coroutine; granian gives a bare awaitable
            return await receive()

        handler = proxy if scope["path"].startswith("/openai/") else threaded
        await handler(scope, next_event, send)

    warm_up()
    return observed(route)


application = build_application()

"""Which names the service answers to, and what it calls itself behind a TLS proxy."""

from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse

from ai_memory.headers import View
from ai_memory.health import PROBES

UNKNOWN_HOST = "This host name is not the one in AI_MEMORY_ORIGIN, nor in AI_MEMORY_ALLOWED_HOSTS."


def check_host(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path not in PROBES:  # which come by IP address
            try:
                request.get_host()
            except DisallowedHost:
                return JsonResponse({"detail": UNKNOWN_HOST}, status=400)
        if settings.SECURE_PROXY_SSL_HEADER and request.is_secure():
            # Proxies drop the port or put in their upstream's name, and links would follow.
            request.META["HTTP_HOST"] = urlsplit(settings.ORIGIN).netloc
        return get_response(request)

    return middleware

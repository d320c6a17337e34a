"""Pages show times in the browser's zone, which static/js/base.js leaves in a cookie."""

from functools import cache
from zoneinfo import available_timezones

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from ai_memory.headers import View

known_zones = cache(available_timezones)


def use_browser_zone(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        zone = request.COOKIES.get("time_zone")
        if not zone or zone not in known_zones():
            return get_response(request)
        with timezone.override(zone):
            return get_response(request)

    return middleware

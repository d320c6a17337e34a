"""Which bot is calling."""

from typing import TYPE_CHECKING, Any

from django.conf import settings
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, Throttled
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from accounts.keys import bot_for_key
from accounts.models import Bot
from ai_memory import rate_limit
from ai_memory.logs import current_visit

if TYPE_CHECKING:  # DRF's views import this module
    from rest_framework.views import APIView


def admit(key: str) -> Bot:
    """The key's bot, within the key's rate limit. A refusal for haste costs no query."""
    if not rate_limit.spend(key):
        current_visit().bot = rate_limit.last_bot_of(key)
        raise Throttled(1, f"This API key may make {settings.RATE_LIMIT:,} requests a second.")
    if (bot := bot_for_key(key)) is None:
        raise AuthenticationFailed("This API key is unknown or revoked.")
    rate_limit.start_counting(key, bot.pk)
    current_visit().bot = bot.pk
    return bot


class KeyAuthentication(BaseAuthentication):
    scheme = "Bearer"

    def authenticate(self, request: Request) -> tuple[None, Bot]:
        scheme, _, key = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != self.scheme.lower():
            raise AuthenticationFailed(f"Send the header `Authorization: {self.scheme} KEY`.")
        return None, admit(key.strip())

    def authenticate_header(self, request: Request) -> str:
        return self.scheme


class KeyScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = KeyAuthentication
    name = "apiKey"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class HasKey(BasePermission):
    def has_permission(self, request: Request, view: "APIView") -> bool:
        return request.auth is not None

"""Which bot is calling."""

from typing import TYPE_CHECKING, Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from accounts.keys import bot_for_key
from accounts.models import Bot

if TYPE_CHECKING:  # DRF's views import this module
    from rest_framework.views import APIView


class KeyAuthentication(BaseAuthentication):
    scheme = "Bearer"

    def authenticate(self, request: Request) -> tuple[None, Bot]:
        scheme, _, key = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != self.scheme.lower():
            raise AuthenticationFailed(f"Send the header `Authorization: {self.scheme} KEY`.")
        if (bot := bot_for_key(key.strip())) is None:
            raise AuthenticationFailed("This API key is unknown or revoked.")
        return None, bot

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

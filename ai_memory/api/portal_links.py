from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.portal import create_link
from ai_memory.api import requests
from ai_memory.api.base import BotView

Link = inline_serializer(
    "PortalLink", {"url": serializers.URLField(), "expires_at": serializers.DateTimeField()}
)


class PortalLinks(BotView):
    @extend_schema(request=requests.AboutUser, responses={201: Link})
    def post(self, request: Request) -> Response:
        """A link that signs this user in to their memory manager. It works once, for 15 minutes."""
        self.body(requests.AboutUser)
        return Response(create_link(user=self.user_for_writing())._asdict(), status=201)

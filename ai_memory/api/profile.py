from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from ai_memory.api import replies, requests
from ai_memory.api.base import BotView
from profiles.selectors import supported_tags, tag_json


class Tag(replies.Label):
    memory_ids = serializers.ListField(child=serializers.UUIDField())


class Profile(replies.Reply):
    tags = Tag(many=True)


class ProfileDetail(BotView):
    @extend_schema(parameters=[requests.AboutUser], responses=Profile)
    def get(self, request: Request) -> Response:
        """At most ten tags, each with the memories that it rests on."""
        self.query(requests.AboutUser)
        user = self.known_user()
        return Response({"tags": [tag_json(tag) for tag in supported_tags(user)] if user else []})

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from ai_memory.api.base import BotView
from ai_memory.api.fields import Text
from ai_memory.api.requests import AboutUser
from memories.models import Rating
from review.feedback import MAX_COMMENT, rate_recall


class Verdict(AboutUser):
    recall_id = serializers.UUIDField(help_text="Of the recall that the rated answer used.")
    rating = serializers.ChoiceField(Rating.values)
    comment = Text(max_length=MAX_COMMENT, allow_blank=True, default="")


class Flagged(serializers.Serializer[Any]):
    flagged = serializers.ListField(child=serializers.UUIDField(), help_text="Memory ids.")


class Feedback(BotView):
    @extend_schema(request=Verdict, responses={201: Flagged})
    def post(self, request: Request) -> Response:
        """Rate an answer. A bad rating sends every memory of its recall to review."""
        data = self.body(Verdict)
        user = self.known_user()
        return Response({"flagged": rate_recall(user=user, **data) if user else []}, 201)

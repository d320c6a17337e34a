from typing import Any

from django.db import transaction
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import EndUser
from accounts.users import rename_user, set_paused
from ai_memory.api import replies, requests
from ai_memory.api.base import BotView
from memories import erasure
from memories.export import export_user
from profiles.removal import remove_tag


@extend_schema(parameters=[requests.AboutUser], responses=replies.User)
class UserDetail(BotView):
    def get(self, request: Request) -> Response:
        self.query(requests.AboutUser)
        return Response(_user_json(self.known_user() or EndUser(external_id=self.user_id)))

    @extend_schema(request=requests.UserEdit)
    def patch(self, request: Request) -> Response:
        """Pause or resume a user's memory, or change their id."""
        self.query(requests.AboutUser)
        data = self.body(requests.UserEdit)
        with transaction.atomic():
            user = self.user_for_writing()
            if "paused" in data:
                set_paused(user=user, paused=data["paused"])
            if "new_user_id" in data:
                rename_user(user=user, external_id=data["new_user_id"])
        return Response(_user_json(user))


class Erase(BotView):
    @extend_schema(request=requests.Erase, responses=replies.Erased)
    def post(self, request: Request) -> Response:
        """Erase a whole user, a subject, a tag or a conversation, at once and for good."""
        data = self.body(requests.Erase)
        if (user := self.known_user()) is None:
            count = 0
        elif data.pop("all", False):
            count = erasure.erase_user(user=user, actor="@bot")
        elif "subject" in data:
            count = erasure.erase_subject(user=user, actor="@bot", **data)
        elif "tag_id" in data:
            count = remove_tag(user=user, actor="@bot", **data)
        else:
            count = erasure.erase_conversation(user=user, actor="@bot", **data)
        return Response({"erased": count})


class Export(BotView):
    @extend_schema(parameters=[requests.AboutUser], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """All that is held about the user, stored messages included."""
        self.query(requests.AboutUser)
        return Response(export_user(self.known_user() or EndUser(external_id=self.user_id)))


def _user_json(user: EndUser) -> dict[str, Any]:
    count = user.memories.active().count() if user.pk else 0
    return {"user_id": user.external_id, "paused": user.paused, "memory_count": count}

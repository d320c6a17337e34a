from typing import Any
from uuid import UUID

from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.serializers import Serializer

from ai_memory.api.access import KeyAuthentication
from ai_memory.api.base import BotView
from ai_memory.mem0.filters import select
from ai_memory.mem0.requests import NoOptions
from memories.models import Memory


class TokenAuthentication(KeyAuthentication):
    scheme = "Token"


class Mem0View(BotView):
    authentication_classes = [TokenAuthentication]
    schema = None  # it is mem0's protocol, not part of our own reference
    posts_take_a_query = True
    query_shape: type[Serializer[Any]] = NoOptions

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.parameters = self.query(self.query_shape)

    def choose(self, *conditions: dict[str, Any]) -> dict[str, Any]:
        """Settle whose memories the call is about, and return our filters for them."""
        named = {"user_id": self.user_id} if hasattr(self, "user_id") else {}
        selection = select(named, *conditions)
        self.user_id = selection.user_id
        return selection.filters

    def memory(self, id: UUID) -> Memory:
        """These calls name no user, so the bot is the boundary."""
        ours = Memory.objects.light().select_related("user__bot").filter(user__bot=self.bot)
        if (memory := ours.filter(pk=id).first()) is None:
            raise NotFound("There is no memory with this id.")
        return memory

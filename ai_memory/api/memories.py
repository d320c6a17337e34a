from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.pagination import CursorPagination
from rest_framework.request import Request
from rest_framework.response import Response

from ai_memory.api import replies, requests
from ai_memory.api.base import BotView
from memories.erasure import erase_memories
from memories.history import history_of
from memories.models import Memory
from memories.recall.filters import filtered
from memories.shapes import memory_json
from memories.writing.direct import edit_memory, store_memories


class NewestFirst(CursorPagination):
    ordering = "-seq"
    page_size = 100
    page_size_query_param = "page_size"


class MemoryList(BotView):
    @extend_schema(
        operation_id="memories_list", parameters=[requests.Listing], responses=replies.MemoryPage
    )
    def get(self, request: Request) -> Response:
        """A user's memories, newest first."""
        data = self.query(requests.Listing)
        filters = {name: data[name] for name in data.keys() - {"cursor", "page_size"}}
        user = self.known_user()
        memories = filtered(user, filters).light() if user else Memory.objects.none()
        pages = NewestFirst()
        page = pages.paginate_queryset(memories, request) or []
        return pages.get_paginated_response([memory_json(memory) for memory in page])

    @extend_schema(request=requests.NewMemories, responses={201: replies.Memories})
    def post(self, request: Request) -> Response:
        """Store memories as given. Secrets are masked; there is no gate and no hold."""
        data = self.body(requests.NewMemories)
        stored = store_memories(user=self.user_for_writing(), items=data["memories"])
        return Response({"results": [memory_json(memory) for memory in stored]}, 201)


class OneMemory(BotView):
    def memory(self, id: UUID) -> Memory:
        self.query(requests.AboutUser)
        return self.existing_user().memories.light().get(pk=id)


@extend_schema(parameters=[requests.AboutUser])
class MemoryDetail(OneMemory):
    @extend_schema(responses=replies.Memory)
    def get(self, request: Request, id: UUID) -> Response:
        return Response(memory_json(self.memory(id)))

    @extend_schema(request=requests.MemoryEdit, responses=replies.Memory)
    def patch(self, request: Request, id: UUID) -> Response:
        """Edit a memory. It keeps its id, and its version rises."""
        memory, values = self.memory(id), self.body(requests.MemoryEdit)
        version = values.pop("version", None)
        edited = edit_memory(user=memory.user, memory_id=id, values=values, version=version)
        return Response(memory_json(edited))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        """Erase a memory at once, with its older versions."""
        erase_memories(user=self.memory(id).user, ids=[id], actor="@bot")
        return Response(status=204)


class MemoryHistory(OneMemory):
    @extend_schema(parameters=[requests.AboutUser], responses=replies.Memories)
    def get(self, request: Request, id: UUID) -> Response:
        """Every version, oldest first: edits, and what replaced what."""
        return Response({"results": history_of(self.memory(id))})

"""mem0's `search`, `get_all` and `history`, and the ping that its client starts with."""

from dataclasses import replace
from typing import Any
from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from ai_memory.mem0 import requests
from ai_memory.mem0.base import Mem0View
from ai_memory.mem0.shapes import history_shape, memory_shape, scored_shapes
from memories.models import Memory
from memories.recall.filters import filtered
from memories.recall.service import search
from memories.writing.masking import mask


class Ping(Mem0View):
    def get(self, request: Request) -> Response:
        """The client insists on both ids. It would send an e-mail address on to its telemetry."""
        return Response({"status": "ok", "org_id": "ai-memory", "project_id": str(self.bot.pk)})


class Search(Mem0View):
    def post(self, request: Request) -> Response:
        data = self.body(requests.Search)
        filters, hits = self.choose(*_conditions(data)), []
        if (user := self.known_user()) and not user.paused:
            query = mask(data["query"])
            found = search(user=user, query=query, limit=data["top_k"], filters=filters)
            # The last digits vary with `top_k`, and a caller may reuse a score as its threshold.
            hits = [replace(hit, evidence=round(hit.evidence, 4)) for hit in found.hits]
            hits = [hit for hit in hits if hit.evidence >= data["threshold"]]
        return Response({"results": scored_shapes(hits, self.user_id)})


class GetAll(Mem0View):
    query_shape = requests.Page

    def post(self, request: Request) -> Response:
        filters = self.choose(*_conditions(self.body(requests.GetAll)))
        user = self.known_user()
        memories = filtered(user, filters).light() if user else Memory.objects.none()
        page, size, count = self.parameters["page"], self.parameters["page_size"], memories.count()
        shown = memories.order_by("-seq")[(page - 1) * size : page * size]
        return Response(
            {
                "count": count,
                "next": self._link(page + 1) if page * size < count else None,
                "previous": self._link(page - 1) if page > 1 else None,
                "results": [memory_shape(memory, self.user_id) for memory in shown],
            }
        )

    def _link(self, page: int) -> str:
        return replace_query_param(self.request.build_absolute_uri(), "page", page)


class History(Mem0View):
    def get(self, request: Request, id: UUID) -> Response:
        return Response(history_shape(self.memory(id)))


def _conditions(data: dict[str, Any]) -> list[dict[str, Any]]:
    """The filters, and the options that are filters by another name."""
    conditions = [data["filters"]]
    conditions += [{name: data[name]} for name in ("categories", "metadata") if name in data]
    for name, operator in (("start_date", "gte"), ("end_date", "lte")):
        if name in data:
            conditions.append({"created_at": {operator: data[name]}})
    return conditions

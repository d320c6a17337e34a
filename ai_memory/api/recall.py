from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from ai_memory.api import replies, requests
from ai_memory.api.base import BotView
from memories.recall.service import Found, Hit, search
from memories.shapes import memory_json
from memories.writing.masking import mask
from profiles.briefing import brief


class Recall(BotView):
    @extend_schema(request=requests.Recall, responses=replies.Briefing)
    def post(self, request: Request) -> Response:
        """The few memories that matter for the next reply, and a prompt block that holds them."""
        data = self.body(requests.Recall)
        briefing = brief(user=self.known_user(), **data)
        found, explain = briefing.found, data["explain"]
        reply = {
            "recall_id": briefing.recall_id,
            "prompt": briefing.prompt,
            "tokens": briefing.tokens,
            "core": [memory_json(memory) for memory in found.core],
            "memories": [_hit_json(hit, explain) for hit in found.hits],
            "profile": [{"id": tag.pk, "label": tag.label} for tag in briefing.tags],
            "conversation": briefing.window,
            "degraded": found.degraded,
        }
        if explain:
            reply["left_out"] = [_hit_json(hit, explain) for hit in found.passed_over]
        return Response(reply)


class Search(BotView):
    @extend_schema(request=requests.Search, responses=replies.SearchResults)
    def post(self, request: Request) -> Response:
        """The ranking alone: no threshold and no side effect."""
        data = self.body(requests.Search)
        explain, found = data.pop("explain"), Found()
        if (user := self.known_user()) and not user.paused:
            found = search(user=user, query=mask(data.pop("query")), **data)
        results = [_hit_json(hit, explain) for hit in found.hits]
        return Response({"results": results, "degraded": found.degraded})


def _hit_json(hit: Hit, explain: bool) -> dict[str, Any]:
    shown = memory_json(hit.memory) | {"score": hit.score}
    if explain:
        why = hit.left_out or None
        shown["explain"] = {"evidence": hit.evidence, "parts": hit.parts, "left_out": why}
    return shown

"""mem0's `add`, and the event that tells how it ended."""

from typing import Any
from uuid import UUID

from django.utils import timezone
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from ai_memory.mem0 import requests
from ai_memory.mem0.base import Mem0View
from ai_memory.mem0.filters import IDS
from ai_memory.mem0.shapes import JOB_STATUSES, change_shape, event_shape
from memories.models import Job, Role
from memories.models.memory import MAX_CONTENT
from memories.shapes import memory_json
from memories.writing.direct import store_memories
from memories.writing.intake import Incoming, receive_messages
from memories.writing.masking import mask_dialogue, mask_json


class Add(Mem0View):
    def post(self, request: Request) -> Response:
        data = self.body(requests.Add)
        scope = self.choose(data["filters"], {name: data[name] for name in data.keys() & IDS})
        details = {
            "conversation_id": scope.get("conversation_id", ""),
            "metadata": data["metadata"] | scope.get("metadata", {}),
            "valid_until": data["expiration_date"],
        }
        messages = [
            Incoming(m["role"], m["content"] or "", m.get("id", ""), m.get("at", data["timestamp"]))
            for m in data["messages"]
        ]
        if not data["infer"]:
            return Response(self._store_as_given(messages, details))
        job = receive_messages(user=self.user_for_writing(), messages=messages, **details)
        return Response({"status": JOB_STATUSES[job.status], "event_id": job.pk})

    def _store_as_given(self, messages: list[Incoming], details: dict[str, Any]) -> dict[str, Any]:
        start = timezone.now()
        for place, message in enumerate(messages):
            if message.role in Role.values and len(message.content) > MAX_CONTENT:
                limit = f"Without `infer` it is one memory, of at most {MAX_CONTENT:,} characters."
                raise ValidationError({f"messages[{place}].content": limit})
        kept = [message for message in messages if message.role in Role.values and message.content]
        metadata = mask_json(details["metadata"], beside="\n".join(m.content for m in kept))
        items = [
            {**details, "content": text, "at": message.at, "metadata": metadata}
            for message, text in zip(
                kept, mask_dialogue((m.role, m.content) for m in kept), strict=True
            )
        ]
        results = [
            change_shape("created" if m.created_at >= start else "repeated", memory_json(m))
            for m in store_memories(user=self.user_for_writing(), items=items)
        ]
        return {"status": "SUCCEEDED", "event_id": None, "results": results}


class Event(Mem0View):
    def get(self, request: Request, id: UUID) -> Response:
        return Response(event_shape(Job.objects.get(pk=id, user__bot=self.bot)))

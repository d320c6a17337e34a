"""mem0's calls on one memory, and its deletions."""

from typing import Any
from uuid import UUID

from django.utils import timezone
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.errors import Conflict
from accounts.models import EndUser
from ai_memory.lanes import step_aside
from ai_memory.mem0 import requests
from ai_memory.mem0.base import Mem0View
from ai_memory.mem0.filters import LABELS
from ai_memory.mem0.shapes import memory_shape
from memories.erasure import erase_conversation, erase_memories, erase_user
from memories.flags import flag
from memories.holds import hold_memories
from memories.models import FlagReason, HoldReason, JobStatus, Status
from memories.recall.filters import filtered
from memories.writing.direct import edit_memory
from memories.writing.queue import wait_for

ACTOR = "@bot"


class OneMemory(Mem0View):
    query_shape = requests.Delete

    def get(self, request: Request, id: UUID) -> Response:
        memory = self.memory(id)
        return Response(memory_shape(memory, memory.user.external_id))

    def put(self, request: Request, id: UUID) -> Response:
        memory, data = self.memory(id), self.body(requests.Update)
        values: dict[str, Any] = {}
        if "text" in data:
            values["content"] = data["text"]
        if "metadata" in data:
            labels = {key: ids for key, ids in memory.metadata.items() if key in LABELS.values()}
            values["metadata"] = data["metadata"] | labels
        if "timestamp" in data:
            values["said_at"] = values["last_said_at"] = min(data["timestamp"], timezone.now())
        if "expiration_date" in data:
            values["valid_until"] = data["expiration_date"]
        edited = edit_memory(user=memory.user, memory_id=id, values=values)
        return Response(memory_shape(edited, memory.user.external_id))

    def delete(self, request: Request, id: UUID) -> Response:
        erase_memories(user=self.memory(id).user, ids=[id], actor=ACTOR)
        return _erased(1)


class DeleteAll(Mem0View):
    query_shape = requests.DeleteAll

    def delete(self, request: Request) -> Response:
        filters = self.choose(self.parameters.pop("filters", {}), self.parameters)
        user = self.known_user()
        return _erased(_erase_matching(user, filters) if user else 0)


class DeleteUser(Mem0View):
    def delete(self, request: Request, name: str) -> Response:
        self.choose({"user_id": name})
        user = self.known_user()
        return _erased(erase_user(user=user, actor=ACTOR) if user else 0)


class Feedback(Mem0View):
    def post(self, request: Request) -> Response:
        data = self.body(requests.Feedback)
        memory, comment = self.memory(data["memory_id"]), data["feedback_reason"]
        if data["feedback"] != "POSITIVE":
            flag(user=memory.user, memories=[memory], reason=FlagReason.BAD_RATING, comment=comment)
            if self.bot.hold_on_bad_rating:
                hold_memories(user=memory.user, ids=[memory.pk], reason=HoldReason.BAD_RATING)
        return Response({"id": memory.pk, "feedback": data["feedback"], "feedback_reason": comment})


def _erase_matching(user: EndUser, filters: dict[str, Any]) -> int:
    if not filters:
        return erase_user(user=user, actor=ACTOR)
    if filters.keys() == {"conversation_id"}:
        return erase_conversation(user=user, actor=ACTOR, **filters)
    # A filter cannot see the memories that waiting messages are about to become.
    if job := user.jobs.filter(status=JobStatus.PENDING).order_by("created_at").last():
        step_aside()
        wait_for(job)
        if job.status == JobStatus.PENDING:
            raise Conflict("This user's messages are still being read; try again.")
    matching = [filtered(user, filters | {"status": status}) for status in Status.values]
    ids = [key for memories in matching for key in memories.values_list("pk", flat=True)]
    return erase_memories(user=user, ids=ids, actor=ACTOR)


def _erased(count: int) -> Response:
    """Never a 204: the client reads JSON from every reply."""
    return Response({"message": f"Memories erased: {count}.", "erased": count})

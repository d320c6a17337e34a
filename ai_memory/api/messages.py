from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from ai_memory.api import replies, requests
from ai_memory.api.base import BotView
from ai_memory.lanes import step_aside
from memories.models import JobStatus
from memories.shapes import job_json
from memories.writing.intake import Incoming, receive_messages
from memories.writing.queue import replay_job, wait_for


class Messages(BotView):
    @extend_schema(request=requests.Messages, responses={200: replies.Job, 202: replies.Job})
    def post(self, request: Request) -> Response:
        """Hand over what was said. A worker decides what to remember."""
        data = self.body(requests.Messages)
        job = receive_messages(
            user=self.user_for_writing(),
            messages=[Incoming(**m | {"content": m["content"] or ""}) for m in data["messages"]],
            conversation_id=data["conversation_id"],
            remember=data["remember"],
            metadata=data["metadata"],
        )
        if data["wait"]:
            step_aside()
            wait_for(job)
        finished = data["wait"] and job.status != JobStatus.PENDING
        return Response(job_json(job), 200 if finished else 202)


class JobDetail(BotView):
    @extend_schema(parameters=[requests.AboutUser], responses=replies.Job)
    def get(self, request: Request, id: UUID) -> Response:
        """What became of one call's messages."""
        self.query(requests.AboutUser)
        return Response(job_json(self.existing_user().jobs.get(pk=id)))


class JobReplay(BotView):
    @extend_schema(request=requests.AboutUser, responses={202: replies.Job})
    def post(self, request: Request, id: UUID) -> Response:
        """Run a failed job again."""
        self.body(requests.AboutUser)
        job = self.existing_user().jobs.get(pk=id)
        replay_job(job=job)
        return Response(job_json(job), 202)

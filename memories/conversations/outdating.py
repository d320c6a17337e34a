"""A summary must not go on saying what its memories no longer say."""

from collections.abc import Sequence

from django.db.models import Q

from accounts.models import EndUser
from memories.models import Conversation, Memory, Status
from memories.traces import Traces


def conversation_ids(memories: Sequence[Memory]) -> set[str]:
    return {source["conversation_id"] for memory in memories for source in memory.sources} - {None}


def strike_from_summary(conversation: Conversation, traces: Traces) -> None:
    lines = conversation.summary.splitlines()
    conversation.summary = "\n".join(line for line in lines if not traces.found_in(line))


def outdate_summaries(user: EndUser, retired: Sequence[Memory]) -> list[Memory]:
    """Strike the memories from rolling summaries, and return the summary events to withdraw.

    Those conversations count as unfinished again, so their events are written anew.
    """
    retired = [m for m in retired if not m.summary_of_id and m.status != Status.EXPIRED]
    said_in = conversation_ids(retired)
    withheld = [m for m in retired if m.status in (Status.HELD, Status.TRASHED)]
    if not (said_in or withheld):
        return []
    traces, secret = Traces(retired), Traces(withheld)
    own = Q(external_id__in=said_in)
    for conversation in user.conversations.filter(Q() if withheld else own).exclude(summary=""):
        # Where it was said, an LLM may have reworded it: one shared word strikes a line.
        is_stale = traces.touches if conversation.external_id in said_in else secret.found_in
        lines = conversation.summary.splitlines()
        if len(kept := [line for line in lines if not is_stale(line)]) < len(lines):
            conversation.summary = "\n".join(kept)
            conversation.save(update_fields=["summary"])

    events = user.memories.light().filter(status=Status.ACTIVE, summary_of__isnull=False)
    if not withheld:
        events = events.filter(summary_of__external_id__in=said_in)
    stale = [e for e in events if conversation_ids([e]) & said_in or secret.found_in(e.content)]
    Conversation.objects.filter(event__in=stale).update(finished=False)
    return stale

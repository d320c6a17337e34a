"""A summary must not go on saying what its memories no longer say."""

from collections.abc import Sequence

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
    conversations = list(user.conversations.filter(external_id__in=said_in))
    traces = Traces(retired)
    for conversation in conversations:
        strike_from_summary(conversation, traces)
        conversation.save(update_fields=["summary"])

    keys = {conversation.pk for conversation in conversations}
    events = user.memories.light().filter(status=Status.ACTIVE, summary_of__isnull=False)
    if not withheld:
        events = events.filter(summary_of__in=keys)
    secret = Traces(withheld)
    stale = [e for e in events if e.summary_of_id in keys or secret.found_in(e.content)]
    Conversation.objects.filter(event__in=stale).update(finished=False)
    return stale

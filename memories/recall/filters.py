"""Structured filters, the same for listing and for search."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Q
from django.db.models.functions import Coalesce, TruncDate

from accounts.models import EndUser
from memories.models import Status
from memories.models.memory import MemoryQuerySet
from memories.vocabulary import load_vocabulary

LOOKUPS = {
    "kind": "kind",
    "sentiment": "sentiment",
    "core": "core",
    "subject": "subject",
    "attribute": "attribute",
    "metadata": "metadata__contains",
    "date_from": "day__gte",
    "date_to": "day__lte",
    "said_after": "said_at__gte",
    "said_before": "said_at__lt",
}


def filtered(user: EndUser, filters: Mapping[str, Any]) -> MemoryQuerySet:
    """Beside those in `LOOKUPS`: `conversation_id`, and `status`, which defaults to active."""
    filters = dict(filters)
    memories = user.memories.with_status(filters.pop("status", Status.ACTIVE))
    if "conversation_id" in filters:
        memories = memories.said_in(filters.pop("conversation_id"))
    vocabulary = load_vocabulary(user.bot.vocabulary)
    for name, key_of in (("subject", vocabulary.subject), ("attribute", vocabulary.attribute)):
        if name in filters:
            filters[name] = key_of(filters[name])
    condition = Q(**{LOOKUPS[name]: value for name, value in filters.items()})
    return memories.alias(day=Coalesce("event_date", TruncDate("said_at"))).filter(condition)

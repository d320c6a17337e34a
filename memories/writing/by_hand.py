"""What end users type or upload on a page. They need no gate, but they may not instruct the bot."""

from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from django.utils import timezone

from accounts.models import EndUser
from memories.changes import changing
from memories.models import HoldReason, Memory
from memories.vocabulary import load_vocabulary
from memories.writing.direct import draft_from, edit_memory, refuse_if_paused
from memories.writing.indexing import make_searchable, search_text
from memories.writing.local.extractor import extract
from memories.writing.local.sensitivity import sensitivities
from memories.writing.masking import mask
from memories.writing.proposals import Utterance
from memories.writing.reconcile import Reconciler

DESCRIPTION = ("kind", "subject", "attribute", "value", "sentiment", "trigger")


def add_by_hand(
    *,
    user: EndUser,
    items: Sequence[Mapping[str, Any]],
    hold_sensitive: bool = False,
    erasures: int | None = None,
) -> list[Memory]:
    """Items are as for `store_memories`. Typing something sensitive here is the user's yes."""
    refuse_if_paused(user)
    vocabulary = load_vocabulary(user.bot.vocabulary)
    texts = [mask(item["content"]) for item in items]
    drafts = [
        draft_from(description | dict(item), vocabulary)
        for item, description in zip(items, _describe(user, texts, "valid_until"), strict=True)
    ]
    for draft, reason in zip(drafts, sensitivities([*map(search_text, drafts)]), strict=True):
        if hold_sensitive or reason == HoldReason.INSTRUCTION:
            draft.hold_reason = reason
    make_searchable(user, drafts)
    with changing(user, erasures=erasures) as changes:
        refuse_if_paused(user)
        reconciler = Reconciler(changes, drafts)
        return [reconciler.take(draft) for draft in drafts]


def reword_by_hand(*, user: EndUser, memory_id: UUID, content: str, version: int) -> Memory:
    text = mask(content)
    [description], [reason] = _describe(user, [text]), sensitivities([text])
    return edit_memory(
        user=user,
        memory_id=memory_id,
        values={"subject": "", "attribute": "", "value": "", **description, "content": text},
        version=version,
        hold=reason if reason == HoldReason.INSTRUCTION else "",
    )


def _describe(user: EndUser, texts: Sequence[str], *also: str) -> list[dict[str, Any]]:
    """Kind and triple, for each text that states exactly one thing."""
    utterances = [Utterance(text, timezone.localtime()) for text in texts]
    found: list[list[dict[str, Any]]] = [[] for _ in texts]
    for proposal in extract(utterances, load_vocabulary(user.bot.vocabulary)).proposals:
        description = {name: getattr(proposal, name) for name in (*DESCRIPTION, *also)}
        found[proposal.utterance].append(description)
    return [descriptions[0] if len(descriptions) == 1 else {} for descriptions in found]

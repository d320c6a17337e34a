"""What end users type or upload on a page. They need no gate, but they may not instruct the bot."""

import re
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
from memories.writing.local.sensitivity import sensitivities, strongest
from memories.writing.masking import mask
from memories.writing.proposals import Utterance
from memories.writing.reconcile import Reconciler

DESCRIPTION = ("kind", "subject", "attribute", "value", "sentiment", "trigger")
# Other assistants list what they know as "User has…" or "You have…". The extractor knows "I".
ABOUT_THE_USER = {
    r"(?:the )?user['’]s ": "My ",
    r"(?:the )?user is ": "I am ",
    r"(?:the )?user has ": "I have ",
    r"(?:the )?user (?=was |had |\w+s\b|\w+ed\b)": "I ",
    r"该?用户": "我",
}
TO_THE_USER = {r"your ": "My ", r"you(?: are|['’]re) ": "I am ", r"you\b": "I", r"[你您]": "我"}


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
    for draft, reason in zip(drafts, _holds([*map(search_text, drafts)]), strict=True):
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


def _holds(texts: Sequence[str]) -> list[str]:
    """Each text is read both ways, since "you" may be the bot or the user."""
    turned = [_as_said(text, ABOUT_THE_USER | TO_THE_USER) for text in texts]
    return [*map(strongest, zip(sensitivities(texts), sensitivities(turned), strict=True))]


def _as_said(text: str, openings: Mapping[str, str]) -> str:
    for opening, own in openings.items():
        if found := re.match(opening, text, re.IGNORECASE):
            return own + text[found.end() :]
    return text


def _describe(user: EndUser, texts: Sequence[str], *also: str) -> list[dict[str, Any]]:
    """Kind and triple, for each text that states exactly one thing."""
    utterances = [Utterance(_as_said(t, ABOUT_THE_USER), timezone.localtime()) for t in texts]
    found: list[list[dict[str, Any]]] = [[] for _ in texts]
    for proposal in extract(utterances, load_vocabulary(user.bot.vocabulary)).proposals:
        description = {name: getattr(proposal, name) for name in (*DESCRIPTION, *also)}
        found[proposal.utterance].append(description)
    return [descriptions[0] if len(descriptions) == 1 else {} for descriptions in found]

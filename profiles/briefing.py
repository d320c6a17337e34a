"""Everything that a bot needs before a reply: the one recall behind every interface."""

import time
import uuid
from dataclasses import dataclass, field

from accounts.models import EndUser
from memories.conversations.summaries import last_conversation_event
from memories.conversations.window import Window, window_of
from memories.language.terms import language_of
from memories.recall.logs import log_recall
from memories.recall.service import Found, Hit, recall
from memories.writing.masking import mask
from profiles.models import Tag
from profiles.prompt import Block
from profiles.selectors import visible_tags


@dataclass
class Briefing:
    recall_id: uuid.UUID = field(default_factory=uuid.uuid4)
    prompt: str = ""
    tokens: int = 0
    found: Found = field(default_factory=Found)
    tags: list[Tag] = field(default_factory=list)
    window: Window = field(default_factory=Window)


def brief(
    *,
    user: EndUser | None,
    query: str,
    conversation_id: str = "",
    limit: int = 5,
    max_tokens: int = 800,
    explain: bool = False,
    window: Window | None = None,
) -> Briefing:
    """A caller that holds the history passes its own masked `window`."""
    if user is None or user.paused:
        return Briefing()
    start = time.perf_counter()
    window = window or (window_of(user, conversation_id) if conversation_id else Window())
    query = mask(query, question=window.question())
    tags = visible_tags(user)
    labels = [tag.label for tag in tags]
    found = recall(
        user=user,
        query=query,
        limit=limit,
        context=window.context_for(query),
        profile=labels,
        explain=explain,
    )
    if found.resumes and limit and (event := last_conversation_event(user, conversation_id)):
        others = [hit for hit in found.hits if hit.memory.pk != event.pk]
        best = max((hit.score for hit in others), default=0.0)
        found.hits = [Hit(event, score=best), *others][:limit]

    block = Block(
        language=language_of(query),
        template=user.bot.prompt_template,
        profile=labels,
        core=found.core,
        summary=window.summary.splitlines(),
    )
    prompt, tokens = _fit(block, found, max_tokens)
    briefing = Briefing(prompt=prompt, tokens=tokens, found=found, tags=tags, window=window)
    log_recall(
        recall_id=briefing.recall_id,
        user=user,
        conversation_id=conversation_id,
        query=query,
        core=found.core,
        hits=found.hits,
        milliseconds=(time.perf_counter() - start) * 1000,
    )
    return briefing


def _fit(block: Block, found: Found, max_tokens: int) -> tuple[str, int]:
    """The weakest matches go first, though the block lists events last."""
    strongest = sorted(found.hits, key=lambda hit: -hit.score)
    block.memories = [hit.memory for hit in strongest]
    text_and_tokens = block.fit(max_tokens)
    for hit in strongest[len(block.memories) :]:
        hit.left_out = "token_budget"
        found.hits.remove(hit)
        found.passed_over.append(hit)
    return text_and_tokens

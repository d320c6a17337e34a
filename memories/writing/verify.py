"""Checks that a proposal passes whichever extractor made it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from memories.language.dates import pin_dates
from memories.language.terms import normalise
from memories.models import Kind, Memory, Message
from memories.models.memory import MAX_CONTENT
from memories.writing.masking import mask
from memories.writing.proposals import Extraction, Proposal, Utterance

LEAST_IMPORTANCE = 0.6


def verified(extraction: Extraction, utterances: Sequence[Utterance]) -> Extraction:
    """Without what is unimportant, or quotes words that the user never wrote."""
    written = cache(lambda position: _letters(utterances[position].text))

    def is_quoted(position: int, quote: str) -> bool:
        return bool(letters := _letters(quote)) and letters in written(position)

    quoted = [p for p in extraction.proposals if is_quoted(p.utterance, p.quote)]
    remarks = [r for r in extraction.remarks if is_quoted(r.utterance, r.quote)]
    invented = len(extraction.proposals) + len(extraction.remarks) - len(quoted) - len(remarks)
    return replace(
        extraction,
        proposals=[proposal for proposal in quoted if proposal.importance >= LEAST_IMPORTANCE],
        remarks=remarks,
        refused=extraction.refused + ["Its quote is not in the user's message."] * invented,
    )


def draft_memory(proposal: Proposal, message: Message) -> Memory:
    # Joining a question to its answer can spell out a secret that neither held alone.
    content = mask(proposal.content)
    day = message.local_time.date() if proposal.kind == Kind.EVENT else None
    return Memory(
        content=pin_dates(content, message.local_time)[:MAX_CONTENT],
        kind=proposal.kind,
        core=proposal.core,
        subject=proposal.subject,
        attribute=proposal.attribute,
        value=proposal.value if content == proposal.content else "",
        importance=proposal.importance,
        sentiment=proposal.sentiment,
        trigger=proposal.trigger,
        hold_reason=proposal.sensitivity,
        said_at=message.at,
        last_said_at=message.at,
        event_date=proposal.event_date or day,
        valid_until=min(filter(None, (proposal.valid_until, message.valid_until)), default=None),
        metadata=message.metadata,
        sources=[
            {
                "conversation_id": message.conversation and message.conversation.external_id,
                "message_id": message.external_id or None,
                "quote": proposal.quote[:MAX_CONTENT],
                "message": message.pk,
            }
        ],
    )


def _letters(text: str) -> str:
    """Models tidy spacing and punctuation when they quote."""
    return "".join(filter(str.isalnum, normalise(text)))

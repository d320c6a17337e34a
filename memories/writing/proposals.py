"""What an extractor reads and what it returns. Proposing is separate from applying."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal
from uuid import UUID


@dataclass(frozen=True)
class Utterance:
    """One masked user message."""

    text: str
    at: datetime  # carries the sender's own offset, so that "yesterday" is theirs
    question: str = ""  # the assistant's message just before it


@dataclass(kw_only=True)
class Claim:
    """What a memory says. A proposal and a stored memory are compared in this form."""

    content: str
    kind: str = "fact"
    subject: str = ""
    attribute: str = ""
    value: str = ""
    sentiment: str = "neutral"
    event_date: date | None = None
    valid_until: datetime | None = None


@dataclass(kw_only=True)
class Proposal(Claim):
    utterance: int  # position in the list that the extractor was given
    quote: str  # the user's exact words
    importance: float = 0.7
    core: bool = False
    trigger: str = ""
    sensitivity: str = ""  # a `memories.models.HoldReason`, or empty
    corrects: bool = False  # the old value was never true, rather than out of date
    replaces: UUID | None = None  # the LLM's verdicts on the memories that it was shown
    repeats: UUID | None = None


@dataclass(frozen=True)
class Remark:
    """Something the user says about memory itself."""

    utterance: int
    intent: Literal["forget", "wrong", "told"]
    quote: str
    target: str = ""  # the words that name the memory; empty for a bare "forget that"


@dataclass
class Extraction:
    proposals: list[Proposal] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)  # why an item was dropped; no user text
    skipped: int = 0  # messages in which the gate saw nothing to read
    tokens: int = 0

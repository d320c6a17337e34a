"""What a summary may say.

What was remembered appears in its memory's words, and only while that memory is in use. The rest
is the user's own clauses about the matter at hand: nothing sensitive, withdrawn or make-believe.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from django.db.models import Q

from memories.conversations.window import conclusion
from memories.language.clauses import sentences
from memories.language.cues import has
from memories.language.dates import pin_dates
from memories.language.terms import language_of, terms
from memories.models import Conversation, Memory, Message, Role, Status
from memories.traces import GAP, Traces
from memories.writing.local.passages import Clause, read_messages
from memories.writing.local.sensitivity import sensitivities, sensitivity_of
from memories.writing.masking import is_masked
from memories.writing.proposals import Utterance
from memories.writing.utterances import utterances_in

# However long the conversation, only this much of it is read for one summary.
FIRST_MESSAGES, LAST_MESSAGES = 10, 40
MESSAGE_CHARACTERS = 1000

WITHHELD = (Status.HELD, Status.TRASHED)
SPEAKER = {"en": "Assistant: ", "zh": "助手："}


class Screen:
    """For a run of one conversation's messages."""

    def __init__(self, conversation: Conversation, thread: Sequence[Message]) -> None:
        if len(thread) > FIRST_MESSAGES + LAST_MESSAGES:
            thread = [*thread[:FIRST_MESSAGES], *thread[-LAST_MESSAGES:]]
        self._thread = thread
        stored = conversation.user.memories.light().filter(summary_of=None).order_by("seq")
        self._own = stored.said_in(conversation.external_id)
        told_here = Q(last_said_at__gte=min(message.at for message in thread)) if thread else Q()
        own = self._own.filter(told_here | Q(status=Status.SUPERSEDED))
        memories = list(own | stored.filter(status__in=WITHHELD))
        self._withheld = Traces(m for m in memories if m.status in WITHHELD)
        self._outdated = Traces(m for m in memories if m.status == Status.SUPERSEDED)
        self._by_message: dict[int | None, list[Memory]] = defaultdict(list)
        for memory in memories:
            for source in memory.sources:
                self._by_message[source.get("message")].append(memory)

    def other_facts(self) -> list[str]:
        """The conversation's latest memories from other messages, such as ones dropped since."""
        told = [memory.pk for message in self._thread for memory in self._by_message[message.pk]]
        latest = self._own.active().exclude(pk__in=told).reverse()[:LAST_MESSAGES]
        return self._facts(list(latest)[::-1])

    def lines(self, *, rolling: bool) -> list[str]:
        """Only a rolling summary quotes replies, and only after words that passed."""
        said, framing = self._said(utterances_in(self._thread))
        lines, may_reply = [], False
        for message in self._thread:
            if message.role == Role.USER:
                lines += self._facts(self._by_message[message.pk]) + said.get(message, [])
                if rolling and message in framing:  # later lines may be part of the game
                    lines += self.passed([framing[message]])
            elif may_reply and message.remember:
                opening = sentences(conclusion(message.content))[:1]
                lines += self.passed([SPEAKER[language_of(part)] + part for part in opening])
            may_reply = rolling and bool(said.get(message))
        return lines

    def passed(self, lines: Sequence[str]) -> list[str]:
        """Of lines that a model wrote, those that would pass as memories."""
        lines = [line for line in lines if self._is_clean(line)]
        return [line for line, hold in zip(lines, sensitivities(lines), strict=True) if not hold]

    def _facts(self, memories: Sequence[Memory]) -> list[str]:
        # Core memories reach every prompt as it is.
        facts = (m.content for m in memories if m.status == Status.ACTIVE and not m.core)
        return [fact for fact in facts if not self._withheld.found_in(fact)]

    def _is_clean(self, line: str) -> bool:
        traced = self._withheld.found_in(line) or self._outdated.found_in(line)
        return not (traced or GAP in line or is_masked(line))

    def _said(
        self, utterances: dict[Message, Utterance]
    ) -> tuple[dict[Message, list[str]], dict[Message, str]]:
        """Each message's lines, and the clauses such as "let's role-play" that set up a frame."""
        openings = [replace(u, text=u.text[:MESSAGE_CHARACTERS]) for u in utterances.values()]
        said: dict[Message, list[str]] = {}
        framing: dict[Message, str] = {}  # after one, a statement may be a character's
        for message, clauses in zip(utterances, read_messages(openings), strict=True):
            lines: list[str] = []
            if any(c.intent in ("forget", "wrong") or has("kidding", c.written) for c in clauses):
                said = _without_withdrawn(said, message.content)
            elif frames := [c.written for c in clauses if c.reading.chance("frame") >= 0.4]:
                framing[message] = frames[0]
            elif not self._is_private(message, clauses):
                kept = [clause for clause in clauses if clause.is_task or not framing]
                lines += self._unremembered(message, kept)
            said[message] = lines
        return said, framing

    def _is_private(self, message: Message, clauses: Sequence[Clause]) -> bool:
        """The whole message is left out: what stands next to such words often gives them away."""
        return (
            GAP in message.content
            or any(memory.status in WITHHELD for memory in self._by_message[message.pk])
            or any(sensitivity_of(clause.reading) for clause in clauses)
        )

    def _unremembered(self, message: Message, clauses: Sequence[Clause]) -> Iterator[str]:
        remembered = Traces()
        for memory in self._by_message[message.pk]:
            for source in memory.sources:
                remembered.add_sentence(source["quote"])
        for _, group in groupby(clauses, lambda clause: clause.sentence):
            parts = list(group)
            if any(part.reading.chance("hypothetical", "joke") >= 0.5 for part in parts):
                continue
            line = " ".join(
                part.written
                for part in parts
                if not (part.intent or remembered.found_in(part.written))
                and part.reading.chance("smalltalk", "mood") < 0.5
            )
            if len(set(terms(line))) >= 2 and self._is_clean(line):
                yield pin_dates(line, message.local_time)


def _without_withdrawn(said: dict[Message, list[str]], remark: str) -> dict[Message, list[str]]:
    """Words that never became a memory can be taken back too: the last ones, or named ones."""
    named = Traces()
    named.add_sentence(remark)
    earlier = list(said.items())[:-1]
    return {message: [x for x in lines if not named.touches(x)] for message, lines in earlier}

"""Puts cases to the real recall and the real gate, and leaves nothing behind."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from accounts.models import Bot, EndUser
from memories.evaluation.cases import Cases, GateCase, Persona, Question
from memories.models import Memory
from memories.providers.embedding import configured_embedder
from memories.providers.remote import Unavailable
from memories.recall.cache import drop_index
from memories.recall.service import Hit, recall
from memories.writing.direct import store_memories
from memories.writing.local.gate import worth_reading
from memories.writing.masking import mask
from memories.writing.proposals import Utterance

AGE = timedelta(days=30)  # neither recent nor faded, so each kind's plain threshold applies


@dataclass(frozen=True)
class Answer:
    question: Question
    kind: str  # of the expected memory
    match: Hit | None  # the expected memory, if it ranked high enough to be considered
    recalled: list[Hit]
    passed_over: list[Hit]

    @property
    def is_right(self) -> bool:
        return self.match in self.recalled if self.question.expected else not self.recalled


@dataclass(frozen=True)
class Rate:
    count: int
    total: int

    @property
    def share(self) -> float:
        return self.count / self.total if self.total else 0.0


@dataclass(frozen=True)
class Results:
    embedder: str
    needing: list[Answer]  # the queries that need a memory
    unrelated: list[Answer]  # and those that must not get one
    gate_cases: list[GateCase]
    gate_errors: list[GateCase]

    @property
    def misses(self) -> list[Answer]:
        return [answer for answer in self.needing if not answer.is_right]

    @property
    def false_recalls(self) -> list[Answer]:
        return [answer for answer in self.unrelated if not answer.is_right]

    @property
    def rates(self) -> dict[str, Rate]:
        """Named as the fields of `Evaluation`."""
        needing, gated = len(self.needing), len(self.gate_cases)
        return {
            "hit_rate": Rate(needing - len(self.misses), needing),
            "false_recall_rate": Rate(len(self.false_recalls), len(self.unrelated)),
            "gate_accuracy": Rate(gated - len(self.gate_errors), gated),
        }


def try_cases(cases: Cases) -> Results:
    """With the configured embedder. If that fails, it raises `Unavailable` and scores nothing."""
    answers = [answer for persona in cases.personas.values() for answer in _answers(persona)]
    answers.sort(key=lambda answer: answer.question.line)
    return Results(
        embedder=configured_embedder().name,
        needing=[answer for answer in answers if answer.question.expected],
        unrelated=[answer for answer in answers if not answer.question.expected],
        gate_cases=cases.gate,
        gate_errors=_gate_errors(cases.gate),
    )


def _answers(persona: Persona) -> list[Answer]:
    # A core memory reaches every prompt, so it would test nothing.
    common = {"at": timezone.now() - AGE, "core": False}
    items = [{"content": text, **fields, **common} for text, fields in persona.memories.items()]
    with _scratch_user() as user:
        stored = dict(zip(persona.memories, store_memories(user=user, items=items), strict=True))
        if user.memories.filter(embedder="").exists():
            raise Unavailable("The embedder gave no vectors for the cases' memories.")
        return [_ask(user, asked, stored.get(asked.expected)) for asked in persona.questions]


@contextmanager
def _scratch_user() -> Iterator[EndUser]:
    """In a transaction that is never committed: nobody else sees it, even after a crash."""
    with transaction.atomic():
        bot = Bot.objects.create(name=f"evaluation-{uuid.uuid4()}")
        user = EndUser.objects.create(bot=bot, external_id="persona")
        try:
            yield user
        finally:
            drop_index(user)
            transaction.set_rollback(True)


def _ask(user: EndUser, question: Question, expected: Memory | None) -> Answer:
    found = recall(user=user, query=mask(question.query), explain=True)
    if found.degraded:
        raise Unavailable(f"The embedder gave no vector for the query on line {question.line}.")
    match = next((hit for hit in found.hits + found.passed_over if hit.memory == expected), None)
    return Answer(question, expected.kind if expected else "", match, found.hits, found.passed_over)


def _gate_errors(cases: Sequence[GateCase]) -> list[GateCase]:
    now = timezone.now()
    return [
        case
        for case in cases
        if worth_reading([Utterance(mask(case.message), now)]) != [case.remember]
    ]

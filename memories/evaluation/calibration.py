"""Admission thresholds from labelled cases, one kind of memory at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from django.conf import settings
from django.db import transaction

from memories.evaluation.cases import read_cases
from memories.evaluation.trial import Answer, Results, try_cases
from memories.models import Calibration, Kind
from memories.providers.embedding import configured_embedder
from memories.recall.thresholds import thresholds_for

FEWEST_CASES = 10
MOST_FALSE_RECALLS = 0.05  # the share of unrelated queries that one kind may answer
THRESHOLDS = [step / 100 for step in range(1, 101)]
MARGINS = (-0.02, -0.01, 0, 0.01, 0.02)


@dataclass(frozen=True)
class Curve:
    kind: str
    current: float
    needed: list[float]  # for each query that needs this kind, the evidence for its memory
    unwanted: list[float]  # for each unrelated query, the strongest evidence for this kind

    def recall(self, threshold: float) -> float:
        return _reaching(self.needed, threshold) / len(self.needed)

    def precision(self, threshold: float) -> float:
        right = _reaching(self.needed, threshold)
        admitted = right + _reaching(self.unwanted, threshold)
        return right / admitted if admitted else 1.0

    @property
    def has_enough_cases(self) -> bool:
        return min(len(self.needed), len(self.unwanted)) >= FEWEST_CASES

    def proposal(self) -> float:
        """The best F1 that keeps false recalls rare; of equals, the nearest to the current."""
        if not self.has_enough_cases:
            return self.current
        tolerated = MOST_FALSE_RECALLS * len(self.unwanted)
        safe = [t for t in THRESHOLDS if _reaching(self.unwanted, t) <= tolerated]
        return max(safe or THRESHOLDS[-1:], key=lambda t: (self._merit(t), -abs(t - self.current)))

    def _merit(self, threshold: float) -> float:
        """Averaged over its neighbours, so that a threshold does not sit on one case's edge."""
        return fmean(self._f1(max(threshold + margin, THRESHOLDS[0])) for margin in MARGINS)

    def _f1(self, threshold: float) -> float:
        right, wrong = _reaching(self.needed, threshold), _reaching(self.unwanted, threshold)
        return 2 * right / (len(self.needed) + right + wrong)


def curves(results: Results) -> list[Curve]:
    current = thresholds_for(results.embedder)
    return [
        Curve(
            kind,
            current[kind],
            needed=[_evidence_for(answer) for answer in results.needing if answer.kind == kind],
            unwanted=[_strongest(answer, kind) for answer in results.unrelated],
        )
        for kind in Kind.values
    ]


def proposals(drawn: Sequence[Curve]) -> dict[str, float]:
    return {curve.kind: curve.proposal() for curve in drawn if curve.has_enough_cases}


def save_thresholds(embedder: str, thresholds: Mapping[str, float]) -> None:
    """Other kinds keep the thresholds that they have."""
    with transaction.atomic():
        rows = Calibration.objects.select_for_update()
        calibration, _ = rows.get_or_create(embedder=embedder, defaults={"thresholds": {}})
        calibration.thresholds |= thresholds
        calibration.save()
    thresholds_for.cache_clear()


def calibrate_new_embedder() -> bool:
    """Whether there was one. The default thresholds are the local embedder's own."""
    if not settings.EMBEDDING_MODEL:
        return False
    name = configured_embedder().name
    if Calibration.objects.filter(embedder=name).exists():
        return False
    thresholds = proposals(curves(try_cases(read_cases())))
    # Thresholds that somebody applied meanwhile stand.
    Calibration.objects.get_or_create(embedder=name, defaults={"thresholds": thresholds})
    thresholds_for.cache_clear()
    return True


def _evidence_for(answer: Answer) -> float:
    """0 for a memory that no threshold would have let in."""
    match = answer.match
    return match.evidence if match and match.left_out in ("", "weak_match") else 0.0


def _strongest(answer: Answer, kind: str) -> float:
    hits = answer.recalled + answer.passed_over
    return max((hit.evidence for hit in hits if hit.memory.kind == kind), default=0.0)


def _reaching(evidence: Sequence[float], threshold: float) -> int:
    return sum(value >= threshold for value in evidence)

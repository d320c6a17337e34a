"""Whether a match is good enough to reach the prompt.

A ranking always has a winner, so this rests on evidence that does not depend on the competition.
"""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

import numpy as np

from memories.recall.index import Flags, Floats

DEFAULT_THRESHOLDS = {"fact": 0.5, "preference": 0.5, "goal": 0.5, "procedure": 0.5, "event": 0.55}
RECENT_RELIEF = 0.1
FADED_SURCHARGE = 0.15


class Clues(NamedTuple):
    cosine: Floats
    compared: Flags  # both the memory and the query have a vector
    coverage: Floats
    shared: Floats
    identifier: Floats
    attribute: Floats
    subject: Flags
    date: Floats


class Evidenced(Protocol):
    @property
    def evidence(self) -> float: ...


def evidence(clues: Clues, personal: float) -> Floats:
    support = (
        clues.cosine
        + 0.3 * clues.coverage
        + 0.4 * personal
        + 0.5 * clues.attribute
        + personal * (0.1 * clues.subject + 0.2 * clues.date)
        + (clues.identifier > 0)
    )
    chances: Floats = 1 / (1 + np.exp(-8 * (support - 0.55)))
    return chances


def admit(
    match: Evidenced, *, kind: str, recent: bool, faded: bool, thresholds: Mapping[str, float]
) -> bool:
    """`recent` is for an event of the last 7 days, `faded` for a memory long unused."""
    threshold = thresholds.get(kind, DEFAULT_THRESHOLDS[kind])
    return match.evidence >= threshold - RECENT_RELIEF * recent + FADED_SURCHARGE * faded

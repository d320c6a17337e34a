"""Whether a match is good enough to reach the prompt.

A ranking always has a winner, so this rests on evidence that hardly depends on the competition.
"""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

import numpy as np

from memories.recall.index import Flags, Floats
from memories.recall.intent import Intent

# For the local embedder. Wishes and habits bear on requests that they hardly resemble; an event
# is seldom worth a place in the prompt on a loose match.
DEFAULT_THRESHOLDS = {
    "fact": 0.5,
    "preference": 0.49,
    "goal": 0.48,
    "procedure": 0.46,
    "event": 0.53,
}
RECENT_RELIEF = 0.05
FADED_SURCHARGE = 0.08


class Clues(NamedTuple):
    cosine: Floats
    compared: Flags  # both the memory and the query have a vector
    coverage: Floats
    shared: Floats
    identifier: Flags
    attribute: Floats
    resemblance: Floats  # stands in for a missing attribute
    subject: Flags
    date: Floats
    another: Flags  # about somebody other than the query is
    off_topic: Floats


class Evidenced(Protocol):
    @property
    def evidence(self) -> float: ...


def evidence(clues: Clues, intent: Intent) -> Floats:
    """From 0 to 1. Every clue is weighed as so much cosine similarity.

    To reach 0.5 by similarity alone, a general question needs a cosine of 0.55, a question about
    the user 0.28, and a request for advice, which a distant preference may bear on, about 0.03.
    """
    shared = np.minimum(clues.shared, 2) / 2
    similarity = np.where(clues.compared, clues.cosine, 0.1 + 0.2 * (shared + clues.coverage))
    # Advice may draw on any person or topic, and shared words outweigh a label.
    astray = (1 - intent.advice) * (1 - shared)
    # Where it is in doubt whether a query is personal, its asking for advice tips the scale.
    personal = intent.personal * (1 + intent.advice * (1 - intent.personal))
    about_the_user = (
        0.27
        + 0.25 * intent.advice * clues.compared
        + 0.15 * shared
        + 0.1 * clues.subject
        + 0.3 * clues.date
        - astray * (0.45 * clues.another + 0.15 * clues.off_topic)
    )
    support = (
        similarity
        + 0.1 * (1 + intent.personal) * clues.coverage
        + 0.6 * clues.identifier
        + 0.45 * np.sqrt(clues.attribute)
        + clues.resemblance
        + personal * about_the_user
    )
    bounded: Floats = np.tanh(np.maximum(support, 0))
    return bounded


def admit(
    match: Evidenced, *, kind: str, recent: bool, faded: bool, thresholds: Mapping[str, float]
) -> bool:
    """`recent` is for an event of the last 7 days, `faded` for a memory long unused."""
    threshold = thresholds.get(kind, DEFAULT_THRESHOLDS[kind])
    return match.evidence >= threshold - RECENT_RELIEF * recent + FADED_SURCHARGE * faded

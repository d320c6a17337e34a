"""Whether text should wait for review, and why."""

from collections.abc import Sequence

from memories.language.clauses import clauses
from memories.writing.local.classifier import Reading, read
from memories.writing.local.passages import tidy

SENSITIVE = 0.3  # its user can release such a hold, so doubt counts against the text
ON_ITS_TOPIC = 0.06  # when the words agree
HOSTILE = 0.5
INSTRUCTION = "instruction"


def sensitivities(texts: Sequence[str]) -> list[str]:
    """For each text, the reason to hold it or "". One sensitive clause is enough."""
    parts = [[tidy(clause) or clause for clause in clauses(text)] for text in texts]
    readings = read(clause for text in parts for clause in text)
    return [strongest([sensitivity_of(readings[clause]) for clause in text]) for text in parts]


def sensitivity_of(reading: Reading) -> str:
    chances = reading.heads["sensitivity"]
    reason = reading.best("sensitivity", (name for name in chances if name != "none"))
    needed = ON_ITS_TOPIC if reason in reading.topics else SENSITIVE
    needed = HOSTILE if reason == INSTRUCTION else needed
    return reason if 1 - chances["none"] >= needed else ""


def strongest(reasons: Sequence[str]) -> str:
    """An instruction wins, because it is the one hold that a user cannot release."""
    return INSTRUCTION if INSTRUCTION in reasons else next(filter(None, reasons), "")

"""The cheap check that spares an LLM the messages with nothing to remember."""

from collections.abc import Sequence

from memories.writing.local.classifier import INTENTS, KINDS
from memories.writing.local.passages import read_messages
from memories.writing.local.sensitivity import sensitivity_of
from memories.writing.proposals import Utterance

WORTH_A_LOOK = 0.15


def worth_reading(utterances: Sequence[Utterance]) -> list[bool]:
    return [
        any(
            clause.is_answer
            or clause.intent
            or clause.reading.chance(*KINDS, *INTENTS) >= WORTH_A_LOOK
            or sensitivity_of(clause.reading)
            for clause in message
        )
        for message in read_messages(utterances)
    ]

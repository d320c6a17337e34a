"""Stored messages, as the classifier and the LLM read them."""

from collections.abc import Sequence

from memories.models import Message, Role
from memories.writing.proposals import Utterance

QUESTION_CHARACTERS = 500


def utterances_in(thread: Sequence[Message]) -> dict[Message, Utterance]:
    """The user's messages that may be remembered, each with the assistant's words before it."""
    found = {}
    for before, message in zip([None, *thread], thread, strict=False):
        if message.role == Role.USER and message.remember:
            asked = before and before.role == Role.ASSISTANT and before.remember
            question = before.content[-QUESTION_CHARACTERS:] if before and asked else ""
            found[message] = Utterance(message.content, message.local_time, question)
    return found

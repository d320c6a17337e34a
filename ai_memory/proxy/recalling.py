"""The recall before a chat completion."""

from accounts.models import EndUser
from ai_memory.proxy.turns import Line, Turn
from memories.conversations.window import REPLY_CHARACTERS, Window
from memories.models import Role
from memories.writing.masking import mask
from profiles.briefing import Briefing, brief


def recall_for(*, user: EndUser, conversation_id: str, turn: Turn) -> Briefing:
    """The client's history stands in for our window, so the block does not repeat it."""
    *before, query = [*turn.earlier[-3:], *(Line(m.role, m.content) for m in turn.messages)]
    window = Window(_summary_of_unsent(user, conversation_id, turn), _context(before[-3:])[-2:])
    return brief(user=user, query=query.text, conversation_id=conversation_id, window=window)


def _summary_of_unsent(user: EndUser, conversation_id: str, turn: Turn) -> str:
    """Only a client that has cut its history short needs the rolling summary."""
    if not conversation_id:
        return ""
    conversation = user.conversations.filter(external_id=conversation_id).first()
    if conversation is None or not conversation.summary:
        return ""
    opening = conversation.messages.filter(role=Role.USER).values_list("external_id", flat=True)
    was_sent = (opening.first() or "").partition(":")[0] in turn.history_ids
    return "" if was_sent else conversation.summary


def _context(lines: list[Line]) -> list[dict[str, str]]:
    messages, question = [], ""
    for line in lines:
        # More is masked than kept, so that the cut cannot part a secret from its cue.
        text = mask(line.text[-2 * REPLY_CHARACTERS :], question=question)[-REPLY_CHARACTERS:]
        messages.append({"role": line.role, "content": text})
        question = text if line.role == Role.ASSISTANT else ""
    return messages

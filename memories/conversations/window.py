"""The last exchanges of a conversation, as they go back to the model."""

import re
from dataclasses import dataclass, field

from accounts.models import EndUser
from memories.language.clauses import sentences
from memories.models import Conversation, Message, Role

EXCHANGES = 10
MOST_MESSAGES = 4 * EXCHANGES  # however many replies an exchange has
REPLY_CHARACTERS = 400
CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)


@dataclass
class Window:
    summary: str = ""
    messages: list[dict[str, str]] = field(default_factory=list)

    def question(self) -> str:
        """The assistant's latest words, which the query may be answering."""
        replies = [m["content"] for m in self.messages[-2:] if m["role"] == Role.ASSISTANT]
        return replies[-1] if replies else ""

    def context_for(self, query: str) -> str:
        """The exchange before the query, which a bot may have posted already."""
        return " ".join([m["content"] for m in self.messages if m["content"] != query][-2:])


def window_of(user: EndUser, conversation_id: str) -> Window:
    conversation = user.conversations.filter(external_id=conversation_id).first()
    if conversation is None:
        return Window()
    messages = [
        {"role": m.role, "content": m.content if m.role == Role.USER else conclusion(m.content)}
        for m in recent_messages(conversation)
    ]
    return Window(conversation.summary, messages)


def recent_messages(conversation: Conversation) -> list[Message]:
    latest = conversation.messages.only("conversation", "role", "content").order_by("-pk")
    kept, exchanges = [], 0
    for message in latest[:MOST_MESSAGES]:
        kept.append(message)
        exchanges += message.role == Role.USER
        if exchanges == EXCHANGES:
            break
    return kept[::-1]


def conclusion(reply: str) -> str:
    """A long reply's opening, the heads of its list items, and its end."""
    if len(reply) <= REPLY_CHARACTERS:
        return reply
    lines = [line for line in CODE_BLOCK.sub("", reply).splitlines() if line.strip()]
    if not (parts := sentences("\n".join(lines))):
        return reply[:REPLY_CHARACTERS] + "…"
    # "The second one" needs the list, though not what was said about each item.
    heads = [line.strip()[:50] for line in lines if re.match(r"\s*(\d+[.)、]|[-*•] )", line)]
    half = REPLY_CHARACTERS // 2
    ending = [part[-half:] for part in parts[1:][-1:]]
    return "\n".join([parts[0][:half], *heads[:8], "…", *ending])

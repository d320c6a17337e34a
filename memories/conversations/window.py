"""The last exchanges of a conversation, as they go back to the model."""

import re
from dataclasses import dataclass, field

from accounts.models import EndUser
from memories.language.clauses import sentences
from memories.models import Conversation, Role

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
    latest = conversation.messages.only("conversation", "role", "content").order_by("-pk")
    recent = list(latest[:MOST_MESSAGES])
    messages = [
        {"role": m.role, "content": m.content if m.role == Role.USER else conclusion(m.content)}
        for m in reversed(recent[: _length([m.role for m in recent])])
    ]
    return Window(conversation.summary, messages)


def before_window(conversation: Conversation) -> int:
    """The highest key that has left the window; 0 while newer messages wait to be read.

    So a backlog is summarised once, at its end, and not after each of its jobs.
    """
    rows = conversation.messages.order_by("-pk").values_list("pk", "role", "processed")
    latest = list(rows[: MOST_MESSAGES + 1])
    older = latest[_length([role for _, role, _ in latest[:MOST_MESSAGES]]) :]
    return older[0][0] if older and latest[0][2] else 0


def _length(roles: list[str]) -> int:
    """How many messages the window takes, given their roles from the newest back."""
    starts = [count for count, role in enumerate(roles, 1) if role == Role.USER]
    return starts[EXCHANGES - 1] if len(starts) >= EXCHANGES else len(roles)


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

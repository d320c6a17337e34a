"""Finding what is new in a history that the client sends again with every request.

Only the user's latest words are ever stored. What came before them may have been erased since,
or said during a pause, so it serves as context and is never caught up.
"""

import hashlib
from dataclasses import dataclass

from memories.models import Role
from memories.writing.intake import MAX_MESSAGE, Incoming

MOST_MESSAGES = 20  # of the user's, in a row


@dataclass(frozen=True)
class Line:
    role: str
    text: str


@dataclass(frozen=True)
class Turn:
    earlier: list[Line]
    messages: list[Incoming]  # each id is a digest of the history up to that message
    history_ids: set[str]  # likewise, for all of the user's messages in the request
    is_new: bool  # false in the later rounds of a tool call
    truncated: bool

    @property
    def question(self) -> str:
        """The assistant's words that this turn answers."""
        asked = self.earlier and self.earlier[-1].role == Role.ASSISTANT
        return self.earlier[-1].text[-MAX_MESSAGE:] if asked else ""

    @property
    def opens_conversation(self) -> bool:
        return all(line.role != Role.USER for line in self.earlier)


def latest_turn(lines: list[Line]) -> Turn | None:
    """The last run of the user's messages. `lines` has no system text, which varies."""
    end = len(lines)
    while end and lines[end - 1].role != Role.USER:
        end -= 1
    if not end:
        return None
    start = end
    while start and lines[start - 1].role == Role.USER:
        start -= 1

    history, said = hashlib.blake2b(digest_size=16), []
    for line in lines[:end]:
        history.update(f"{line.role}\0{line.text}\0".encode())
        if line.role == Role.USER:
            said.append(Incoming(Role.USER, line.text[-MAX_MESSAGE:], history.hexdigest()))
    messages = said[-min(end - start, MOST_MESSAGES) :]
    return Turn(
        earlier=[line for line in lines[: end - len(messages)] if line.role in Role.values],
        messages=messages,
        history_ids={message.id for message in said},
        is_new=[line.role for line in lines[end:]] in ([], [Role.ASSISTANT]),  # a prefilled reply
        truncated=[m.content for m in messages] != [line.text for line in lines[start:end]],
    )

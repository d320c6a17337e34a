"""Handing a turn, and later its reply, to the intake, with ids that make a resend harmless."""

from copy import copy
from dataclasses import dataclass, replace

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.functional import cached_property

from accounts.models import Bot, EndUser
from accounts.users import ensure_user, lock_user
from ai_memory.proxy.chat import reply_text
from ai_memory.proxy.turns import Turn
from ai_memory.proxy.upstream import Answer
from memories.conversations.summaries import IDLE
from memories.language.clauses import sentences
from memories.models import Message, Role
from memories.traces import GAP
from memories.writing.intake import MAX_MESSAGE, Incoming, receive_messages
from memories.writing.masking import mask
from memories.writing.utterances import QUESTION_CHARACTERS

SHORT_ANSWER = 60  # characters; anything longer stands on its own
QUESTION_MARKS = ("?", "？")


@dataclass
class Exchange:
    """A turn and its reply. Both are stored later, on the terms that held when the turn came."""

    bot: Bot
    user_id: str
    conversation_id: str
    turn: Turn

    @cached_property
    def user(self) -> EndUser:
        """As first read, which is before the recall."""
        return ensure_user(self.bot, self.user_id)

    def store_turn(self) -> None:
        turn, messages = self.turn, self.turn.messages
        if turn.opens_conversation:
            occasion = _occasion(turn, self._thread().filter(role=Role.USER).last())
            messages = [replace(message, id=f"{message.id}:{occasion}") for message in messages]
        first, *others = messages
        question = _missing_question(turn, self._thread().last())
        messages = [
            Incoming(Role.ASSISTANT, question, f"{first.id}:asked"),
            # By the question as the client has it, which we may never have stored.
            replace(first, content=mask(first.content, question=turn.question)),
            *others,
        ]
        if self.user.paused:  # a blank message is not stored, but its id is spent
            messages = [replace(message, content="") for message in messages]
        user = copy(self.user)  # the intake brings it up to date
        receive_messages(user=user, messages=messages, conversation_id=self.conversation_id)

    def store_reply(self, answer: Answer) -> None:
        """One reply to a turn that we hold, unless it may quote something erased meanwhile."""
        if self.user.paused or not (text := reply_text(answer)[:MAX_MESSAGE]):
            return
        with transaction.atomic():
            lock_user(user := copy(self.user))
            said = self._thread().filter(role=Role.USER)
            asked = said.filter(external_id__startswith=self.turn.messages[-1].id).last()
            if asked and user.erasures == self.user.erasures:
                reply = Incoming(Role.ASSISTANT, text, f"{asked.external_id}:reply")
                receive_messages(user=user, messages=[reply], conversation_id=self.conversation_id)

    def _thread(self) -> QuerySet[Message]:
        return self.user.messages.filter(conversation__external_id=self.conversation_id or None)


def _occasion(turn: Turn, latest: Message | None) -> str:
    """Two conversations may open with the same words, so there the digest alone will not do.

    They are a resend while they are still the last thing that the user said, and news otherwise.
    """
    now = timezone.now()
    if latest and now - latest.created_at < IDLE:
        digest, _, occasion = latest.external_id.partition(":")
        if digest in turn.history_ids:
            return occasion
    return f"{now:%Y%m%d}-{latest.pk if latest else 0}"


def _missing_question(turn: Turn, last: Message | None) -> str:
    """What must be stored before the turn, so that a short answer is read with the right question.

    After an edit, a regenerated reply or a change of tab, our last message is not that question.
    """
    stored = last.content if last and last.role == Role.ASSISTANT else ""
    if GAP in stored or stored == mask(turn.question):
        return ""
    answer = turn.messages[0].content
    if len(answer) <= SHORT_ANSWER and not answer.endswith(QUESTION_MARKS):
        said = sentences(mask(turn.question)[-QUESTION_CHARACTERS:])
        # The question alone: the rest of an old reply may hold words that were erased.
        if questions := [part for part in said if part.rstrip().endswith(QUESTION_MARKS)]:
            return questions[-1]
    return GAP if stored else ""

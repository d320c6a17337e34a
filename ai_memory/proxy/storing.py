"""Handing a turn, and later its reply, to the intake, with ids that make a resend harmless."""

from dataclasses import replace

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import Bot, EndUser
from accounts.users import ensure_user, find_user, lock_user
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


def store_turn(*, bot: Bot, user_id: str, conversation_id: str, turn: Turn) -> None:
    user = ensure_user(bot, user_id)
    thread = _thread(user, conversation_id)
    messages = turn.messages
    if turn.opens_conversation:
        occasion = _occasion(turn, thread.filter(role=Role.USER).last())
        messages = [replace(message, id=f"{message.id}:{occasion}") for message in messages]
    first, *others = messages
    # By the question as the client has it, which we may never have stored.
    first = replace(first, content=mask(first.content, question=turn.question))
    # A blank one is not stored but spends its id, so that no resend adds a question.
    question = Incoming(Role.ASSISTANT, _missing_question(turn, thread.last()), f"{first.id}:asked")
    receive_messages(
        user=user, messages=[question, first, *others], conversation_id=conversation_id
    )


def store_reply(
    *, bot: Bot, user_id: str, conversation_id: str, turn: Turn, answer: Answer, erasures: int
) -> None:
    """One reply to a turn that we hold. After an erasure it is dropped: it may quote the words."""
    text, user = reply_text(answer)[:MAX_MESSAGE], find_user(bot, user_id)
    if not text or user is None:
        return
    with transaction.atomic():
        lock_user(user)
        thread = _thread(user, conversation_id).filter(role=Role.USER)
        asked = thread.filter(external_id__startswith=turn.messages[-1].id).last()
        if asked and user.erasures == erasures:
            reply = Incoming(Role.ASSISTANT, text, f"{asked.external_id}:reply")
            receive_messages(user=user, messages=[reply], conversation_id=conversation_id)


def _thread(user: EndUser, conversation_id: str) -> QuerySet[Message]:
    return user.messages.filter(conversation__external_id=conversation_id or None)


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

"""The rolling summary of a conversation, and the event that it leaves when it is finished."""

import contextlib
import logging
import time
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Annotated

from django.utils import timezone
from pydantic import BaseModel, Field

from accounts.models import EndUser
from memories.changes import Changes, Overtaken, changing
from memories.conversations.lines import Screen
from memories.conversations.window import before_window
from memories.language.terms import language_of, terms
from memories.models import Conversation, JobStatus, Kind, Memory, Role, Status
from memories.providers.llm import ask, llm_enabled
from memories.providers.remote import ProviderError
from memories.tally import tally
from memories.writing.indexing import SEARCH_FIELDS, make_searchable
from memories.writing.masking import mask

logger = logging.getLogger(__name__)

IDLE = timedelta(minutes=30)
ROUND_SECONDS = 45  # so that a round ends before the next begins
MOST_IN_A_ROUND = 5000
# Room is in bytes, which follow tokens in both languages better than characters do.
ROLLING_BYTES = 750
EVENT_BYTES = 450
LINE_BYTES = 200
EVENT_OPENING = {"en": "Talked about: ", "zh": "聊到过："}


class _Summary(BaseModel):
    sentences: list[Annotated[str, Field(pattern=r"^[^\x00]*$")]]


def roll_summary(conversation: Conversation, *, through: int | None = None) -> None:
    """Fold in the messages that have left the window, or those up to the key `through`.

    Raises `Overtaken` if memories changed since `conversation.user` was read.
    """
    if through is None:
        through = before_window(conversation)
    if through <= conversation.summarised_through:
        return
    conversation.refresh_from_db(fields=["summary", "summarised_through"])
    waiting = conversation.messages.filter(pk__gt=conversation.summarised_through, pk__lte=through)
    if not (thread := list(waiting.filter(processed=True))):
        return
    screen = Screen(conversation, thread)
    lines = conversation.summary.splitlines() + screen.lines(rolling=True)
    lines = _condensed(conversation, screen, lines, ROLLING_BYTES)
    with _changing_if_current(conversation.user):
        conversation.summary, conversation.summarised_through = "\n".join(lines), thread[-1].pk
        conversation.save(update_fields=["summary", "summarised_through"])


def finish_idle_conversations() -> int:
    """Returns how many were finished."""
    idle = Conversation.objects.filter(finished=False, active_at__lte=timezone.now() - IDLE)
    ready = idle.filter(user__paused=False, user__turn=None).order_by("active_at")
    end, finished = time.monotonic() + ROUND_SECONDS, 0
    for key in list(ready.values_list("pk", flat=True)[:MOST_IN_A_ROUND]):
        try:
            finish_conversation(ready.select_related("user__bot").get(pk=key))
            finished += 1
        except (Overtaken, Conversation.DoesNotExist, EndUser.DoesNotExist):
            pass  # the next round starts over with what is left
        except Exception:
            logger.exception("Conversation %s could not be summarised.", key)
        if time.monotonic() > end:
            break
    return finished


def last_conversation_event(user: EndUser, current_id: str) -> Memory | None:
    """For "let's continue", which often comes before the last conversation has been idle long."""
    others = user.conversations.exclude(external_id=current_id)
    for conversation in others.order_by("-active_at")[:3]:
        if not conversation.finished:
            with contextlib.suppress(Overtaken):
                finish_conversation(conversation, use_llm=False)
        if event := user.memories.active().light().filter(summary_of=conversation).first():
            return event
    return None


def finish_conversation(conversation: Conversation, *, use_llm: bool = True) -> None:
    """Raises `Overtaken` if memories changed since `conversation.user` was read."""
    user = conversation.user
    unread = conversation.messages.filter(processed=False, job__status=JobStatus.PENDING).exists()
    if event := _draft_event(conversation, use_llm=use_llm):
        make_searchable(user, [event])
    with _changing_if_current(user) as changes:
        same = Conversation.objects.filter(pk=conversation.pk, active_at=conversation.active_at)
        if not same.update(finished=not unread) or event is None:
            return
        earlier = user.memories.light().filter(summary_of=conversation).first()
        if earlier is None:
            changes.add(event)
        elif earlier.status in (Status.ACTIVE, Status.EXPIRED) and earlier.version == 1:
            fields = ("content", "status", "said_at", "last_said_at", "event_date", *SEARCH_FIELDS)
            changes.set(earlier, **{name: getattr(event, name) for name in fields})


@contextlib.contextmanager
def _changing_if_current(user: EndUser) -> Iterator[Changes]:
    """A draft may quote a memory that was retired or erased while it was being written."""
    revision = user.revision
    with changing(user) as changes:
        if user.revision != revision:
            raise Overtaken
        yield changes


def _draft_event(conversation: Conversation, *, use_llm: bool) -> Memory | None:
    """What a later conversation may know of this one. None when it was all small talk."""
    thread = list(conversation.messages.filter(processed=True))
    screen = Screen(conversation, thread)
    lines = screen.other_facts() + screen.lines(rolling=False)
    if not lines:
        return None
    lines = _condensed(conversation, screen, lines, EVENT_BYTES, use_llm=use_llm)
    said = [message.local_time for message in thread if message.role == Role.USER]
    said_at = said[-1] if said else conversation.active_at
    return Memory(
        content=EVENT_OPENING[language_of("".join(lines))] + " / ".join(lines),
        kind=Kind.EVENT,
        importance=0.6,
        said_at=said_at,
        last_said_at=said_at,
        event_date=said_at.date(),
        sources=[{"conversation_id": conversation.external_id, "message_id": None, "quote": ""}],
        summary_of=conversation,
    )


def _condensed(
    conversation: Conversation, screen: Screen, lines: list[str], room: int, *, use_llm: bool = True
) -> list[str]:
    lines = [_shortened(line) for line in dict.fromkeys(lines)]
    if use_llm and llm_enabled() and len("".join(lines).encode()) > room:
        try:
            reply, tokens = ask(
                "memories/prompts/summarise.txt", lines, _Summary, words=room // 18, han=room // 9
            )
            written = [_shortened(mask(line)) for line in reply.sentences if line.strip()]
            lines = screen.passed(written) or lines
        except ProviderError as error:
            tokens = error.tokens
            logger.warning("A summary is extractive this time: %s", error)
        tally(conversation.user.bot_id, llm_tokens=tokens)
    return _most_telling(lines, room)


def _shortened(line: str) -> str:
    line = " ".join(line.split())
    start = line.encode()[:LINE_BYTES].decode(errors="ignore")
    return line if start == line else start + "…"


def _most_telling(lines: Sequence[str], room: int) -> list[str]:
    """The opening, the end, and then the lines with the most words to them, in their order."""
    ends = (0, len(lines) - 1)
    chosen = []
    for n in sorted(range(len(lines)), key=lambda n: (n not in ends, -len(set(terms(lines[n]))))):
        if (size := len(lines[n].encode())) <= room:
            chosen.append(n)
            room -= size
    return [lines[n] for n in sorted(chosen)]

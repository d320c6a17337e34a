"""The rolling summary of a conversation, and the event that it leaves when it is finished."""

import contextlib
from collections.abc import Sequence
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone
from pydantic import BaseModel

from accounts.models import EndUser
from memories.changes import Overtaken, changing
from memories.conversations.window import conclusion, recent_messages
from memories.language.clauses import sentences
from memories.language.dates import pin_dates
from memories.language.terms import language_of, terms
from memories.models import Conversation, JobStatus, Kind, Memory, Message, Role, Status
from memories.providers.llm import ask, llm_enabled
from memories.providers.remote import ProviderError
from memories.tally import tally
from memories.traces import GAP, Traces
from memories.writing.indexing import SEARCH_FIELDS, make_searchable
from memories.writing.local.sensitivity import sensitivities
from memories.writing.masking import is_masked, mask

IDLE = timedelta(minutes=30)
FINISH_BATCH = 200
ROLLING_CHARACTERS = 600
EVENT_CHARACTERS = 300
LINE_CHARACTERS = 160
MOST_LINES = 60  # bounds what is screened, or sent to the LLM, for one summary
SPEAKER = {"en": "Assistant: ", "zh": "助手："}
EVENT_OPENING = {"en": "In a conversation, said: ", "zh": "在一次对话中说过："}


class _Summary(BaseModel):
    sentences: list[str]


def roll_summary(conversation: Conversation, *, through: int | None = None) -> None:
    """Fold in the messages that have left the window, or those up to the key `through`."""
    user = conversation.user
    erasures = user.erasures
    if through is None:
        through = min((message.pk - 1 for message in recent_messages(conversation)), default=0)
    if through <= conversation.summarised_through:
        return
    waiting = conversation.messages.filter(pk__gt=conversation.summarised_through, pk__lte=through)
    if not (messages := list(waiting.filter(processed=True))):
        return
    lines = conversation.summary.splitlines() + _screened(conversation, _lines(messages))
    lines = _condensed(conversation, lines, ROLLING_CHARACTERS)
    with changing(user, erasures=erasures):
        withheld = _withheld(conversation)  # again, now that nothing can change
        conversation.summary = "\n".join(line for line in lines if not withheld.found_in(line))
        conversation.summarised_through = messages[-1].pk
        conversation.save(update_fields=["summary", "summarised_through"])


def finish_idle_conversations() -> int:
    idle = Conversation.objects.filter(finished=False, active_at__lte=timezone.now() - IDLE)
    ready = idle.filter(user__paused=False).exclude(user__turn__isnull=False)
    keys = list(ready.order_by("active_at").values_list("pk", flat=True)[:FINISH_BATCH])
    for key in keys:
        # Overtaken or erased meanwhile: the next round starts over with what is left.
        with contextlib.suppress(Overtaken, Conversation.DoesNotExist, EndUser.DoesNotExist):
            finish_conversation(Conversation.objects.select_related("user__bot").get(pk=key))
    return len(keys)


def last_conversation_event(user: EndUser, current_id: str) -> Memory | None:
    """For "let's continue", which often comes before the last conversation has been idle long."""
    for conversation in user.conversations.exclude(external_id=current_id).order_by("-active_at")[
        :3
    ]:
        if not conversation.finished:
            with contextlib.suppress(Overtaken):
                finish_conversation(conversation, use_llm=False)
        if event := user.memories.active().light().filter(summary_of=conversation).first():
            return event
    return None


def finish_conversation(conversation: Conversation, *, use_llm: bool = True) -> None:
    user = conversation.user
    erasures, revision = user.erasures, user.revision
    unread = conversation.messages.filter(processed=False, job__status=JobStatus.PENDING).exists()
    if event := _draft_event(conversation, use_llm=use_llm):
        make_searchable(user, [event])
    with changing(user, erasures=erasures) as changes:
        if user.revision != revision:
            raise Overtaken  # a memory that the draft quotes may have been retired
        same = Conversation.objects.filter(pk=conversation.pk, active_at=conversation.active_at)
        if not same.update(finished=not unread) or event is None:
            return
        earlier = user.memories.filter(summary_of=conversation).first()
        if earlier is None:
            changes.add(event)
        elif earlier.status in (Status.ACTIVE, Status.EXPIRED) and earlier.version == 1:
            fields = ("content", "status", "said_at", "event_date", *SEARCH_FIELDS)
            changes.set(earlier, **{name: getattr(event, name) for name in fields})


def _draft_event(conversation: Conversation, *, use_llm: bool) -> Memory | None:
    """What a later conversation may know of this one. None when it was all small talk."""
    messages = list(conversation.messages.filter(role=Role.USER, remember=True, processed=True))
    stored = conversation.user.memories.active().said_in(conversation.external_id)
    if messages:  # facts that are older than the messages still held
        stored = stored.filter(said_at__lt=messages[0].at)
    facts = list(stored.filter(summary_of=None).light().order_by("-seq")[:MOST_LINES])[::-1]
    lines = _screened(conversation, [fact.content for fact in facts] + _lines(messages))
    if not lines:
        return None
    lines = _condensed(conversation, lines, EVENT_CHARACTERS, use_llm=use_llm)
    said_at = messages[-1].local_time if messages else facts[-1].said_at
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


def _lines(messages: Sequence[Message]) -> list[str]:
    lines = []
    for message in messages:
        if message.role == Role.USER:
            said = [pin_dates(part, message.local_time) for part in sentences(message.content)]
        else:
            opening = sentences(conclusion(message.content))[:1]
            said = [SPEAKER[language_of(part)] + part for part in opening]
        lines += [" ".join(line.split()) for line in said if len(set(terms(line))) >= 2]
    return _most_telling(lines, MOST_LINES * LINE_CHARACTERS)


def _withheld(conversation: Conversation) -> Traces:
    memories = conversation.user.memories.filter(summary_of=None).light()
    outdated = memories.said_in(conversation.external_id).filter(
        Q(status=Status.SUPERSEDED) | Q(version__gt=1)
    )
    return Traces([*outdated, *memories.filter(status__in=[Status.HELD, Status.TRASHED])])


def _screened(conversation: Conversation, lines: Sequence[str]) -> list[str]:
    """The lines that would pass as memories: nothing sensitive, withheld or out of date."""
    withheld = _withheld(conversation)
    lines = [x for x in lines if not (GAP in x or is_masked(x) or withheld.found_in(x))]
    return [line for line, hold in zip(lines, sensitivities(lines), strict=True) if not hold]


def _condensed(
    conversation: Conversation, lines: list[str], room: int, *, use_llm: bool = True
) -> list[str]:
    if use_llm and llm_enabled() and sum(map(len, lines)) > room:
        # The extractive summary below serves as well when the LLM cannot.
        with contextlib.suppress(ProviderError):
            reply, tokens = ask("memories/prompts/summarise.txt", lines, _Summary, room=room // 2)
            tally(conversation.user.bot_id, llm_tokens=tokens)
            written = [" ".join(mask(line).split()) for line in reply.sentences]
            lines = _screened(conversation, written) or lines
    return _most_telling(lines, room)


def _most_telling(lines: Sequence[str], room: int) -> list[str]:
    """The opening, the end, and then the lines with the most words to them, in their order."""
    lines = list(dict.fromkeys(lines))
    short = [x if len(x) <= LINE_CHARACTERS else x[: LINE_CHARACTERS - 1] + "…" for x in lines]
    ends = (0, len(short) - 1)
    chosen = []
    for n in sorted(range(len(short)), key=lambda n: (n not in ends, -len(set(terms(short[n]))))):
        if len(short[n]) <= room:
            chosen.append(n)
            room -= len(short[n])
    return [short[n] for n in sorted(chosen)]

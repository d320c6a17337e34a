"""What the list of memories shows, in a number of queries that does not grow with it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, Exists, OuterRef
from django.db.models.lookups import Exact
from django.utils import translation

from accounts.models import EndUser
from memories.holds import STAFF_ONLY
from memories.models import Flag, FlagReason, Memory, Status
from memories.models.memory import MemoryQuerySet
from memories.pages.finding import matching
from memories.pages.groups import NOT_IN_USE, ORDER, Group, place
from memories.vocabulary import load_vocabulary

PAGE_SIZE = 30
MOST_WAITING = 3
MOST_SUBJECTS = 50
MOST_QUOTES = 3


@dataclass(frozen=True)
class Filters:
    q: str = ""
    group: str = ""
    subject: str = ""
    conversation: str = ""

    @property
    def shows_whole_scope(self) -> bool:
        """One subject or conversation and no other filter, so "delete all" takes nothing unseen."""
        return bool(self.subject) != bool(self.conversation) and not (self.q or self.group)


@dataclass(frozen=True)
class Entry:
    memory: Memory
    group: Group
    reported: bool

    @property
    def key(self) -> str:
        return str(self.memory.pk)

    @property
    def quotes(self) -> list[str]:
        latest_first = dict.fromkeys(source["quote"] for source in reversed(self.memory.sources))
        return [quote for quote in latest_first if quote][:MOST_QUOTES]

    @property
    def conversation(self) -> str:
        ids = (source["conversation_id"] for source in reversed(self.memory.sources))
        return next(filter(None, ids), "")

    @property
    def replaced(self) -> Memory | None:
        older = self.memory.replaces
        return older if older and older.status == Status.SUPERSEDED else None

    @property
    def waits_for_staff(self) -> bool:
        return self.memory.hold_reason in STAFF_ONLY


def listing(user: EndUser, filters: Filters, page_number: str | None) -> dict[str, Any]:
    kept = user.memories.exclude(status=Status.TRASHED)
    census = kept.annotate(place=place()).values_list("place", "subject").annotate(Count("seq"))
    groups: Counter[Group] = Counter()
    subjects: Counter[str] = Counter()
    for index, subject, count in census:
        groups[ORDER[index]] += count
        subjects[subject] += count

    page = Paginator(_chosen(user, kept, filters), PAGE_SIZE).get_page(page_number)
    asks = groups[Group.WAITING] and filters.group != Group.WAITING
    waiting = _waiting(user) if asks else []
    labels = _subject_labels(user, subjects, filters.subject)
    return {
        "filters": filters,
        "page": page,
        "entries": _entries(user, page),
        "waiting": _entries(user, waiting),
        "more_waiting": groups[Group.WAITING] > len(waiting),
        "groups": [(group, groups[group]) for group in Group if groups[group]],
        "in_use": sum(count for group, count in groups.items() if group not in NOT_IN_USE),
        "subjects": labels,
        "subject": labels.get(filters.subject),
    }


def _chosen(user: EndUser, memories: MemoryQuerySet, filters: Filters) -> list[int]:
    """Each one's `seq`: numbers alone are far quicker to sort and count than whole rows."""
    if filters.group:
        memories = memories.filter(Exact(place(), ORDER.index(Group(filters.group))))
    elif not filters.shows_whole_scope:
        memories = memories.active()
    if filters.subject:
        memories = memories.filter(subject=filters.subject)
    if filters.conversation:
        memories = memories.said_in(filters.conversation)
    if filters.q:
        return matching(user, memories, filters.q)
    return list(memories.order_by(place(), "-said_at", "-seq").values_list("seq", flat=True))


def _waiting(user: EndUser) -> list[int]:
    """Only those that the user can answer."""
    held = user.memories.filter(status=Status.HELD).exclude(hold_reason__in=STAFF_ONLY)
    return list(held.order_by("-seq").values_list("seq", flat=True)[:MOST_WAITING])


def _entries(user: EndUser, seqs: Iterable[int]) -> list[Entry]:
    seqs = list(seqs)
    reports = Flag.objects.filter(memory=OuterRef("pk"), reason=FlagReason.REPORT, closed_at=None)
    memories = (
        user.memories.light()
        .select_related("replaces")
        .defer("replaces__vector", "replaces__terms")
        .annotate(place=place(), reported=Exists(reports))
        .filter(seq__in=seqs)
    )
    entries = {m.seq: Entry(m, ORDER[m.place], m.reported) for m in memories}
    return [entries[seq] for seq in seqs if seq in entries]


def _subject_labels(user: EndUser, subjects: Counter[str], chosen: str) -> dict[str, str]:
    vocabulary = load_vocabulary(user.bot.vocabulary)
    language = "zh" if translation.get_language() == "zh-hans" else "en"
    keys = [key for key, _ in subjects.most_common(MOST_SUBJECTS)]
    return {key: vocabulary.subject_label(key, language) for key in (*keys, chosen) if key}

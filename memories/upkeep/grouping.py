"""Runs of similar events in one month get a summary, which recall shows in place of the repeats.

Only an event that was written since the last look starts or joins a group. So the work follows
what is written, and a summary that someone deleted does not come back by itself.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import partial
from statistics import mode
from uuid import UUID

import numpy as np
from django.db.models import Exists, F, OuterRef, QuerySet
from django.db.models.functions import TruncMonth
from django.utils import timezone, translation
from django.utils.dateformat import format as format_date

from accounts.models import EndUser
from memories.changes import changing
from memories.language.terms import is_identifier, language_of, terms
from memories.models import Kind, Memory, Status
from memories.upkeep.steps import Step
from memories.writing.indexing import SEARCH_FIELDS, make_searchable

SHORTEST_RUN = 5
SIMILAR = 0.6  # cosine; they must share a word too, which holds for any embedder
MOST_IN_A_MONTH = 2000  # ungrouped events that are compared with each other
EXAMPLE_CHARACTERS = 200
WORDING = {
    "en": ("{count} similar events in {month}, such as: {example}", "F Y"),
    "zh": ("{month}有 {count} 件类似的事，例如：{example}", "Y年n月"),
}


@dataclass
class Run:
    events: list[Memory]  # the most typical first
    summary_id: UUID | None = None

    @property
    def newcomers(self) -> list[Memory]:
        return [event for event in self.events if event.group_id is None]


def group_events() -> Iterator[Step]:
    for key in list(_users_due().values_list("pk", flat=True)):
        yield partial(_group, key)


def count_groupable() -> int:
    return sum(len(run.newcomers) for user in _users_due() for run in _runs(user))


def _users_due() -> QuerySet[EndUser]:
    return EndUser.objects.filter(paused=False, revision__gt=F("grouped_through"))


def _group(key: int) -> int:
    user = EndUser.objects.select_related("bot").get(pk=key)
    seen = user.revision
    runs = _runs(user)
    summaries = [_summary(run) for run in runs]
    make_searchable(user, summaries)
    with changing(user) as changes:
        if user.revision != seen or user.paused:  # the next round reads the events again
            return 0
        for run, summary in zip(runs, summaries, strict=True):
            if run.summary_id:
                fields = ("content", "said_at", "last_said_at", "event_date", *SEARCH_FIELDS)
                earlier = user.memories.light().get(pk=run.summary_id)
                changes.set(earlier, **{name: getattr(summary, name) for name in fields})
            else:
                changes.add(summary)
        changes.flush()
        for run, summary in zip(runs, summaries, strict=True):
            newcomers = user.memories.filter(pk__in=[event.pk for event in run.newcomers])
            newcomers.update(group=run.summary_id or summary.pk)
        EndUser.objects.filter(pk=key).update(grouped_through=user.revision)
    return sum(len(run.newcomers) for run in runs)


def _runs(user: EndUser) -> list[Run]:
    events = user.memories.filter(
        ~Exists(user.memories.filter(group=OuterRef("pk"))),
        kind=Kind.EVENT,
        status=Status.ACTIVE,
        core=False,
        valid_until=None,
        summary_of=None,
        newer_rival=None,
        embedder=user.embedder,
        vector__isnull=False,
        event_date__lte=timezone.now().date(),
    ).annotate(month=TruncMonth("event_date"))
    fresh = events.filter(group=None, revision__gt=user.grouped_through)
    if not (months := set(fresh.values_list("month", flat=True))):
        return []
    alike: dict[tuple[date, str, str], list[Memory]] = defaultdict(list)
    columns = ("user", "revision", "content", "subject", "sentiment", "importance", "said_at")
    for event in events.filter(month__in=months).only(*columns, "event_date", "group", "vector"):
        alike[event.month, event.subject, event.sentiment].append(event)
    # A summary that was edited, held or trashed is no longer ours to rewrite.
    groups = {e.group_id for candidates in alike.values() for e in candidates if e.group_id}
    growing = user.memories.filter(pk__in=groups, status=Status.ACTIVE, version=1)
    open_groups = set(growing.values_list("pk", flat=True))
    return [
        run
        for candidates in alike.values()
        if len(candidates) >= SHORTEST_RUN
        for run in _Month(candidates).runs(open_groups, after=user.grouped_through)
    ]


class _Month:
    """One month's events about one subject."""

    def __init__(self, events: list[Memory]) -> None:
        self.events = sorted(events, key=lambda event: event.said_at, reverse=True)
        self.vectors = np.array([event.vector for event in self.events], np.float32)
        self.words = [
            {term for term in terms(event.content) if not is_identifier(term)}
            for event in self.events
        ]

    def runs(self, open_groups: set[UUID], *, after: int) -> Iterator[Run]:
        members: dict[UUID | None, list[int]] = defaultdict(list)
        for n, event in enumerate(self.events):
            members[event.group_id].append(n)
        free = set(members.pop(None, [])[:MOST_IN_A_MONTH])
        for key, group in members.items():
            if key in open_groups and (joining := self._like(self._by_likeness(group)[0], free)):
                free -= set(joining)
                yield self._run(group + joining, key)
        for seed in sorted(n for n in free if self.events[n].revision > after):
            if seed in free and len(near := self._like(seed, free)) >= SHORTEST_RUN:
                # From the middle, since the seed may lie at the edge of its run.
                run = max(self._like(self._by_likeness(near)[0], free), near, key=len)
                free -= set(run)
                yield self._run(run, None)

    def _like(self, seed: int, among: set[int]) -> list[int]:
        close = np.flatnonzero(self.vectors @ self.vectors[seed] >= SIMILAR).tolist()
        return [n for n in close if n in among and not self.words[seed].isdisjoint(self.words[n])]

    def _by_likeness(self, group: list[int]) -> list[int]:
        vectors = self.vectors[group]
        return [group[n] for n in np.argsort(-(vectors @ vectors.sum(axis=0)), kind="stable")]

    def _run(self, group: list[int], summary_id: UUID | None) -> Run:
        return Run([self.events[n] for n in self._by_likeness(group)], summary_id)


def _summary(run: Run) -> Memory:
    """It counts and quotes, so it claims nothing that the events do not."""
    typical = run.events[0]
    day = max(event.event_date for event in run.events if event.event_date)
    said_at = max(event.said_at for event in run.events)
    sentence, month_format = WORDING[mode(language_of(event.content) for event in run.events)]
    with translation.override("en"):
        month = format_date(day, month_format)
    example = typical.content
    if len(example) > EXAMPLE_CHARACTERS:
        example = example[:EXAMPLE_CHARACTERS] + "…"
    return Memory(
        content=sentence.format(count=len(run.events), month=month, example=example),
        kind=Kind.EVENT,
        subject=typical.subject,
        sentiment=typical.sentiment,
        importance=typical.importance,
        said_at=said_at,
        last_said_at=said_at,
        event_date=day,
    )

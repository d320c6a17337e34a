"""Search as you type: the letters typed so far, then what is close in meaning."""

from django.db.models import Q

from accounts.models import EndUser
from memories.language.terms import HAN, normalise
from memories.models.memory import MemoryQuerySet
from memories.recall.service import search
from memories.writing.masking import mask

MOST_WORDS = 8
MOST_BY_MEANING = 20
# Any ranking has a winner. These keep out what is merely the least unrelated.
LEAST_EVIDENCE = 0.42
LEAST_SHARE_OF_BEST = 0.75
LEAST_LETTERS = 3


def matching(user: EndUser, memories: MemoryQuerySet, query: str) -> list[int]:
    """The `seq` of each match, best first."""
    spelling = Q(*(_holds(word) for word in query.split()[:MOST_WORDS]))
    spelled = list(memories.filter(spelling).order_by("-seq").values_list("seq", flat=True))
    ranks = {seq: rank for rank, seq in enumerate(_by_meaning(user, query))}
    meant = set(memories.filter(seq__in=ranks).values_list("seq", flat=True)) - set(spelled)
    return sorted([*spelled, *meant], key=lambda seq: (seq in meant, ranks.get(seq, len(ranks))))


def _holds(word: str) -> Q:
    if word.isascii() and word.isalpha():
        # "cat" begins "cats", but is no part of "education". The cheap test spares the slow one.
        return Q(content__icontains=word, content__iregex=f"(^|[^a-z]){word}")
    return Q(*(Q(content__icontains=form) for form in {word, normalise(word)}), _connector=Q.OR)


def _by_meaning(user: EndUser, query: str) -> list[int]:
    if len(query) < LEAST_LETTERS and not HAN.search(query):
        return []
    hits = search(user=user, query=mask(query), limit=MOST_BY_MEANING).hits
    floor = max([LEAST_EVIDENCE, *(LEAST_SHARE_OF_BEST * hit.evidence for hit in hits)])
    return [hit.memory.seq for hit in hits if hit.evidence >= floor]

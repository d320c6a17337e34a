"""Search as you type: the letters typed so far, then whatever recall would take as a match."""

from django.db.models import Case, Q, Value, When

from accounts.models import EndUser
from memories.language.terms import HAN, normalise
from memories.models.memory import MemoryQuerySet
from memories.recall.service import search
from memories.writing.masking import mask

MOST_WORDS = 8
MOST_BY_MEANING = 20
# Any ranking has a winner. These keep out what is merely the least unrelated.
LEAST_EVIDENCE = 0.45
LEAST_LETTERS = 3


def matching(user: EndUser, memories: MemoryQuerySet, query: str) -> MemoryQuerySet:
    """Best first."""
    spelled = Q(*(_holds(word) for word in query.split()[:MOST_WORDS]))
    meant = _by_meaning(user, query)
    rank = Case(
        *(When(seq=seq, then=Value(place)) for place, seq in enumerate(meant)),
        default=Value(len(meant)),
    )
    spelled_first = Case(When(spelled, then=Value(0)), default=Value(1))
    return memories.filter(spelled | Q(seq__in=meant)).order_by(spelled_first, rank, "-seq")


def _holds(word: str) -> Q:
    if word.isascii() and word.isalpha():
        # "cat" begins "cats", but is no part of "education". The cheap test spares the slow one.
        return Q(content__icontains=word, content__iregex=f"(^|[^a-z]){word}")
    return Q(*(Q(content__icontains=form) for form in {word, normalise(word)}), _connector=Q.OR)


def _by_meaning(user: EndUser, query: str) -> list[int]:
    if len(query) < LEAST_LETTERS and not HAN.search(query):
        return []
    hits = search(user=user, query=mask(query), limit=MOST_BY_MEANING).hits
    return [hit.memory.seq for hit in hits if hit.evidence >= LEAST_EVIDENCE]

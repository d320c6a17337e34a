"""Upkeep is made of small steps. Each commits by itself and checks anew what is due."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from django.db.models import QuerySet

from accounts.models import EndUser
from memories.changes import changing
from memories.erasure import erase_memories
from memories.models import Memory

ACTOR = "@upkeep"
BATCH = 1000

Step = Callable[[], int]  # returns how many things it dealt with


def in_batches(due: QuerySet[Any], action: Callable[[QuerySet[Any]], int]) -> Iterator[Step]:
    """`action` must take the rows that it is given out of `due`."""
    last: list[Any] = []
    while (keys := list(due.order_by().values_list("pk", flat=True)[:BATCH])) and keys != last:
        yield partial(action, due.filter(pk__in=keys))
        last = keys


def user_by_user(
    due: QuerySet[Memory], action: Callable[[EndUser, QuerySet[Memory]], int]
) -> Iterator[Step]:
    def step(key: int) -> int:
        return action(EndUser.objects.select_related("bot").get(pk=key), due.filter(user=key))

    for key in list(due.order_by().values_list("user", flat=True).distinct()):
        yield partial(step, key)


def erase(user: EndUser, due: QuerySet[Memory]) -> int:
    with changing(user):  # so that nothing is restored or edited between choosing and erasing
        ids = list(due.values_list("pk", flat=True))
        return erase_memories(user=user, ids=ids, actor=ACTOR) if ids else 0

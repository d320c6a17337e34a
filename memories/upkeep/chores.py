"""All that upkeep does, in order, and the loop that does it."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from django.contrib.sessions.models import Session
from django.core.exceptions import ObjectDoesNotExist
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import PortalLink, PortalSession
from memories.changes import Overtaken
from memories.upkeep import grouping, pruning, retention
from memories.upkeep.steps import Step, erase, in_batches, user_by_user

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Chore:
    name: str
    count: Callable[[], int]  # what a run would do now
    steps: Callable[[], Iterator[Step]]


@dataclass
class Outcome:
    done: int = 0
    failed_steps: int = 0
    out_of_time: bool = False


def _rows(
    name: str,
    due: Callable[[], QuerySet[Any]],
    action: Callable[..., int] = pruning.delete,
    split: Callable[..., Iterator[Step]] = in_batches,
) -> Chore:
    return Chore(name, lambda: due().count(), lambda: split(due(), action))


# These find their work through an index, so they are cheap to run often.
FREQUENT = (
    _rows("trash", retention.overdue_trash, erase, user_by_user),
    _rows("expiry", retention.lapsed, retention.expire, user_by_user),
    Chore("messages", lambda: pruning.old_messages().count(), pruning.drop_messages),
    _rows("recall logs", pruning.old_recall_logs),
)
HOURLY = (
    Chore("deletion by policy", retention.count_unwanted, retention.delete_unwanted),
    Chore("grouping", grouping.count_groupable, grouping.group_events),
    _rows("comments", pruning.old_comments, pruning.clear_comments),
    _rows("jobs", pruning.old_jobs),
    _rows("links", lambda: PortalLink.objects.filter(expires_at__lte=timezone.now())),
    _rows("sign-ins", lambda: PortalSession.objects.filter(expires_at__lte=timezone.now())),
    _rows("staff sessions", lambda: Session.objects.filter(expire_date__lte=timezone.now())),
)
CHORES = FREQUENT + HOURLY


def run_chore(chore: Chore, *, seconds: float = math.inf) -> Outcome:
    """One user's trouble does not stop the others' upkeep."""
    outcome, end = Outcome(), None
    for step in chore.steps():
        end = end or time.monotonic() + seconds  # from now, however long finding the work took
        try:
            outcome.done += step()
        except (Overtaken, ObjectDoesNotExist):
            pass  # something was erased meanwhile; the next round sees what is left
        except Exception:
            logger.exception("A step of upkeep (%s) failed.", chore.name)
            outcome.failed_steps += 1
        if time.monotonic() > end:
            outcome.out_of_time = True
            break
    return outcome

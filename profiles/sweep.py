"""Finding the users whose tags are behind their memories."""

import logging
import time
from datetime import timedelta

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import F, Q
from django.utils import timezone

from accounts.models import EndUser
from profiles.building import rebuild_profile
from profiles.models import Profile

logger = logging.getLogger(__name__)

RECENT = timedelta(hours=1)
REST = timedelta(seconds=20)  # between one user's rebuilds, however often they write
BATCH = 500
SHIFT_SECONDS = 10


def rebuild_stale_profiles(*, catch_up: bool = False) -> bool:
    """Work for one shift, and return whether more is waiting.

    The frequent sweep reads only recently changed users. `catch_up` reads them all, which finds
    what an outage or a pause left behind, and asks the LLM again where it failed.
    """
    now, end = timezone.now(), time.monotonic() + SHIFT_SECONDS
    due = Q(profile=None, revision__gt=0) | Q(revision__gt=F("profile__revision"))
    if catch_up:
        due |= Q(profile__awaits_llm=True)
    else:
        due &= Q(changed_at__gt=now - RECENT)
    free = Q(profile=None) | Q(profile__free_at__lte=now)
    users = EndUser.objects.filter(due, free, paused=False)
    batch = list(users.order_by(F("profile__free_at").asc(nulls_first=True))[:BATCH])
    llm_answers = True  # one failure spares the rest of the batch its wait
    for user in batch:
        if time.monotonic() > end and llm_answers:
            return True
        if _claim(user):
            try:
                llm_answers &= rebuild_profile(user, use_llm=llm_answers)
            except Exception:
                logger.exception("The profile of user %s could not be rebuilt.", user.pk)
            Profile.objects.filter(user=user).update(free_at=timezone.now() + REST)
    return len(batch) == BATCH and llm_answers


def _claim(user: EndUser) -> bool:
    """The claim runs out by itself, so a dead worker blocks nobody."""
    now = timezone.now()
    try:
        with transaction.atomic():
            Profile.objects.bulk_create([Profile(user=user, free_at=now)], ignore_conflicts=True)
    except IntegrityError:  # the user was erased meanwhile
        return False
    until = now + timedelta(seconds=settings.LLM_TIMEOUT)
    return bool(Profile.objects.filter(user=user, free_at__lte=now).update(free_at=until))

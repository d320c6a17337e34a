"""Limits on guessing staff passwords, kept in the database so that all web processes share them."""

from datetime import timedelta

from django.utils import timezone
from django.utils.crypto import salted_hmac

from review.models import SignInAttempt

WINDOW = timedelta(minutes=15)
# The first is tight, and keeps one stranger from locking a person out everywhere.
MOST_FOR_NAME_AT_ADDRESS = 5
MOST_FOR_NAME = 25
MOST_FOR_ADDRESS = 100


def may_try(name: str, address: str) -> bool:
    """Counts the attempt before it is judged, so that parallel guesses gain nothing."""
    attempt = SignInAttempt.objects.create(name=_key(name), address=_key(address))
    recent = SignInAttempt.objects.filter(at__gt=timezone.now() - WINDOW)
    for_name = recent.filter(name=attempt.name)
    allowed = (
        for_name.filter(address=attempt.address).count() <= MOST_FOR_NAME_AT_ADDRESS
        and for_name.count() <= MOST_FOR_NAME
        and recent.filter(address=attempt.address).count() <= MOST_FOR_ADDRESS
    )
    if not allowed:
        attempt.delete()  # or knocking would keep the door shut for ever
    return allowed


def forgive(name: str) -> None:
    SignInAttempt.objects.filter(name=_key(name)).delete()


def _key(text: str) -> str:
    return salted_hmac(__name__, text, algorithm="sha256").hexdigest()

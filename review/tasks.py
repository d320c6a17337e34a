from celery import shared_task
from django.contrib.sessions.backends.db import SessionStore
from django.utils import timezone

from review.figures.recording import record_peaks, roll_up_recalls
from review.models import Claim, PasswordLink, SignInAttempt
from review.throttle import WINDOW


@shared_task
def record_figures() -> None:
    roll_up_recalls()
    record_peaks()


@shared_task
def drop_expired() -> None:
    now = timezone.now()
    Claim.objects.filter(expires_at__lte=now).delete()
    PasswordLink.objects.filter(expires_at__lte=now).delete()
    SignInAttempt.objects.filter(at__lte=now - WINDOW).delete()
    SessionStore.clear_expired()

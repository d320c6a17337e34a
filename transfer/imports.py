"""An import's life. It is read and masked where the file is, and then fed in by any worker.

Its row changes only under its user's lock, so an erasure or a stop never races a batch.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.audit import audit
from accounts.errors import Conflict
from accounts.models import EndUser
from accounts.users import lock_user
from transfer.models import UNDER_WAY, Batch, Import, State, Stop

# A reader that is silent for this long has died, and the file with it.
READER_SILENCE = timedelta(minutes=3)
SUMMARY_LIFE = timedelta(days=7)


class Ended(Exception):
    """The import was stopped, or its user erased."""


def begin_import(*, user: EndUser, actor: str, dry_run: bool = False) -> Import:
    _stop_silent_readers(user.imports.all())
    try:
        with transaction.atomic():
            lock_user(user)
            if user.paused:
                raise Conflict(_("Memory is paused, so nothing can be imported."))
            run = Import.objects.create(user=user, actor=actor, dry_run=dry_run)
            if not dry_run:
                audit("import", actor=actor, user=user, ids=[run.pk])
    except IntegrityError:
        raise Conflict(_("Another import is under way. Wait for it, or stop it.")) from None
    return run


@contextmanager
def still_under_way(run: Import) -> Iterator[None]:
    """A transaction under the user's lock. Raises `Ended` instead, if the import is over."""
    with transaction.atomic():
        try:
            lock_user(run.user)
        except EndUser.DoesNotExist:
            raise Ended from None
        if run.user.paused:
            _stop(Import.objects.filter(pk=run.pk), Stop.PAUSED)
        if goes_on := Import.objects.filter(UNDER_WAY, pk=run.pk).exists():
            yield
    if not goes_on:
        raise Ended


def stop_import(*, run: Import, why: Stop, error: str = "") -> None:
    """What was fed in stays. Importing the same file again adds the rest."""
    with suppress(Ended), still_under_way(run):
        _stop(Import.objects.filter(pk=run.pk), why, error)


def stop_for_erasure(user: EndUser) -> None:
    """Searching a whole history for the erased words would hold the user's lock for minutes."""
    _stop(user.imports.filter(dry_run=False), Stop.ERASURE)


def tidy_imports() -> None:
    _stop_silent_readers(Import.objects.all())
    Import.objects.exclude(UNDER_WAY).filter(created_at__lt=timezone.now() - SUMMARY_LIFE).delete()


def _stop_silent_readers(runs: QuerySet[Import]) -> None:
    for run in runs.filter(state=State.READING, due_at__lt=timezone.now() - READER_SILENCE):
        stop_import(run=run, why=Stop.INTERRUPTED)


def _stop(runs: QuerySet[Import], why: Stop, error: str = "") -> None:
    if keys := list(runs.filter(UNDER_WAY).values_list("pk", flat=True)):
        Batch.objects.filter(source__in=keys).delete()
        Import.objects.filter(pk__in=keys).update(state=State.STOPPED, stop=why, error=error)

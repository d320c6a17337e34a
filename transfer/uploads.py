"""An uploaded file is read by the web process that has it, since only masked text may leave it."""

import io
import os
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from typing import IO, Any

from django.core.files.uploadedfile import TemporaryUploadedFile, UploadedFile
from django.db import connection, transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from accounts.errors import Conflict
from accounts.models import EndUser
from transfer.imports import begin_import
from transfer.models import Import, State
from transfer.readers.files import Part, parts_of_file
from transfer.readers.moments import Calendar
from transfer.staging import stage
from transfer.tasks import advance_imports

READ_AT_ONCE = 100_000  # bytes; anything larger is read after the page has answered
_reading_places = threading.BoundedSemaphore(2)


def import_upload(
    *, user: EndUser, upload: "UploadedFile[Any]", actor: str, dry_run: bool, date_order: str = ""
) -> Import:
    calendar = Calendar(timezone.get_current_timezone(), date_order)
    with ExitStack() as resources:
        parts = parts_of_file(resources.enter_context(_kept(upload)), upload.name or "")
        if is_large := sum(part.size for part in parts) > READ_AT_ONCE:
            if not _reading_places.acquire(blocking=False):
                raise Conflict(_("Other large files are being read. Try again in a few minutes."))
            resources.callback(_reading_places.release)
        run = begin_import(user=user, actor=actor, dry_run=dry_run)
        if is_large:
            task = (resources.pop_all(), translation.get_language(), run, parts, calendar)
            threading.Thread(target=_read_in_background, args=task, daemon=True).start()
        else:
            _read(run, parts, calendar)
    return run


def _kept(upload: "UploadedFile[Any]") -> IO[bytes]:
    """Django deletes its temporary file with the request. This one stays open, without a name."""
    if isinstance(upload, TemporaryUploadedFile):
        return os.fdopen(os.dup(upload.fileno()), "rb")
    return io.BytesIO(upload.read())


def _read_in_background(
    resources: ExitStack, language: str, run: Import, parts: Sequence[Part], calendar: Calendar
) -> None:
    with resources, translation.override(language):
        resources.callback(connection.close)
        _read(run, parts, calendar)


def _read(run: Import, parts: Sequence[Part], calendar: Calendar) -> None:
    stage(run=run, parts=parts, calendar=calendar)
    if run.state == State.RUNNING:
        transaction.on_commit(advance_imports.delay, robust=True)  # else the sweep finds it

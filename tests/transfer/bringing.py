"""Importing in the test's own thread, as the command and a worker would."""

import io
import json
from pathlib import Path

import orjson

from memories.export import export_user
from transfer.feeding import advance_an_import
from transfer.imports import begin_import
from transfer.readers.files import parts_of_file
from transfer.readers.moments import Calendar
from transfer.staging import stage

SAMPLES = Path(__file__).with_name("samples")


def sample(name):
    return (SAMPLES / name).read_bytes()


def parts(data, name="file"):
    return parts_of_file(io.BytesIO(data.encode() if isinstance(data, str) else data), name)


def staged(user, data, name="file", *, actor="admin", dry_run=False):
    run = begin_import(user=user, actor=actor, dry_run=dry_run)
    stage(run=run, parts=parts(data, name), calendar=Calendar())
    run.refresh_from_db()
    return run


def work():
    while advance_an_import():
        pass


def bring(user, data, name="file", **options):
    run = staged(user, data, name, **options)
    work()
    run.refresh_from_db()
    return run


def said(*texts, **fields):
    """JSON Lines of a user's messages."""
    return "".join(json.dumps({"role": "user", "content": t, **fields}) + "\n" for t in texts)


def exported(user):
    return orjson.loads(orjson.dumps(export_user(user)))

"""Backups of the service's own tables, for the embedded and for an outside database.

A backup is pg_dump's archive followed by two lines, which pg_restore ignores: the migrations that
had been applied, and a SHA-256 of all that comes before it.
"""

import hashlib
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import IO, Any

from django.apps import apps
from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from ai_memory.runtime import secret
from ai_memory.runtime.broker import connection_string
from ai_memory.runtime.programs import postgres_programs
from ai_memory.runtime.schema import changing_schema, migrate_if_needed

DIGEST_BYTES = 64
TRAILER_BYTES = 2**20
# Whoever reads a backup should not be able to take over a signed-in browser.
WITHOUT_ROWS = ["django_session", "ai_memory_heartbeat"]

# Running processes cache each user's index by primary key, and reload it when `erasures` has
# risen. So no key that was in use is given out again, and `erasures` jumps to the clock, which is
# beyond any count that a process has seen.
BEFORE_RESTORING = """
    BEGIN;
    LOCK accounts_enduser;
    SELECT nextval('accounts_enduser_id_seq') AS unused_key \\gset
    DROP TABLE {tables} CASCADE;
"""
AFTER_RESTORING = """
    RESET search_path;
    SELECT setval('accounts_enduser_id_seq', greatest(:unused_key, last_value))
        FROM accounts_enduser_id_seq;
    UPDATE accounts_enduser
        SET erasures = greatest(erasures + 1, extract(epoch FROM clock_timestamp()) * 1000);
    COMMIT;
"""


class BackupError(Exception):
    """One sentence for the operator. Nothing has been changed."""


def back_up(target: Path, *, replace: bool = False) -> None:
    """One consistent snapshot, taken while the service runs. The file appears whole, mode 0600."""
    if target.exists() and not replace:
        raise BackupError(f"{target} exists; choose another name, or add --replace.")
    with (
        changing_schema(),
        tempfile.TemporaryDirectory(dir=target.parent, prefix=".backup-") as scratch,
    ):
        draft = Path(scratch, "draft")
        draft.touch(mode=0o600)
        _dump(draft)
        with draft.open("r+b") as file:
            _seal(file)
        if replace:
            draft.replace(target)
        else:
            target.hardlink_to(draft)  # which, unlike a rename, never overwrites


def restore(source: Path) -> None:
    """Replace all data with the backup's, in one transaction, then migrate it to this version."""
    known = {".".join(key) for key in MigrationLoader(None).disk_migrations}
    if unknown := sorted(set(_migrations_in(source)) - known):
        raise BackupError(f"{source} is from a newer version (it has {unknown[0]}); upgrade first.")
    with changing_schema():
        _load(source)
    migrate_if_needed()
    with connection.cursor() as cursor:
        cursor.execute(f"ANALYZE {', '.join(_our_tables())}")


def _dump(file: Path) -> None:
    if not (tables := _our_tables()):
        raise BackupError("The database is empty; check AI_MEMORY_DATA_DIR or DATABASE_URL.")
    options = ["--format=custom", f"--file={file}", *(f"--table={table}" for table in tables)]
    options += [f"--exclude-table-data={table}" for table in WITHOUT_ROWS]
    with _connected("pg_dump", *options) as dump:
        complaints = dump.communicate()[1]
    if dump.returncode:
        raise BackupError(f"The backup failed ({_first_line(complaints)}).")


def _seal(file: IO[bytes]) -> None:
    applied = sorted(".".join(key) for key in MigrationRecorder(connection).applied_migrations())
    file.seek(0, os.SEEK_END)
    file.write(f"\n{json.dumps(applied)}\n".encode())
    file.write(_digest(file, file.tell()))
    file.flush()
    os.fsync(file.fileno())


def _migrations_in(source: Path) -> list[str]:
    with source.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        if _digest(file, size - DIGEST_BYTES) != file.read():
            raise BackupError(f"{source} is damaged, or was not made by `ai-memory backup`.")
        file.seek(max(0, size - TRAILER_BYTES))
        return list(json.loads(file.read().rsplit(b"\n", 2)[1]))


def _digest(file: IO[bytes], length: int) -> bytes:
    digest = hashlib.sha256()
    file.seek(0)
    while chunk := file.read(max(0, min(2**20, length - file.tell()))):
        digest.update(chunk)
    return digest.hexdigest().encode()


def _load(source: Path) -> None:
    """pg_restore writes SQL into our transaction, which commits only if it gets to the end."""
    options = ["--no-psqlrc", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse"]
    unpack = [_program("pg_restore"), "--no-owner", "--no-acl", "--no-tablespaces", "--file=-"]
    with _connected("psql", *options, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as psql:
        assert psql.stdin
        psql.stdin.write(BEFORE_RESTORING.format(tables=", ".join(_our_tables())).encode())
        psql.stdin.flush()
        unpacked = subprocess.run(
            [*unpack, source.resolve()], stdout=psql.stdin, stderr=subprocess.PIPE
        )
        complaints = psql.communicate(b"" if unpacked.returncode else AFTER_RESTORING.encode())[1]
    if psql.returncode or unpacked.returncode:
        cause = _first_line(complaints if psql.returncode else unpacked.stderr)
        raise BackupError(f"The restore failed, and nothing was changed ({cause}).")


def _our_tables() -> list[str]:
    """By prefix, since an outside database may be shared and an older version had other models."""
    prefixes = ("django_", *(f"{app.label}_" for app in apps.get_app_configs()))
    names = set(connection.introspection.table_names()) - {secret.TABLE}
    return sorted(connection.ops.quote_name(name) for name in names if name.startswith(prefixes))


def _connected(program: str, *options: str, **streams: Any) -> subprocess.Popen[bytes]:
    # The password travels in the environment: anyone on the machine can read a command line.
    password = str(settings.DATABASES["default"]["PASSWORD"])
    environment = os.environ | {"PGOPTIONS": "-c client_min_messages=error"}
    environment |= {"PGPASSWORD": password} if password else {}
    address = f"--dbname={connection_string(password=None)}"
    command = [_program(program), address, "--no-password", *options]
    return subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, **streams)


def _program(name: str) -> str:
    return str(postgres_programs(needing=name) / name)


def _first_line(complaints: bytes) -> str:
    return complaints.decode(errors="replace").partition("\n")[0]

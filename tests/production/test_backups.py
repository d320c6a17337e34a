import json
import stat

import psycopg
import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from ai_memory.runtime import backups
from tests.production.deployments import database_of, found, outside_database, store
from tests.support.service import Service

NEWEST_USER = "SELECT max(id) FROM accounts_enduser"

committed = pytest.mark.django_db(transaction=True)


@pytest.fixture
def backup(api, tmp_path):
    api.store("我在义乌做跨境电商")
    api.say("By the way, I'm allergic to shellfish")
    call_command("backup", tmp_path / "a backup")
    return tmp_path / "a backup"


def everything(api):
    held = json.loads(api.send("GET", "export").getvalue())
    return {name: held[name] for name in ("memories", "messages")}


@committed
def test_a_round_trip_brings_everything_back_from_one_private_file(api, backup):
    assert list(backup.parent.iterdir()) == [backup]
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    before = everything(api)
    api.post("erase", all=True)
    call_command("restore", backup, "--replace")
    assert everything(api) == before
    assert api.found("seafood")[0] == "I'm allergic to shellfish"
    assert api.say("I live in Lisbon")["changes"]


@committed
def test_neither_command_overwrites_unasked(api, backup):
    first = backup.read_bytes()
    api.store("I sail")
    for command in ("backup", "restore"):
        with pytest.raises(CommandError, match="--replace"):
            call_command(command, backup)
    assert backup.read_bytes() == first
    assert "I sail" in api.contents()
    call_command("backup", backup, "--replace")
    assert backup.read_bytes() != first


@committed
def test_a_failed_backup_leaves_the_older_file_and_nothing_else(backup, monkeypatch):
    first = backup.read_bytes()
    monkeypatch.setattr(backups, "WITHOUT_ROWS", ["not.a.valid.pattern"])
    with pytest.raises(CommandError, match="backup failed"):
        call_command("backup", backup, "--replace")
    assert [file.read_bytes() for file in backup.parent.iterdir()] == [first]


@committed
def test_a_damaged_file_changes_nothing(api, backup):
    whole = backup.read_bytes()
    api.store("I sail")
    for damaged in (b"", whole[:-1], whole[:5000], whole.replace(b"content", b"contenu", 1)):
        backup.write_bytes(damaged)
        with pytest.raises(CommandError, match="damaged"):
            call_command("restore", backup, "--replace")
    # Cut off and then sealed, it gets as far as dropping the tables.
    with backup.open("w+b") as file:
        file.write(whole[: whole.rindex(b"\n[") - 200])
        backups._seal(file)
    with pytest.raises(CommandError, match="nothing was changed"):
        call_command("restore", backup, "--replace")
    assert len(api.contents()) == 3


@committed
def test_a_backup_from_a_newer_version_is_refused(tmp_path):
    migrations = MigrationRecorder(connection)
    migrations.record_applied("memories", "9999_future")
    call_command("backup", tmp_path / "newer")
    migrations.record_unapplied("memories", "9999_future")
    with pytest.raises(CommandError, match="newer version"):
        call_command("restore", tmp_path / "newer")


@committed
def test_data_moves_to_an_outside_database_and_back_and_others_tables_stay(api, backup, tmp_path):
    before, url = everything(api), outside_database()
    elsewhere = Service(DATABASE_URL=url)
    try:
        with psycopg.connect(url, autocommit=True) as database:
            database.execute("CREATE TABLE shop_orders AS SELECT 1")
            assert "bots: 1, users: 1" in elsewhere.run("restore", backup).stdout
            assert database.execute("SELECT FROM shop_orders").rowcount == 1
        elsewhere.run("backup", tmp_path / "from outside")
    finally:
        elsewhere.remove()
    assert b"shop_orders" not in (tmp_path / "from outside").read_bytes()
    api.post("erase", all=True)
    call_command("restore", tmp_path / "from outside", "--replace")
    assert everything(api) == before


def test_a_running_service_keeps_no_stale_index(public, tmp_path):
    def everywhere(user_id):
        results = set()
        for _ in range(8):  # on new connections, to reach both web processes
            public.client.headers["Connection"] = "close"
            results.add(tuple(sorted(found(public, user_id, "hobby"))))
        del public.client.headers["Connection"]
        return results

    bees = store(public, "early", "I keep bees")
    public.run("backup", tmp_path / "backup")
    public.client.delete(f"/api/v1/memories/{bees['id']}/?user_id=early").raise_for_status()
    for content in ("I sail", "I knit"):
        store(public, "late", content)
    assert (everywhere("early"), everywhere("late")) == ({()}, {("I knit", "I sail")})
    with database_of(public) as database:
        last_key = database.execute(NEWEST_USER).fetchone()

    public.run("restore", tmp_path / "backup", "--replace")
    assert (everywhere("early"), everywhere("late")) == ({("I keep bees",)}, {()})
    with database_of(public) as database:
        store(public, "later", "I fence")
        assert database.execute(NEWEST_USER).fetchone() > last_key

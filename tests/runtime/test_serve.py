"""`ai-memory serve` as an operator meets it: stopped, killed, crashed and started again."""

import os
import signal
import sys
from contextlib import suppress

import psycopg
import pytest

from ai_memory.runtime.postgres import EmbeddedPostgres
from tests.runtime.processes import pids_of, processes_of
from tests.support.service import Service, wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.fixture(scope="module")
def served():
    with Service() as service:
        yield service


def query(service, sql):
    database = EmbeddedPostgres(service.data_dir).database()
    address = {"host": database["HOST"], "user": database["USER"], "password": database["PASSWORD"]}
    with psycopg.connect(**address) as connection:
        return connection.execute(sql).fetchall()


def kill(pids):
    assert pids
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def worker_takes_a_task(service):
    script = "from ai_memory.celery import app; app.send_task('celery.accumulate', kwargs={})"
    service.run("shell", "-c", script)
    return wait_for(lambda: not query(service, "SELECT FROM pgmq.q_celery"))


def test_the_banner_says_where_to_go_and_nothing_is_left_in_the_current_folder(served):
    assert served.url in served.log
    assert "create_key" in served.log
    assert {path.name for path in served.scratch.iterdir()} == {"data folder", "serve.log"}


def test_a_command_beside_the_service_leaves_the_database_running(served):
    server = pids_of(served, "bin/postgres")
    assert served.create_key("beside")
    assert pids_of(served, "bin/postgres") == server
    assert served.is_healthy()


def test_a_second_service_cannot_share_the_port(served):
    result = served.run("serve", check=False)
    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == 1
    assert f"port {served.port}" in result.stderr


def test_crashed_processes_come_back(served):
    roles = ["roles web", "roles worker", "roles beat", "bin/postgres"]
    before = {pid for role in roles for pid in pids_of(served, role)}
    kill(before)
    wait_for(lambda: all(pids_of(served, role) - before for role in roles))
    assert wait_for(served.is_healthy)
    assert worker_takes_a_task(served)


def test_the_worker_outlives_a_crash_of_the_database(served):
    worker, server = pids_of(served, "roles worker"), pids_of(served, "bin/postgres")
    kill(server)
    wait_for(lambda: pids_of(served, "bin/postgres") - server)
    assert worker_takes_a_task(served)
    assert pids_of(served, "roles worker") == worker


def test_a_killed_supervisor_leaves_only_the_database_which_the_next_start_takes_over(served):
    server = pids_of(served, "bin/postgres")
    served.stop(signal.SIGKILL)
    wait_for(lambda: not pids_of(served, "python"))
    served.start()
    assert pids_of(served, "bin/postgres") == server


def test_data_survives_killing_everything_and_ctrl_c_leaves_nothing(served):
    served.create_key("survivor")
    kill(processes_of(served))
    served.process.wait()
    served.start()
    assert query(served, "SELECT FROM accounts_bot WHERE name = 'survivor'")
    assert served.stop(signal.SIGINT) == 0
    assert processes_of(served) == {}

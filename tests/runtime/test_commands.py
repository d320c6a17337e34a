"""Commands without a running service."""

import os
import signal
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from ai_memory.runtime.folders import stored_secret
from tests.runtime.processes import processes_of
from tests.support.service import Service, free_port, wait_for


@pytest.fixture
def stopped():
    service = Service()
    yield service
    service.remove()


def test_help_lists_our_commands_first_and_creates_nothing(stopped):
    overview = stopped.run("--help").stdout
    assert overview.index("serve") < overview.index("create_key") < overview.index("migrate")
    assert "usage: ai-memory create_key" in stopped.run("create_key", "--help").stdout
    assert not stopped.data_dir.exists()


def test_first_commands_race_in_an_awkward_folder_and_leave_nothing_running(tmp_path):
    private = tmp_path / "private"
    private.mkdir(mode=0o700)
    service = Service(AI_MEMORY_DATA_DIR=str(private / ("记忆, it's long " * 8) / "data"))
    try:
        with ThreadPoolExecutor() as pool:
            keys = set(pool.map(service.create_key, ["one", "two"]))
        assert len(keys) == 2
        assert processes_of(service) == {}
        assert stat.S_IMODE(private.stat().st_mode) == 0o700
    finally:
        service.remove()


def test_a_terminated_command_stops_the_database(stopped):
    command = stopped.spawn("shell", "-c", "import time; print('in', flush=True); time.sleep(99)")
    wait_for(lambda: "in" in stopped.log.splitlines())
    command.send_signal(signal.SIGTERM)
    assert command.wait() == 130
    assert processes_of(stopped) == {}


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("AI_MEMORY_PORT", "eighty", "AI_MEMORY_PORT"),
        ("AI_MEMORY_DATA_DIR", f"{os.devnull}/data", "AI_MEMORY_DATA_DIR"),
        ("AI_MEMORY_POSTGRES_BIN", os.devnull, "holds no initdb"),
        ("DATABASE_URL", "postgresql://me:hunter2@127.0.0.1:{closed}/db", "Connection refused"),
        ("CELERY_BROKER_URL", "rediz://:hunter2@127.0.0.1:{closed}", "CELERY_BROKER_URL"),
    ],
)
def test_a_bad_setting_is_one_sentence(stopped, variable, value, cause):
    stopped.environment[variable] = value.format(closed=free_port())
    result = stopped.run("serve", check=False)
    assert result.returncode == 1
    [sentence] = result.stderr.splitlines()
    assert cause in sentence
    assert "hunter2" not in sentence


def test_racing_callers_agree_on_one_private_secret(tmp_path):
    path = tmp_path / "new" / "secret"
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(stored_secret, [path] * 8))) == 1
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert list(path.parent.iterdir()) == [path]

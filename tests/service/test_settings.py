"""The settings that only a running service shows, and that the manual lists them all."""

import re
from pathlib import Path

import pytest

from tests.support.llm import FakeLLM, Reply, completion
from tests.support.service import Service, wait_for

ROOT = Path(__file__).parents[2]
SECRET_KEY = "a key that the operator chose, long enough to pass Django's own check of it"


@pytest.fixture(scope="module")
def model():
    with FakeLLM() as fake:
        yield fake


@pytest.fixture(scope="module")
def tuned(model):
    with Service(
        **model.environment,
        AI_MEMORY_WORKER_THREADS="1",
        AI_MEMORY_RETRY_SECONDS="0",
        AI_MEMORY_LOG_LEVEL="WARNING",
        AI_MEMORY_SECRET_KEY=SECRET_KEY,
    ) as service:
        yield service


def say(service, user_id, **options):
    messages = [{"role": "user", "content": "I keep bees on my roof"}]
    body = {"user_id": user_id, "messages": messages, **options}
    return service.client.post("/api/v1/messages/", json=body).raise_for_status().json()


def test_one_worker_thread_runs_one_job_at_a_time(tuned, model):
    running, most = [], []

    def slowly(request):
        running.append(request)
        model.closing.wait(0.3)
        most.append(len(running))
        running.pop()
        return completion({"memories": []})

    model.chat = slowly
    for user_id in "abc":
        say(tuned, user_id)
    wait_for(lambda: len(most) == 3)
    assert most == [1, 1, 1]


def test_one_pause_means_one_retry(tuned, model):
    model.chat, before = Reply(status=500), len(model.requests)
    assert say(tuned, "unlucky", wait=True)["status"] == "failed"
    assert len(model.requests) - before == 2


def test_the_log_level_silences_requests(tuned, service):
    for each in (tuned, service):
        each.client.get("/api/v1/user/?user_id=u")
    wait_for(lambda: "/api/v1/user/" in service.log)
    assert "/api/v1/user/" not in tuned.log


def test_a_given_secret_key_is_used_and_none_is_generated(tuned):
    assert SECRET_KEY in tuned.run("diffsettings").stdout
    assert not (tuned.data_dir / "secret-key").exists()


def test_the_manual_lists_exactly_the_settings_that_are_read():
    source = "".join(file.read_text() for file in (ROOT / "ai_memory").rglob("*.py"))
    read = re.findall(r'(?:\benv\.\w+\("|"AI_MEMORY_)([A-Z_]+)"', source)
    listed = re.findall(r"\| `AI_MEMORY_(\w+)`", (ROOT / "docs/configuration.md").read_text())
    assert set(listed) == set(read)

"""What becomes of jobs when the LLM is away for longer than their retries."""

import itertools
import time

import pytest

from memories import tasks
from memories.models import Job
from memories.providers.llm import llm_outage
from tests.pipeline.talk import echo, post
from tests.support.api import run_jobs
from tests.support.llm import Reply

LYON, CATS = "I live in Lyon", "I have two cats"


@pytest.fixture
def stranded(api, llm):
    llm.chat = Reply(status=503)
    assert api.say(LYON)["status"] == "failed"


def test_the_sweep_resumes_them_once_the_llm_answers(stranded, api, llm, settings):
    for _ in range(5):
        tasks.resume_jobs()
    assert Job.objects.get().status == "failed"
    llm.chat = echo
    tasks.resume_jobs()
    run_jobs()
    assert api.contents() == [LYON]
    assert tasks.resume_jobs.name in settings.CELERY_BEAT_SCHEDULE


def test_a_later_message_does_not_overtake_them(stranded, api, llm):
    assert "503" in api.say(CATS)["error"]
    llm.chat = echo
    api.say("I keep bees")
    assert api.contents() == [LYON, CATS, "I keep bees"]


def test_a_message_that_itself_breaks_the_llm_is_given_up(api, llm):
    llm.chat = lambda request: Reply(status=500) if LYON in str(request.data) else echo(request)
    job = post(api, LYON)
    api.say(CATS)
    asked = len(llm.requests)
    tasks.resume_jobs()
    run_jobs()
    assert (api.get(f"jobs/{job}")["status"], api.contents()) == ("failed", [CATS])
    assert len(llm.requests) == asked


def test_a_server_that_sends_only_blank_lines_times_out(llm, settings):
    settings.LLM_TIMEOUT = 0.3
    llm.chat = Reply(time.sleep(0.02) or b"\n" for _ in itertools.count())
    assert "timed out" in str(llm_outage())


def test_a_reply_that_breaks_off_is_an_outage(llm):
    llm.chat = Reply(b'{"choices":', headers={"Content-Length": "500"})
    assert "could not be reached" in str(llm_outage())


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": "7.5"}, 7.5),
        ({"Retry-After-Ms": "2500", "Retry-After": "3"}, 2.5),
        ({"Retry-After": "inf"}, 300),
        ({"Retry-After": "nan"}, 0),
        ({"Retry-After": "soon"}, 0),
    ],
)
def test_the_wait_that_a_provider_asks_for(llm, headers, seconds):
    llm.chat = Reply(status=429, headers=headers)
    assert llm_outage().retry_after == seconds

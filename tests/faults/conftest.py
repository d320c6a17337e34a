import sys

import pytest

from tests.pipeline.talk import echo
from tests.support.llm import FakeLLM, completion
from tests.support.service import Service


def thoughtful(request):
    """Slow enough that a fault is likely to find a job in flight."""
    return completion(echo(request) if "known" in request.data else {}, delay=0.15)


@pytest.fixture(scope="package")
def model():
    with FakeLLM() as llm:
        llm.chat = thoughtful
        yield llm


@pytest.fixture(scope="package")
def served(model):
    """Retries come without a pause, so that a short outage outlasts them."""
    if sys.platform != "linux":
        pytest.skip("reads /proc")
    hurried = {"AI_MEMORY_RETRY_SECONDS": "0,0,0", "AI_MEMORY_LLM_TIMEOUT": "2"}
    with Service(**model.environment, **hurried) as service:
        yield service

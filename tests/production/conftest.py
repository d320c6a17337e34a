import pytest

from tests.production.deployments import METRICS_KEY
from tests.support.llm import FakeLLM
from tests.support.service import Service


@pytest.fixture(scope="session")
def public():
    """`serve` as it runs behind a TLS proxy, with two web processes and a fake LLM."""
    with (
        FakeLLM() as llm,
        Service(
            AI_MEMORY_ORIGIN="https://memory.example:8443",
            AI_MEMORY_WEB_PROCESSES="2",
            AI_MEMORY_METRICS_KEY=METRICS_KEY,
            **llm.environment,
        ) as service,
    ):
        service.llm = llm
        yield service

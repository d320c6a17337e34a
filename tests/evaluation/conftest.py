from io import StringIO

import pytest
from django.core.management import call_command

from memories.providers import embedding


@pytest.fixture
def run(db):
    def run(*arguments):
        output = StringIO()
        call_command(*map(str, arguments), stdout=output)
        return output.getvalue()

    return run


@pytest.fixture
def saved(tmp_path):
    def saved(text, encoding="utf-8"):
        (path := tmp_path / "cases").write_text(text, encoding)
        return path

    return saved


@pytest.fixture
def go_remote(llm_server, settings, monkeypatch):
    """Call it to configure a remote embedder."""

    def go_remote():
        settings.EMBEDDING_MODEL, settings.EMBEDDING_URL = "other", llm_server.url
        monkeypatch.setattr(embedding, "REST_SECONDS", 0)
        embedding._remote.cache_clear()
        return llm_server

    return go_remote

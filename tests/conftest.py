"""The cast of most tests: a bot with its user, another user, and a stranger's bot."""

import pytest
from hypothesis import settings as hypothesis_settings

from accounts.models import Bot
from accounts.users import ensure_user
from memories.recall.cache import indexes
from memories.recall.thresholds import thresholds_for
from tests.support.api import Api

pytest_plugins = [
    "tests.support.browser",
    "tests.support.database",
    "tests.support.llm",
    "tests.support.service",
]

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

SHARED_SERVICES = {"service", "public", "proxied", "served"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """In a parallel run a file stays in one process, and so do the files that share a service."""
    services = {}
    for item in items:
        services.setdefault(item.path, set()).update(SHARED_SERVICES & set(item.fixturenames))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(min(services[item.path], default=item.path.stem)))


@pytest.fixture(autouse=True)
def _empty_caches():
    indexes().clear()
    thresholds_for.cache_clear()


@pytest.fixture
def bot(db):
    return Bot.objects.create(name="Shop", spot_check_rate=0)


@pytest.fixture
def user(bot):
    """The end user that `api` speaks for."""
    return ensure_user(bot, "user-1")


@pytest.fixture
def api(bot):
    return Api(bot, "user-1")


@pytest.fixture
def neighbour(bot):
    """Another user of the same bot."""
    return Api(bot, "user-2")


@pytest.fixture
def stranger(db):
    """Another bot, whose user has the same id as ours."""
    return Api(Bot.objects.create(name="Rival", spot_check_rate=0), "user-1")

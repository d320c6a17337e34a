"""The staff of the bot in tests/conftest.py, each as a signed-in client."""

import pytest

from tests.staff.desk import Desk


@pytest.fixture
def admin(db):
    return Desk("admin", admin=True)


@pytest.fixture
def moderator(bot):
    return Desk("moderator", bot)


@pytest.fixture
def colleague(bot):
    return Desk("colleague", bot)


@pytest.fixture
def outsider(stranger):
    """A moderator of another bot."""
    return Desk("outsider", stranger.bot)

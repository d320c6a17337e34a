"""Other assistants, and mem0, speak of the user in the second or third person."""

import pytest

from tests.transfer.bringing import bring
from transfer.models import END_USER


@pytest.mark.parametrize(
    "line", ["User has epilepsy.", "You have epilepsy", "The user is Hindu", "用户患有癫痫"]
)
def test_something_sensitive_is_held_in_any_voice(api, user, line):
    bring(user, line, actor=END_USER)
    assert api.contents(status="held") == [line]


def test_a_fact_about_the_user_gives_way_to_a_newer_one(api, user):
    bring(user, "[2020-01-01] User lives in Porto", actor=END_USER)
    api.say("I live in Ghent.")
    assert api.contents() == ["I live in Ghent"]

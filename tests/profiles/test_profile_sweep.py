from datetime import timedelta

from django.utils import timezone

from profiles.building import rebuild_profile
from profiles.sweep import rebuild_stale_profiles
from tests.profiles.tagging import likes, lives_in, shown
from tests.support.llm import Reply
from tests.support.service import wait_for


def test_a_user_who_keeps_writing_is_rebuilt_after_a_rest(api, time_machine):
    lives_in(api, "Oslo")
    rebuild_stale_profiles()
    likes(api, "chess")
    rebuild_stale_profiles()
    assert list(shown(api)) == ["Lives in Oslo"]
    time_machine.move_to(timezone.now() + timedelta(seconds=30))
    rebuild_stale_profiles()
    assert list(shown(api)) == ["Lives in Oslo", "Likes chess"]


def test_catching_up_finds_what_a_long_outage_left(api, time_machine):
    lives_in(api, "Oslo")
    time_machine.move_to(timezone.now() + timedelta(days=2))
    rebuild_stale_profiles(catch_up=True)
    assert list(shown(api)) == ["Lives in Oslo"]


def test_one_failure_of_the_llm_spares_the_other_users_the_wait(api, neighbour, llm):
    llm.chat = Reply(status=400)
    for each in (api, neighbour):
        lives_in(each, "Oslo")
    rebuild_stale_profiles()
    assert list(shown(api)) == list(shown(neighbour)) == ["Lives in Oslo"]
    assert len(llm.requests) == 1


def test_new_events_do_not_make_the_users_memories_be_read_again(
    api, django_assert_max_num_queries
):
    lives_in(api, "Oslo")
    rebuild_profile(api.user)
    api.store("Went to the dentist", kind="event")
    user = api.user
    with django_assert_max_num_queries(8) as queries:
        rebuild_profile(user)
    assert not any("ROW_NUMBER" in query["sql"] for query in queries)


def test_the_running_service_builds_tags_by_itself(service):
    user = {"user_id": "profile-sweep"}
    message = {"role": "user", "content": "我住在杭州"}
    service.client.post("/api/v1/messages/", json=user | {"messages": [message]})
    tags = wait_for(lambda: service.client.get("/api/v1/profile/", params=user).json()["tags"])
    assert [tag["label"] for tag in tags] == ["住在杭州"]

from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from accounts.models import AuditEntry, Bot, EndUser
from memories.models import Job
from review.bots import POLICY
from review.models import Playground
from tests.support.api import Api, run_jobs, tables_holding

DEFAULTS = {name: getattr(Bot(), name) or "" for name in POLICY} | {"name": "Shop"}


def save_policy(admin, bot, **values):
    page = admin.post(f"bots/{bot.pk}/policy", **DEFAULTS | values)
    bot.refresh_from_db()
    return page


def test_a_key_shows_once_and_works_until_revoked(admin, api, bot):
    key = admin.post(f"bots/{bot.pk}").context["new_key"]
    assert key not in admin.get(f"bots/{bot.pk}").text
    api.client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {key}"
    assert api.send("GET", "user").status_code == 200
    admin.post(f"bots/{bot.pk}/keys/{bot.keys.get(prefix=key[:10]).pk}/revoke")
    assert api.send("GET", "user").status_code == 401
    assert "Another bot has this name" in admin.post("bots", name="Shop").text


def test_a_saved_template_and_vocabulary_take_effect(admin, api, bot):
    save_policy(
        admin,
        bot,
        prompt_template="Notes:\r\n$profile$core$memories$summary",
        vocabulary='{"attributes": {"plan": {"single": true, "core": true, "zh": ["套餐"]}}}',
    )
    api.store("I am on the basic plan.", attribute="plan", value="basic")
    api.store("我换成了高级套餐。", attribute="套餐", value="高级")
    assert api.contents() == ["我换成了高级套餐。"]
    assert "Notes:\n" in api.recall("Hello")["prompt"]
    assert "套餐" in admin.get(f"bots/{bot.pk}/policy").context["form"]["vocabulary"].value()
    save_policy(admin, bot)
    assert (bot.vocabulary, bot.prompt_template) == ({}, "")


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("prompt_template", "$profile$core$memories", "$summary is missing"),
        ("prompt_template", "$user", "$user is not a section"),
        ("vocabulary", "{", "valid JSON"),
        ("vocabulary", "[1]", "Give an object"),
        ("vocabulary", '{"subjects": []}', "subjects: must be an object"),
        ("vocabulary", '{"subjects": {"a": {"single": true}}}', "may hold only unique"),
        ("vocabulary", '{"attributes": {"a": {"single": 1}}}', "a.single: must be true or false"),
        ("vocabulary", '{"attributes": {"a": {"en": "word"}}}', "a.en: must be a list"),
        ("vocabulary", '{"attributes": {"a": {"en": ["\\u0000"]}}}', "a.en: must be a list"),
        pytest.param("vocabulary", "[" * 50_000, "valid JSON", id="deep"),
        ("spot_check_rate", "2", "less than or equal to 1"),
        ("raw_text_hours", "73", "less than or equal to 72"),
        ("delete_events_after_days", "0", "greater than or equal to 1"),
    ],
)
def test_a_faulty_policy_is_refused_with_its_cause(admin, bot, field, value, cause):
    form = save_policy(admin, bot, name="Renamed", **{field: value}).context["form"]
    assert cause in form.errors[field][0]
    assert (bot.name, form[field].value()) == ("Shop", value)


def test_deletion_is_turned_on_or_tightened_only_after_its_preview(admin, api, bot):
    with time_machine.travel(timezone.now() - timedelta(days=10)):
        api.store("I went to the dentist.", kind="event")
    page = save_policy(admin, bot, delete_events_after_days=7).context
    assert (page["doomed"], bot.delete_events_after_days) == ({"events": 1, "faded": 0}, None)
    save_policy(admin, bot, delete_events_after_days=1, previewed=page["terms"])
    assert bot.delete_events_after_days is None
    save_policy(admin, bot, delete_events_after_days=7, previewed=page["terms"])
    assert bot.delete_events_after_days == 7
    for days, saved in [(3, 7), (30, 30), ("", None)]:
        save_policy(admin, bot, delete_events_after_days=days)
        assert bot.delete_events_after_days == saved


def test_an_admin_finds_renames_exports_and_erases_a_user(admin, api, neighbour):
    api.store("I drink oolong tea.")
    neighbour.store("I play chess.")
    score = api.recall("Which tea do I drink?")["memories"][0]["score"]
    [found] = admin.get("users", q="R-1").context["page"].rows
    here = f"users/{found.pk}"
    assert "oolong" in admin.get(here, status="active", q="tea").text
    assert "oolong" not in admin.get(here, status="held").text
    [(_, [(_, shown)])] = admin.get(f"{here}/recalls").context["logs"]
    assert shown == pytest.approx(score, abs=0.001)

    assert "has this ID" in admin.post(f"{here}/manage", external_id="user-2").text
    admin.post(f"{here}/manage", external_id="user-9")
    assert admin.post(f"{here}/export").json()["user_id"] == "user-9"
    admin.post(f"{here}/erase")
    assert tables_holding("oolong") == tables_holding("user-9") == []
    assert neighbour.contents() == ["I play chess."]
    actions = set(AuditEntry.objects.filter(actor="admin").values_list("action", flat=True))
    assert {"rename_user", "export_user", "erase_user"} <= actions


@pytest.mark.parametrize("path", ["jobs/replay", "jobs/{}/replay"])
def test_a_failed_job_shows_its_cause_and_can_be_replayed(admin, api, path):
    job = api.post("messages", messages=[{"role": "user", "content": "I work as a nurse."}])
    Job.objects.update(attempts=9)
    run_jobs()
    assert "The worker stopped each time" in admin.get("jobs").text
    assert "Queued again: 1." in admin.post(path.format(job["job_id"])).text
    assert "Queued again: 0." in admin.post(path.format(job["job_id"])).text
    run_jobs()
    assert len(api.contents()) == 1


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_the_playgrounds_examples_show_the_whole_product(admin, language):
    admin.client.cookies["django_language"] = language
    page = admin.get("playground").context
    for text in page["statements"]:
        admin.post("playground/tell", text=text)
    run_jobs()
    thanks, secret, moved, _ = admin.get("playground").context["exchanges"]
    assert [fate for fate, _ in thanks.pieces] == ["skipped"]
    assert {"kept", "masked"} <= {fate for fate, _ in secret.pieces}
    assert "superseded" in [change["action"] for change in moved.job["changes"]]

    answers = [admin.post("playground/ask", text=text) for text in page["questions"]]
    now, before, unrelated = (answer.context["briefing"].found for answer in answers)
    assert [hit.memory.status for hit in now.hits] == ["active"]
    assert "superseded" in [hit.memory.status for hit in before.hits]
    assert (unrelated.hits, len(unrelated.core)) == ([], 1)


def test_the_playground_and_real_users_never_meet(admin, bot):
    Bot.objects.update(prompt_template="Ours: $profile$core$memories$summary")
    namesake = Api(bot, "test-user")
    namesake.store("I am allergic to shellfish.", core=True)
    admin.post("playground/reset", imitates=bot.pk)
    admin.post("playground/tell", text="I'm allergic to peanuts.")
    admin.post("playground/tell", text="I was diagnosed with type 2 diabetes.")
    run_jobs()
    page = admin.post("playground/ask", text="What am I allergic to?").text
    assert "Ours:" in page
    assert "shellfish" not in page

    hidden = Playground.objects.get().bot
    assert admin.queue() == []
    assert admin.get("users").context["page"].rows == [namesake.user]
    assert admin.post(f"bots/{hidden.pk}").status_code == 404
    assert admin.get(f"users/{EndUser.objects.get(bot=hidden).pk}").status_code == 404
    assert [name for name, _ in admin.get("dashboard").context["by_bot"]] == ["Shop"]
    admin.post("playground/reset")
    assert tables_holding("diabetes") == []
    assert namesake.contents() == ["I am allergic to shellfish."]

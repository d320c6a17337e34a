from django.contrib.sessions.backends.db import SessionStore
from django.utils import timezone

from accounts.models import Bot, PortalLink, PortalSession
from memories.flags import close_flags, flag
from memories.models import FlagReason, Job, Message, RecallLog
from memories.writing.queue import replay_job
from tests.support.api import run_jobs, tables_holding
from tests.support.llm import Reply

PLAN = "Help me plan a cycling trip around Gotland"


def test_messages_go_after_the_bots_hours_and_a_resend_is_still_ignored(
    api, stranger, later, upkeep
):
    Bot.objects.filter(pk=api.bot.pk).update(raw_text_hours=1)
    for each in (api, stranger):
        each.say("I live in Oslo", id="m1")
    later(hours=2)
    assert upkeep() == {"messages": 1}
    assert (api.user.messages.count(), stranger.user.messages.count()) == (0, 1)
    assert api.say("I live in Oslo", id="m1")["changes"] == []
    assert api.contents() == ["I live in Oslo"]


def test_a_conversation_is_summarised_before_its_messages_go(api, later, upkeep):
    api.say(PLAN, conversation_id="trip")
    later(hours=71)
    assert upkeep() == {}
    later(hours=2)
    assert upkeep()["messages"] == 1
    window = api.recall("Where were we?", conversation_id="trip")["conversation"]
    assert window == {"summary": PLAN, "messages": []}
    assert "Gotland" in api.user.memories.get(summary_of__isnull=False).content


def test_a_conversation_that_never_idles_loses_only_its_old_messages(api, later, upkeep):
    api.say(PLAN, conversation_id="trip")
    later(hours=73)
    api.say("Thanks", conversation_id="trip")
    upkeep()
    window = api.recall("And then?", conversation_id="trip")["conversation"]
    assert window == {"summary": PLAN, "messages": [{"role": "user", "content": "Thanks"}]}


def test_a_paused_users_messages_go_without_a_summary(api, later, upkeep):
    api.say("What is the capital of Gotland?", conversation_id="trip")
    api.patch("user", paused=True)
    later(hours=73)
    assert upkeep() == {"messages": 1}
    assert tables_holding("Gotland") == []


def test_a_failed_job_stays_replayable_and_a_done_one_goes(api, llm, settings, later, upkeep):
    api.say("Thanks")
    llm.chat = Reply(status=400)
    assert api.say("I live in Oslo")["status"] == "failed"
    later(days=30)
    assert upkeep() == {"messages": 1, "jobs": 1}
    settings.LLM_MODEL = ""
    replay_job(job=Job.objects.get())
    assert upkeep() == {}
    run_jobs()
    assert api.contents() == ["I live in Oslo"]
    upkeep()
    assert not Message.objects.exists()


def test_a_log_and_a_comment_stay_while_their_flag_is_open(api, later, upkeep):
    api.store("I play the oboe")
    api.recall("How far is Gotland?")
    log = RecallLog.objects.get(pk=api.recall("Which reeds suit me?")["recall_id"])
    memory = api.user.memories.get()
    flag(
        user=api.user,
        memories=[memory],
        reason=FlagReason.BAD_RATING,
        comment="bassoon!",
        recall=log,
    )
    later(hours=73)
    assert upkeep() == {"recall logs": 1}
    assert tables_holding("Gotland") == []
    close_flags(memory)
    assert upkeep() == {"recall logs": 1, "comments": 1}
    assert tables_holding("reeds") == tables_holding("bassoon") == []


def test_only_expired_links_and_sign_ins_go(user, later, upkeep):
    for digest in ("old", "new"):
        later(days=1)
        SessionStore().create()
        expiry = SessionStore().get_expiry_date(modification=timezone.now())
        for model in (PortalLink, PortalSession):
            model.objects.create(user=user, digest=digest, expires_at=expiry)
    assert upkeep() == {"links": 1, "sign-ins": 1, "staff sessions": 1}
    assert PortalLink.objects.get().digest == PortalSession.objects.get().digest == "new"

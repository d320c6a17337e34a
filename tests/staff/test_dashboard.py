from collections import Counter
from datetime import timedelta

import time_machine
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from memories.models import Evaluation, RecallLog
from memories.trash import trash_memories
from review.figures.measures import latency
from review.figures.recording import LATENCY_STEPS, latency_name
from review.tasks import record_figures
from tests.staff.desk import flagged


def headlines(admin, **query):
    page = admin.get("dashboard", **query).context
    charts = [chart for _, group in page["groups"] for chart in group] + page["evaluation"]
    return {str(chart.title): chart.headline for chart in charts}


def test_it_shows_what_happened_by_bot(transactional_db, admin, api, stranger):
    api.say("I work as a nurse.")
    api.say("Thanks, bye!")
    api.say("I already told you that!")
    api.say("Good morning!")
    trash_memories(user=api.user, ids=[api.store("I play chess.")["id"]])
    stranger.store("I play go.")
    shown = headlines(admin, bot=api.bot.pk)
    assert shown["Memories written"] == "2"
    assert shown["Skipped by the gate"] == "50%"
    assert shown["Deleted by users"] == shown["“I already told you”"] == "1"
    assert headlines(admin)["Memories written"] == "3"


def test_each_recall_counts_once_from_its_first_moment_until_after_its_log_is_gone(admin, user):
    now = timezone.now()
    RecallLog.objects.bulk_create(
        RecallLog(user=user, created_at=now - age, found=found, milliseconds=12)
        for age, found in [(timedelta(days=2), 1), (timedelta(hours=1), 0), (timedelta(0), 2)]
    )
    expected = {"Recalls": "3", "Empty recalls": "33.3%", "Recall latency": "15 ms"}.items()
    assert expected <= headlines(admin).items()
    with time_machine.travel(now + timedelta(minutes=1)):
        record_figures()
        record_figures()
        assert expected <= headlines(admin).items()
        RecallLog.objects.all().delete()
        assert expected <= headlines(admin).items()


def test_the_peaks_of_the_queues_are_kept(admin, api, moderator):
    with time_machine.travel(timezone.now() - timedelta(hours=3, minutes=1)):
        memory = flagged(api, "I play chess.")
    api.post("messages", messages=[{"role": "user", "content": "Hello"}])
    record_figures()
    moderator.decide(memory, "approve")
    flagged(api, "I play go.")
    record_figures()
    assert {"Queue age": "3 h", "Job backlog": "1"}.items() <= headlines(admin).items()


def test_the_evaluation_shows_its_latest_run_and_its_trend(admin):
    for days, rate in [(40, 0.5), (2, 0.8), (1, 0.9)]:
        day = timezone.now().date() - timedelta(days=days)
        Evaluation.objects.create(day=day, hit_rate=rate, false_recall_rate=0, gate_accuracy=1)
    chart = admin.get("dashboard").context["evaluation"][0]
    assert (chart.headline, list(filter(None, chart.values.values()))) == ("90%", [0.8, 0.9])


@given(st.lists(st.sampled_from(LATENCY_STEPS), min_size=1))
def test_a_percentile_lies_in_the_step_of_the_true_one(steps):
    totals = Counter(map(latency_name, steps)) + Counter(recalls=len(steps))
    median = sorted(steps)[(len(steps) - 1) // 2]
    above = next((step for step in LATENCY_STEPS if step > median), median)
    assert median <= latency(0.5)(totals) <= above

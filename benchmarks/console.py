"""How long the review queue and the dashboard take, with a long queue and many recall logs."""

import re
from collections.abc import Callable
from datetime import timedelta

import httpx2
from django.db import connection
from django.utils import timezone

from benchmarks.harness import arguments, attach, milliseconds, percentile, row, scratch_service

ITEMS = 100_000
RECALLS = 1_000_000
BOTS = 10
USERS = 5000
ROUNDS = 20

# Copies of one real memory, so that the rows are as wide as real ones.
COPY_MEMORY = """
    INSERT INTO memories_memory
    SELECT (jsonb_populate_record(model, jsonb_build_object(
        'id', gen_random_uuid(), 'user_id', (%(users)s::bigint[])[1 + n %% %(count)s], 'seq', n,
        'content', 'Memory number ' || n,
        'status', CASE WHEN n %% 100 = 0 THEN 'trashed' ELSE 'active' END
    ))).*
    FROM (SELECT model FROM memories_memory model LIMIT 1) one, generate_series(2, %(items)s) n
"""
# One flag on each memory, and a second on every fifth.
FLAG = """
    INSERT INTO memories_flag (memory_id, bot_id, reason, urgency, comment, created_at)
    SELECT memory.id, bot_id, (%(reasons)s::text[])[1 + urgency], urgency, '',
        now() - interval '1 s' * (%(items)s - seq)
    FROM memories_memory memory JOIN accounts_enduser owner ON owner.id = user_id,
        generate_series(0, (seq %% 5 = 0)::int) extra,
        LATERAL (SELECT (seq / 10 + extra) %% 6 AS urgency) chosen
    ORDER BY seq
"""
LOG_RECALLS = """
    INSERT INTO memories_recalllog
        (id, user_id, created_at, conversation_id, query, results, found, milliseconds, rating,
        comment)
    SELECT gen_random_uuid(), (%(users)s::bigint[])[1 + n %% %(count)s],
        now() - interval '71 h' * (1 - n::float / %(recalls)s), '', 'Question number ' || n, '[]',
        n %% 4, 4 + 60 * random() ^ 3, '', ''
    FROM generate_series(1, %(recalls)s) n
"""
# The days whose logs are gone already, each with every count of the day before yesterday.
EARLIER_DAYS = """
    INSERT INTO memories_dailycount (bot_id, day, name, count)
    SELECT bot_id, day - back, name, count FROM memories_dailycount, generate_series(2, 90) back
    WHERE day = current_date - 2 ON CONFLICT DO NOTHING
"""


def fill(items: int, recalls: int) -> None:
    from accounts.models import Bot, EndUser
    from memories.models import FlagReason
    from memories.tally import add_counts
    from review.figures.recording import roll_up_recalls
    from review.models import RecallsCounted

    bots = Bot.objects.bulk_create(Bot(name=f"bot-{number}") for number in range(BOTS))
    users = EndUser.objects.bulk_create(
        EndUser(bot=bots[number % BOTS], external_id=str(number)) for number in range(USERS)
    )
    values = {"items": items * 100 // 99, "recalls": recalls, "reasons": FlagReason.values}
    values |= {"users": [user.pk for user in users], "count": USERS}
    with connection.cursor() as cursor:
        for statement in (COPY_MEMORY, FLAG, LOG_RECALLS):
            cursor.execute(statement, values)  # type: ignore[arg-type]
        cursor.execute("VACUUM ANALYZE")
        RecallsCounted.objects.all().delete()  # the logs are backdated
        row("Rolling up every log at once (ms)", milliseconds(roll_up_recalls), "")
        names = ["memories_written", "messages", "messages_skipped", "user_deletions", "llm_tokens"]
        for bot in bots:
            add_counts(
                bot.pk, timezone.now().date() - timedelta(days=2), dict.fromkeys(names, 1000)
            )
        cursor.execute(EARLIER_DAYS)
        cursor.execute("ANALYZE memories_dailycount")


def signed_in(url: str, name: str, *, admin: bool) -> httpx2.Client:
    from django.contrib.auth.models import User
    from django.test import Client

    from accounts.models import Bot

    staff = User.objects.create_user(name, is_staff=True, is_superuser=admin)
    staff.bots.set(Bot.objects.filter(name="bot-1"))
    (signer := Client()).force_login(staff)
    cookies = {"sessionid": signer.cookies["sessionid"].value}
    return httpx2.Client(
        base_url=f"{url}/staff/",
        cookies=cookies,
        follow_redirects=True,
        timeout=60,
        trust_env=False,
    )


def approving(client: httpx2.Client) -> Callable[[], None]:
    """Each call approves the open item and loads the next."""
    client.get("queue/")
    client.headers["X-CSRFToken"] = client.cookies["csrftoken"]
    page = client.post("queue/start/")

    def approve() -> None:
        nonlocal page
        stamp = re.findall(r'name="stamp" value="(.*?)"', page.text)[0]
        page = client.post(page.url, data={"action": "approve", "stamp": stamp}).raise_for_status()

    return approve


def loading(client: httpx2.Client, path: str) -> Callable[[], object]:
    return lambda: client.get(path).raise_for_status()


def main() -> None:
    scale = arguments(__doc__).parse_args().scale
    items, recalls = int(ITEMS * scale), int(RECALLS * scale)
    with scratch_service() as service:
        first = {"user_id": "first", "memories": [{"content": "I drink oolong tea."}]}
        service.client.post("/api/v1/memories/", json=first).raise_for_status()
        attach(service)
        row(f"{items:,} items, {recalls:,} recall logs", "Median (ms)", "95th percentile (ms)")
        row("---", "---", "---")
        fill(items, recalls)
        admin = signed_in(service.url, "admin", admin=True)
        moderator = signed_in(service.url, "moderator", admin=False)
        for name, action in {
            "Queue, all bots": loading(admin, "queue/"),
            "Queue, one reason": loading(admin, "queue/?reason=spot_check"),
            "Queue, a moderator's bot": loading(moderator, "queue/"),
            "Approve and load the next item": approving(moderator),
            "Dashboard, 30 days": loading(admin, "dashboard/"),
            "Dashboard, 90 days": loading(admin, "dashboard/?days=90"),
        }.items():
            action()
            times = [milliseconds(action) for _ in range(ROUNDS)]
            row(name, percentile(times, 50), percentile(times, 95))


if __name__ == "__main__":
    main()

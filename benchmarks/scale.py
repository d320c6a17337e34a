"""A million memories over 10,000 users: recall, the cache, size on disk, and upkeep.

One user's memories are stored through the API. The other users are copies of them, made in SQL and
interleaved, so that each one's rows lie scattered as years of writing would leave them.
"""

import itertools
import mmap
import statistics
import time
from datetime import timedelta
from pathlib import Path

import time_machine
from django.db import connection, transaction
from django.utils import timezone

from benchmarks.harness import Caller, arguments, attach, milliseconds, row, scratch_service

USERS = 10_000
RECALLS = 300
BUSY = 20  # one user in so many has something to expire, to erase and to group
THINGS = ["tea", "chess", "jazz", "hiking", "sushi", "爬山", "咖啡", "京剧", "火锅", "摄影"]
FACTS = [
    "I like {}",
    "My sister is keen on {}",
    "I read about {} at weekends",
    "I want to spend more time on {}",
    "我同事不喜欢{}",
    "我每个月在{}上花不少钱",
    "我小时候就接触过{}",
]
EVENTS = ["Asked when the book on {} will be delivered", "和朋友聊了{}", "Watched a film on {}"]

ADD_USERS = """
    INSERT INTO accounts_enduser (bot_id, external_id, paused, created_at, revision, erasures,
        last_seq, embedder, grouped_through)
    SELECT bot_id, 'user-' || n, false, now(), revision, 0, last_seq, embedder, revision
    FROM accounts_enduser, generate_series(%s, %s) n WHERE external_id = 'user-0'
    RETURNING id
"""
ADD_PROFILES = """
    INSERT INTO profiles_profile (user_id, revision, erasures, evidence, awaits_llm, free_at)
    SELECT id, revision, 0, '', false, now() FROM accounts_enduser WHERE id = ANY(%s)
"""
COPY_MEMORY = """
    INSERT INTO memories_memory (id, user_id, {columns})
    SELECT gen_random_uuid(), copy, {columns} FROM memories_memory, unnest(%s::bigint[]) copy
    WHERE id = %s
"""


def execute(sql, *values):
    with connection.cursor() as cursor:
        cursor.execute(sql, values or None)
        return [found[0] for found in cursor.fetchall()] if cursor.description else []


def first_user(caller):
    from accounts.models import EndUser

    last_month = (timezone.now() - timedelta(days=35)).isoformat()
    facts = [{"content": fact.format(thing)} for fact in FACTS for thing in THINGS]
    events = [
        {"content": event.format(thing), "kind": "event", "at": last_month}
        for event in EVENTS
        for thing in THINGS
    ]
    caller.post("memories", user_id="user-0", memories=facts + events)
    user = EndUser.objects.get(external_id="user-0")
    EndUser.objects.update(grouped_through=user.revision)
    return user


def grow(original, users):
    from accounts.models import EndUser
    from memories.models import Memory

    fields = (f for f in Memory._meta.concrete_fields if f.name not in ("id", "user"))
    copy = COPY_MEMORY.format(columns=", ".join(f'"{field.column}"' for field in fields))
    with transaction.atomic():
        execute("SET LOCAL session_replication_role = replica")  # no foreign key checks
        keys = execute(ADD_USERS, EndUser.objects.count(), users - 1)
        execute(ADD_PROFILES, keys)
        for memory in original.memories.values_list("pk", flat=True):
            execute(copy, keys, memory)
    execute("VACUUM ANALYZE")
    execute("CHECKPOINT")


def recall_times(caller, user_ids):
    """Median milliseconds, cold and warm. An erasure is what makes every process reload."""
    cold, warm = [], []
    for n, user_id in zip(range(RECALLS), itertools.cycle(user_ids)):
        execute(
            "UPDATE accounts_enduser SET erasures = erasures + 1 WHERE external_id = %s", user_id
        )
        for times, opening in ((cold, "What do I think of"), (warm, "Who is keen on")):
            query = f"{opening} {THINGS[n % len(THINGS)]}?"
            times.append(milliseconds(caller.post, "recall", user_id=user_id, query=query))
    return statistics.median(cold), statistics.median(warm)


def fill_cache():
    from accounts.models import EndUser
    from memories.recall.cache import index_for, indexes

    def resident():
        return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE

    users, fullest = list(EndUser.objects.all()), 0
    before = resident()
    for user in users:
        index_for(user, user.embedder)
        fullest = max(fullest, indexes().currsize)
    row("Cache: cap, MB", indexes().maxsize / 2**20)
    row(f"Cache: most held while reading {len(users):,} users, MB", fullest / 2**20)
    row("Cache: growth of the process, MB", (resident() - before) / 2**20)
    row("Cache: users held at the end", len(indexes()))


def time_upkeep(turn):
    """The work falls due tomorrow, so that the service's own worker leaves it to us."""
    from accounts.models import EndUser
    from memories.models import Memory, Message, RecallLog
    from memories.upkeep.chores import CHORES, run_chore

    now, users = timezone.now(), list(EndUser.objects.order_by("pk").values_list("pk", flat=True))
    busy, tomorrow = users[turn::BUSY], now + timedelta(days=1)
    theirs = Memory.objects.filter(user__in=busy)
    theirs.filter(seq=1).update(valid_until=tomorrow)
    theirs.filter(seq=2).update(status="trashed", trashed_until=tomorrow)
    EndUser.objects.filter(pk__in=busy).update(grouped_through=0)
    RecallLog.objects.all().delete()
    for model, fields in (
        (RecallLog, {"query": "Hello"}),
        (Message, {"content": "Hello", "role": "user", "at": now, "processed": True}),
    ):
        rows = (model(user_id=key, **fields) for key in users for _ in range(5))
        model.objects.bulk_create(rows, batch_size=2000)
    execute("ANALYZE")

    label = f"{Memory.objects.count():,} memories"
    with time_machine.travel(now + timedelta(days=4)):
        for name in ("with work due", "with none due"):
            start = time.perf_counter()
            outcomes = [run_chore(chore) for chore in CHORES]
            seconds = time.perf_counter() - start
            if any(outcome.failed_steps for outcome in outcomes):
                raise RuntimeError("Upkeep failed.")
            done = sum(outcome.done for outcome in outcomes)
            row(f"Upkeep of {label}, {name} ({done:,} items), s", f"{seconds:.2f}")


def main():
    users = max(200, round(USERS * arguments(__doc__).parse_args().scale))
    with scratch_service() as service:
        attach(service)
        from memories.models import Memory
        from memories.providers.embedding import configured_embedder

        caller = Caller(service.url, service.key)
        original = first_user(caller)
        configured_embedder().embed_memories(["Loaded before anything is timed."])
        recall_times(caller, ["user-0"])
        alone = recall_times(caller, ["user-0"])
        row("Measure", "Result")
        row("---", "---")
        row("Recall, one user alone: cold / warm, ms", "{:.1f} / {:.1f}".format(*alone))

        grow(original, users // 10)
        time_upkeep(turn=1)
        grow(original, users)
        count = Memory.objects.count()
        others = [f"user-{n}" for n in range(2, users, max(1, users // RECALLS))]
        for who, user_ids in (("that user", ["user-0"]), ("a different user each time", others)):
            times = recall_times(caller, user_ids)
            shown = (f"{t:.1f} ({t / base:.2f}×)" for t, base in zip(times, alone, strict=True))
            row(f"Recall among {count:,} memories, {who}: cold / warm, ms", " / ".join(shown))
        [size] = execute("SELECT pg_total_relation_size('memories_memory')")
        row("Disk per memory, with its vector and indexes, bytes", f"{size // count:,}")
        fill_cache()
        time_upkeep(turn=2)
        connection.close()


if __name__ == "__main__":
    main()

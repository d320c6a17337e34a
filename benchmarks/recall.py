"""Recall and direct writes over HTTP. `--peer` names another server with the same two calls."""

import itertools
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from benchmarks.harness import Caller, arguments, milliseconds, percentile, row, scratch_service
from benchmarks.texts import questions, statements

CLIENTS = 8


def fill(caller: Caller, user: str, size: int) -> float:
    """Returns memories written a second."""
    texts = itertools.islice(statements(), size)
    items = [{"content": text, "conversation_id": f"c{n // 10}"} for n, text in enumerate(texts)]
    start = time.perf_counter()
    for first in range(0, size, 500):
        caller.post("memories", user_id=user, memories=items[first : first + 500])
    return size / (time.perf_counter() - start)


def recall_times(caller: Caller, user: str, queries: Iterator[str], count: int) -> list[float]:
    return [
        milliseconds(caller.post, "recall", user_id=user, query=query)
        for query in itertools.islice(queries, count)
    ]


def throughput(caller: Caller, user: str, queries: Iterator[str]) -> float:
    shares = [iter(list(itertools.islice(queries, 50))) for _ in range(CLIENTS)]
    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        runs = pool.map(lambda s: recall_times(Caller(caller.url, caller.key), user, s, 50), shares)
        count = sum(map(len, runs))
    return count / (time.perf_counter() - start)


def headline(name: str, caller: Caller, size: int) -> None:
    user, queries = f"headline-{time.time_ns()}", questions()
    writes = fill(caller, user, size)
    times = recall_times(caller, user, queries, 310)[10:]
    row(name, median(times), percentile(times, 99), throughput(caller, user, queries), writes)


def by_size(caller: Caller, size: int) -> None:
    user, queries = f"size-{size}", questions()
    fill(caller, user, size)
    [cold] = recall_times(caller, user, queries, 1)
    warm = recall_times(caller, user, queries, 200)
    written = []
    for number in range(50):
        caller.post("memories", user_id=user, memories=[{"content": f"I read chapter {number}"}])
        written += recall_times(caller, user, queries, 1)
    row(f"{size:,}", cold, median(warm), percentile(warm, 99), median(written))


def beside_a_busy_worker(caller: Caller, user: str) -> None:
    texts = itertools.islice(statements(seed=3), 1000)
    messages = [{"role": "user", "content": text} for text in texts]
    jobs = {n: caller.post("messages", user_id=n, messages=messages) for n in ("busy-1", "busy-2")}
    times, queries = [], questions(seed=4)
    while any(
        caller.get(f"jobs/{j['job_id']}", user_id=n)["status"] == "pending" for n, j in jobs.items()
    ):
        times += recall_times(caller, user, queries, 10)
    row("while two 1,000-message jobs run", median(times), percentile(times, 99))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--peer", help="its address, such as http://127.0.0.1:8100")
    options = parser.parse_args()
    sizes = [max(10, int(size * options.scale)) for size in (100, 1000, 10_000)]
    with scratch_service() as service:
        caller = Caller(service.url, service.key)
        row(f"At {sizes[1]:,} memories", "p50 ms", "p99 ms", "recalls/s", "writes/s")
        headline("ai-memory", caller, sizes[1])
        if options.peer:
            headline("peer", Caller(options.peer, ""), sizes[1])
        row("Memories", "cold ms", "p50 ms", "p99 ms", "p50 ms after a write")
        for size in sizes:
            by_size(caller, size)
        row("Recall", "p50 ms", "p99 ms")
        beside_a_busy_worker(caller, f"size-{sizes[1]}")


if __name__ == "__main__":
    main()

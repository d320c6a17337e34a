"""Every call, page and command, for a user with 500 memories and for one with 5,000.

Calls and pages show the median of several runs. Whatever destroys or takes seconds runs once.
"""

import csv
import itertools
import time
from collections.abc import Iterator
from functools import partial
from statistics import median
from typing import Any

import httpx2

from benchmarks import console, pages
from benchmarks.harness import Caller, arguments, attach, milliseconds, row, scratch_service
from benchmarks.texts import questions, statements
from tests.support.service import Service

SIZES = (500, 5000)
ROUNDS = 9
USER = "timed"

Timings = Iterator[tuple[str, float]]


def typical(action: Any) -> float:
    return median(milliseconds(action) for _ in range(ROUNDS))


def api_calls(caller: Caller) -> Timings:
    post, get = partial(caller.post, user_id=USER), partial(caller.get, user_id=USER)
    send = partial(caller.send, user_id=USER)
    asked, said = questions(seed=11), statements(seed=12)
    ids = iter([memory["id"] for memory in get("memories")["results"]])
    one = f"memories/{next(ids)}"
    recalls = iter([post("recall", query=next(asked))["recall_id"] for _ in range(ROUNDS)])

    def say(**options: Any) -> Any:
        return post("messages", messages=[{"role": "user", "content": next(said)}], **options)

    job = say(wait=True)["job_id"]
    for name, action in {
        "POST recall/": lambda: post("recall", query=next(asked)),
        "POST search/": lambda: post("search", query=next(asked)),
        "POST search/, filtered": lambda: post(
            "search", query=next(asked), filters={"kind": "fact"}
        ),
        "POST messages/, waiting": lambda: say(wait=True),
        "POST memories/, one": lambda: post("memories", memories=[{"content": next(said)}]),
        "GET jobs/ID/": lambda: get(f"jobs/{job}"),
        "GET memories/": lambda: get("memories"),
        "GET memories/ID/": lambda: get(one),
        "PATCH memories/ID/": lambda: send("PATCH", one, {"content": next(said)}),
        "GET memories/ID/history/": lambda: get(f"{one}/history"),
        "GET user/": lambda: get("user"),
        "GET profile/": lambda: get("profile"),
        "POST feedback/": lambda: post("feedback", recall_id=next(recalls), rating="bad"),
        "POST portal-links/": lambda: post("portal-links"),
        "GET export/": lambda: get("export"),
        "DELETE memories/ID/": lambda: send("DELETE", f"memories/{next(ids)}"),
    }.items():
        yield name, typical(action)


def mem0_calls(service: Service) -> Timings:
    headers = {"Authorization": f"Token {service.key}"}
    asked, who = questions(seed=13), {"filters": {"user_id": USER}}

    def post(path: str, **body: Any) -> None:
        service.client.post(f"/mem0/v3/{path}", json=who | body, headers=headers).raise_for_status()

    yield "mem0 search", typical(lambda: post("memories/search/", query=next(asked)))
    yield "mem0 get_all", typical(lambda: post("memories/"))


def page_loads(caller: Caller, admin: httpx2.Client) -> Timings:
    from accounts.models import EndUser

    browser = pages.signed_in(caller, USER)
    for path in ("", "?q=bought", "profile/", "deleted/", "settings/", "export.csv"):
        yield f"/me/{path}", typical(console.loading(browser, path))
    key = EndUser.objects.get(external_id=USER).pk
    for path in ("queue/", "dashboard/", "users/", "users/ID/", "users/ID/recalls/", "audit/"):
        yield f"/staff/{path}", typical(console.loading(admin, path.replace("ID", str(key))))


def commands(service: Service, size: int) -> Timings:
    with (service.scratch / f"{size}.csv").open("w", newline="") as file:
        rows = ([text] for text in itertools.islice(statements(seed=14), size))
        csv.writer(file).writerows([["content"], *rows])
    for name, words in {
        "--help": ["--help"],
        "create_key": ["create_key", "test-bot"],
        "export": ["export", "test-bot", USER, f"{size}.json"],
        "upkeep": ["upkeep"],
        "backup": ["backup", f"{size}.backup"],
        "restore": ["restore", f"{size}.backup", "--replace"],
        "import, our export": ["import", "test-bot", f"copy-{size}", f"{size}.json"],
        "import, CSV": ["import", "test-bot", f"table-{size}", f"{size}.csv"],
        "evaluate": ["evaluate"],
    }.items():
        yield f"ai-memory {name}", milliseconds(service.run, *words)


def erasures(caller: Caller) -> Timings:
    for name, scope in {
        "a conversation": {"conversation_id": "c1"},
        "a subject (a quarter)": {"subject": "sister"},
        "all": {"all": True},
    }.items():
        yield f"POST erase/, {name}", milliseconds(caller.post, "erase", user_id=USER, **scope)


def everything(service: Service, admin: httpx2.Client, size: int) -> Timings:
    caller = Caller(service.url, service.key)
    yield "POST memories/, all of them", milliseconds(pages.fill, caller, USER, size)
    time.sleep(12)  # the worker builds the profile
    yield from api_calls(caller)
    yield from mem0_calls(service)
    yield from page_loads(caller, admin)
    yield from commands(service, size)
    yield from erasures(caller)


def main() -> None:
    scale = arguments(__doc__).parse_args().scale
    sizes = [max(50, int(size * scale)) for size in SIZES]
    columns = []
    with scratch_service() as service:
        attach(service)
        for size in sizes:  # a restore signs staff out
            admin = console.signed_in(service.url, f"admin-{size}", admin=True)
            columns.append(dict(everything(service, admin, size)))
    row("Milliseconds", *(f"{size:,} memories" for size in sizes))
    row("---", "---:", "---:")
    for name in columns[0]:
        row(f"`{name}`", *(f"{column[name]:,.0f}" for column in columns))


if __name__ == "__main__":
    main()

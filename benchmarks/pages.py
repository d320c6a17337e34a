"""The memory manager's pages for a user with 10,000 memories: time over HTTP, and queries."""

import itertools
from statistics import median

import httpx2

from benchmarks.harness import (
    Caller,
    arguments,
    attach,
    milliseconds,
    percentile,
    row,
    scratch_service,
)
from benchmarks.texts import statements

KINDS = ("fact", "preference", "goal", "procedure", "event")
SUBJECTS = ("user", "user", "sister", "pet")
ROUNDS = 40
PAGES = {
    "first page": "",
    "last page": "?page=9999",
    "one group": "?group=events",
    "one subject": "?subject=sister",
    "one conversation": "?conversation=c1",
    "search, one letter": "?q=t",
    "search, English": "?q=my friend bought",
    "search, Chinese": "?q=朋友",
    "tags": "profile/",
    "recently deleted": "deleted/",
    "settings": "settings/",
    "erase": "erase/",
}


def fill(caller: Caller, user: str, size: int) -> None:
    items = [
        {
            "content": text,
            "kind": KINDS[n % len(KINDS)],
            "subject": SUBJECTS[n % len(SUBJECTS)],
            "conversation_id": f"c{n // 10}",
        }
        for n, text in enumerate(itertools.islice(statements(), size))
    ]
    for first in range(0, size, 500):
        caller.post("memories", user_id=user, memories=items[first : first + 500])


def signed_in(caller: Caller, user: str) -> httpx2.Client:
    browser = httpx2.Client(base_url=f"{caller.url}/me/", trust_env=False, timeout=60)
    link = caller.post("portal-links", user_id=user)["url"]
    browser.get(link)
    browser.post(link, data={"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
    return browser


def load(browser: httpx2.Client, path: str) -> None:
    browser.get(path).raise_for_status()


def queries(browser: httpx2.Client, path: str) -> int:
    """Counted on the same page, served in this process."""
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    client = Client(SERVER_NAME="127.0.0.1")
    client.cookies.load(dict(browser.cookies))
    client.get(f"/me/{path}")  # the first search loads the user's index
    with CaptureQueriesContext(connection) as captured:
        client.get(f"/me/{path}")
    return len(captured)


def main() -> None:
    size = max(100, int(10_000 * arguments(__doc__).parse_args().scale))
    with scratch_service() as service:
        caller = Caller(service.url, service.key)
        fill(caller, "small", 100)
        fill(caller, "large", size)
        attach(service)
        small, large = signed_in(caller, "small"), signed_in(caller, "large")
        row("Page", "Median, ms", "p95, ms", "Queries at 100", f"Queries at {size:,}")
        row(*["---"] * 5)
        for name, path in PAGES.items():
            times = [milliseconds(load, large, path) for _ in range(ROUNDS + 3)][3:]
            counts = queries(small, path), queries(large, path)
            row(name, median(times), percentile(times, 95), *counts)


if __name__ == "__main__":
    main()

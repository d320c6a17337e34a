"""A 200 MB ChatGPT export, uploaded in the memory manager while its user goes on chatting."""

import json
import random
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import httpx2

from benchmarks.harness import Caller, arguments, milliseconds, percentile, row, scratch_service

MB = 1024 * 1024
EXCHANGES = 8
ASKED = [
    "How do I make a {thing} last longer?",
    "I bought a {thing} last week for {number} euros. Is that a fair price?",
    "帮我写一段介绍{东西}的文字，{number}字左右。",
    "我最近在学做{东西}，周末都在练习。",
]
ANSWERED = [
    "It depends on how often the {thing} is used, and on where it is kept between uses. ",
    "Most makers suggest a check every {number} days, which takes only a few minutes. ",
    "{东西}的做法并不复杂，关键在于耐心，一般练习{number}次就能掌握。",
]


def sentence(templates: list[str]) -> str:
    return random.choice(templates).format(
        thing=random.choice(["bicycle", "kettle", "tent", "guitar", "camera", "kayak"]),
        东西=random.choice(["面包", "陶器", "风筝", "木凳", "灯笼"]),
        number=random.randint(2, 900),
    )


def conversation(number: int) -> dict[str, Any]:
    """As in real exports, replies are long, and tools' output takes more room still."""
    nodes: dict[str, Any] = {}
    parent = None
    for turn in range(3 * EXCHANGES):
        role, length = [("user", 1), ("tool", 50), ("assistant", 20)][turn % 3]
        text = "".join(sentence(ASKED if role == "user" else ANSWERED) for _ in range(length))
        message = {
            "author": {"role": role, "name": None, "metadata": {}},
            "create_time": 1_700_000_000 + number * 3600 + turn,
            "content": {"content_type": "text", "parts": [text]},
            "status": "finished_successfully",
            "metadata": {},
            "recipient": "all",
        }
        key = f"{number}-{turn}"
        nodes[key] = {"id": key, "parent": parent, "message": message}
        parent = key
    return {"conversation_id": str(number), "current_node": parent, "mapping": nodes}


def write_export(path: Path, size: float) -> None:
    with path.open("w") as file:
        number = 0
        while file.tell() < size:
            file.write(("," if number else "[") + json.dumps(conversation(number := number + 1)))
        file.write("]")


def resident_mb(pid: int) -> float:
    """Of a process and all its descendants, without what they share with files. Linux only."""
    try:
        folder = Path(f"/proc/{pid}")
        own = re.search(r"RssAnon:\s*(\d+)", (folder / "status").read_text())
        children = " ".join(path.read_text() for path in folder.glob("task/*/children"))
    except (FileNotFoundError, ProcessLookupError):
        return 0
    return (int(own[1]) / 1024 if own else 0) + sum(resident_mb(int(n)) for n in children.split())


def upload(link: str, origin: str, path: Path) -> Callable[[], str]:
    """Returns a function that fetches the import's page."""
    browser = httpx2.Client(timeout=600, trust_env=False)
    for address in (link, f"{origin}/me/import/"):
        browser.get(address)
        with path.open("rb") as file:
            token = {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}
            reply = browser.post(
                address, data=token, files={} if address == link else {"file": file}
            )
    return lambda: browser.get(origin + reply.headers["Location"]).text


def chat(caller: Caller, phase: str, goes_on: Callable[[], bool]) -> None:
    writes, recalls = [], []
    while goes_on() or len(writes) < 2:
        text = sentence(ASKED)
        turn = {"user_id": "ann", "messages": [{"role": "user", "content": text}], "wait": True}
        writes.append(milliseconds(caller.post, "messages", **turn))
        recalls.append(milliseconds(caller.post, "recall", user_id="ann", query=text))
        time.sleep(0.3)
    for name, times in (("Live message until it is read", writes), ("Recall", recalls)):
        row(f"{name}, {phase}: p50 and p95, ms", percentile(times, 50), percentile(times, 95))


def main() -> None:
    scale = arguments(__doc__).parse_args().scale
    random.seed(0)
    with scratch_service() as service:
        write_export(path := service.scratch / "conversations.json", 200 * MB * scale)
        caller, start = Caller(service.url, service.key), time.monotonic()
        chat(caller, "before", lambda: time.monotonic() - start < 8)
        sizes = [resident_mb(service.process.pid)]

        def shows(state: str, seconds: float) -> bool:
            sizes.append(resident_mb(service.process.pid))
            return f">{state}<" in page() and time.monotonic() - start < seconds

        start = time.monotonic()
        page = upload(caller.post("portal-links", user_id="ann")["url"], service.url, path)
        chat(caller, "while the file is read", lambda: shows("Reading", 3600))
        row(f"Uploading and reading {path.stat().st_size / MB:.0f} MB, s", time.monotonic() - start)

        start = time.monotonic()
        chat(caller, "while it is fed in", lambda: shows("Importing", 30))
        if progress := re.search(r'value="(\d+)" max="(\d+)"', page()):
            rate = int(progress[1]) / (time.monotonic() - start)
            row(f"Messages fed in a second, of {int(progress[2]):,}", rate)
        row("Extra memory of all processes at the peak, MB", max(sizes) - sizes[0])


if __name__ == "__main__":
    main()

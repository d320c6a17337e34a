"""What the chat proxy adds to a call, and what 200 open streams cost other recalls."""

import http.client
import json
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from typing import Any
from urllib.parse import urlsplit

from benchmarks.harness import Caller, arguments, milliseconds, percentile, row, scratch_service
from tests.proxy.upstream import DONE, HOLD, Upstream, chunk, stream
from tests.support.llm import completion

# Long enough for the turn to be stored meanwhile, as it is while any real model thinks.
MODEL_SECONDS = 0.05
TOPICS = ("dinner", "a weekend trip", "a gift", "a workout", "a book")
HISTORY = [
    {"role": "user", "content": "What goes well with rice?"},
    {"role": "assistant", "content": "Stir-fried greens do, and so does a mild curry. " * 6},
] * 5


class ChatClient:
    def __init__(self, base_url: str, key: str) -> None:
        self._url, self._key = urlsplit(base_url), key
        self._connection = http.client.HTTPConnection(self._url.netloc, timeout=600)

    def start(self, text: str, **fields: Any) -> http.client.HTTPResponse:
        body = {"model": "m", "messages": [*HISTORY, {"role": "user", "content": text}], **fields}
        headers = {"Authorization": f"Bearer {self._key}"}
        path = f"{self._url.path}/chat/completions"
        self._connection.request("POST", path, json.dumps(body).encode(), headers)
        response = self._connection.getresponse()
        if response.status != 200:
            raise RuntimeError(f"{response.status} {response.read()[:200]!r}")
        return response

    def complete(self, text: str, **fields: Any) -> None:
        self.start(text, **fields).read()


def question(number: int) -> str:
    return f"Can you suggest {TOPICS[number % len(TOPICS)]} for day {number}?"


def measure_overhead(api: Caller, upstream: Upstream, rounds: int) -> None:
    upstream.usual = completion("Here is one idea.", delay=MODEL_SECONDS)
    direct, proxy = ChatClient(upstream.url, ""), ChatClient(f"{api.url}/openai/v1", api.key)
    calls = {
        "the model alone": direct.complete,
        "recall alone": lambda text: api.post("recall", user_id="u", query=f"So. {text}"),
        "proxy, no user": proxy.complete,
        "proxy with memory": lambda text: proxy.complete(text, user="u"),
    }
    times: dict[str, list[float]] = {name: [] for name in calls}
    for number in range(rounds):
        for name, call in calls.items():
            times[name].append(milliseconds(call, question(number)))
            time.sleep(MODEL_SECONDS)  # so that background work does not fall on the next call
    for name, taken in times.items():
        row(name, median(taken), percentile(taken, 95))
    model, recall, _, whole = map(median, times.values())
    row("added beyond the model and the recall", whole - model - recall, "")


def measure_streams(api: Caller, upstream: Upstream, count: int, rounds: int) -> None:
    def time_recalls(name: str) -> None:
        queries = map(question, range(rounds))
        taken = [milliseconds(api.post, "recall", user_id="u", query=query) for query in queries]
        row(name, median(taken), percentile(taken, 95))

    def open_stream(number: int) -> http.client.HTTPResponse:
        client = ChatClient(f"{api.url}/openai/v1", api.key)
        return client.start("Tell me a story.", user=f"crowd-{number}", stream=True)

    time_recalls("recall, no streams")
    upstream.usual = stream(chunk("Once"), HOLD, chunk(" upon a time."), DONE)
    with ThreadPoolExecutor(count) as pool:
        streams = list(pool.map(open_stream, range(count)))
    time.sleep(count / 40)  # their turns are stored and read
    time_recalls(f"recall beside {count} open streams")
    upstream.release.set()
    if not all(response.read().endswith(DONE) for response in streams):
        raise RuntimeError("A stream was cut short.")


def main() -> None:
    scale = arguments(__doc__).parse_args().scale
    rounds = max(10, int(150 * scale))
    with Upstream() as upstream, scratch_service(AI_MEMORY_CHAT_URL=upstream.url) as service:
        api = Caller(service.url, service.key)
        liked = [{"content": f"I enjoyed {TOPICS[n % 5]} at stop {n}."} for n in range(100)]
        api.post("memories", user_id="u", memories=liked)
        row("Call", "Median ms", "95th percentile ms")
        row("---", "---", "---")
        measure_overhead(api, upstream, rounds)
        measure_streams(api, upstream, max(2, int(200 * scale)), rounds)


if __name__ == "__main__":
    main()

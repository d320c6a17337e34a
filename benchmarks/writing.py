"""The write path: what the gate spares and loses, LLM tokens, speed, and long messages.

The LLM is a fake that answers a labelled fact with one fully described memory. Tokens are counted
on both sides of each call by the prompt block's estimate, which errs high.
"""

import itertools
import json
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.harness import Caller, arguments, milliseconds, percentile, row, scratch_service
from profiles.tokens import estimate_tokens
from tests.support.llm import FakeLLM, Reply, Request, completion

MIX = Path(__file__).with_name("chat_mix.txt")
REPLIES = {
    True: "Here is what I would suggest in that case. Tell me if you would like more detail.",
    False: "这种情况我建议这样处理。如果需要更详细的说明，请告诉我。",
}


@dataclass(frozen=True)
class Line:
    conversation: int
    text: str
    question: str
    has_fact: bool

    def messages(self) -> list[dict[str, str]]:
        before = self.question or REPLIES[self.text.isascii()]
        return [{"role": "assistant", "content": before}, {"role": "user", "content": self.text}]


def read_mix() -> Iterator[Line]:
    for number, block in enumerate(MIX.read_text("utf-8").split("\n\n")[1:]):
        for before, line in itertools.pairwise(["", *block.splitlines()]):
            if not line.startswith(">"):
                question = before[2:] if before.startswith(">") else ""
                yield Line(number, line[2:], question, line.startswith("+"))


class Model:
    """Plays the LLM, and keeps its accounts."""

    def __init__(self, mix: list[Line]) -> None:
        self.facts = {line.text for line in mix if line.has_fact}
        self.read: list[str] = []
        self.summaries = self.tokens = 0

    def __call__(self, request: Request) -> Reply:
        if isinstance(request.data, list):
            self.summaries += 1
            reply: dict[str, Any] = {"sentences": request.data[:4]}
        elif "messages" not in request.data:  # a profile
            reply = {"tags": []}
        else:
            texts = [message["text"] for message in request.data["messages"]]
            self.read += texts
            reply = {"memories": [_memory(t) for t in texts if t in self.facts], "remarks": []}
        written = json.dumps(reply, ensure_ascii=False)
        sent = [message["content"] for message in request.body["messages"]]
        self.tokens += sum(map(estimate_tokens, [*sent, written]))
        return completion(written)


def _memory(text: str) -> dict[str, Any]:
    return {
        "message": 1,
        "quote": text,
        "content": text,
        "stated": True,
        "kind": "fact",
        "subject": "user",
        "attribute": "detail",
        "value": text[: len(text) // 3],
        "sentiment": "neutral",
        "importance": 0.7,
    }


def measure_llm(mix: list[Line]) -> None:
    """One exchange a call, which is the dearest way to send them."""
    with FakeLLM() as llm, scratch_service(**llm.environment) as service:
        llm.chat = model = Model(mix)
        caller = Caller(service.url, service.key)
        for line in mix:
            job = _send(caller, line, f"user-{line.conversation // 2}", wait=True)
            assert job["status"] == "done", job
    lost = model.facts - set(model.read)
    row("Messages in the mix, and those with a fact", f"{len(mix)}, {len(model.facts)}")
    row("Extraction calls that the gate spares", f"{1 - len(model.read) / len(mix):.1%}")
    row("Facts that the gate loses", f"{len(lost) / len(model.facts):.1%}")
    row("Calls for rolling summaries", model.summaries)
    row("LLM tokens a message, with those summaries", round(model.tokens / len(mix)))


def _send(caller: Caller, line: Line, user_id: str, **options: bool) -> Any:
    thread = f"chat-{line.conversation}"
    return caller.post(
        "messages", user_id=user_id, conversation_id=thread, messages=line.messages(), **options
    )


def measure_posting(caller: Caller, mix: list[Line]) -> None:
    """At 20 calls a second, while the worker reads what was posted."""
    times = []
    for line in mix:
        times.append(milliseconds(_send, caller, line, f"steady-{line.conversation}"))
        time.sleep(max(0.05 - times[-1] / 1000, 0))
    row("`POST messages/`, median ms", statistics.median(times))
    row("`POST messages/`, 95th percentile ms", percentile(times, 95))


def measure_throughput(caller: Caller, name: str, lines: list[Line], users: int) -> None:
    """From the first call until the last job is done."""
    start, last_jobs = time.perf_counter(), {}
    for line in lines:
        user_id = f"{name}-{line.conversation % users}"
        last_jobs[user_id] = _send(caller, line, user_id)["job_id"]
    for user_id, job_id in last_jobs.items():
        while (status := caller.get(f"jobs/{job_id}", user_id=user_id)["status"]) == "pending":
            time.sleep(0.05)
        assert status == "done"
    row(f"Messages a second, {name}", len(lines) / (time.perf_counter() - start))


def measure_length(caller: Caller, mix: list[Line], characters: int) -> None:
    """Numbered, so that no sentence is read from a cache, and with a fact at the very end."""
    ending = "\nBy the way, I am allergic to walnuts."
    texts = (line.text for line in itertools.cycle(mix) if line.text.endswith(("?", "吗")))
    filler = "\n".join(f"Q{n} {next(texts)}" for n in range(characters // 8))
    message = {"role": "user", "content": filler[: characters - len(ending)] + ending}
    user_id = f"long-{characters}"
    took = milliseconds(caller.post, "messages", user_id=user_id, messages=[message], wait=True)
    assert caller.get("memories", user_id=user_id, attribute="allergy")["results"]
    row(f"Seconds to read {characters:,} characters to their end", f"{took / 1000:.2f}")


def main() -> None:
    scale = arguments(__doc__).parse_args().scale
    mix = list(read_mix())
    mix = mix[: max(round(len(mix) * scale), 20)]
    row("Writing", "Result")
    row("---", "---")
    measure_llm(mix)
    with scratch_service() as service:
        caller = Caller(service.url, service.key)
        _send(caller, mix[2], "warm-up", wait=True)
        measure_posting(caller, mix)
        facts = [line for line in mix if line.has_fact]
        measure_throughput(caller, "the mix from 20 users", mix, users=20)
        measure_throughput(caller, "the mix from one user", mix, users=1)
        measure_throughput(caller, "only facts from 20 users", facts * 2, users=20)
        for characters in (10_000, 100_000):
            measure_length(caller, mix, round(characters * scale))


if __name__ == "__main__":
    main()

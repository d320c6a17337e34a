import uuid

import httpx2
import openai
import pytest

from tests.proxy.upstream import Upstream
from tests.support.llm import completion
from tests.support.service import Service, wait_for


class Person:
    """An end user who chats through the proxy, and whom the bot's API can inspect."""

    def __init__(self, service, client, upstream):
        self.service, self.client, self.upstream = service, client, upstream
        self.id = f"用户-{uuid.uuid4()}"

    def send(self, messages, *, reply=None, conversation=None, **options):
        """Strings take turns, the user first. Returns the raw response."""
        if reply:
            self.upstream.script.append(completion(reply) if isinstance(reply, str) else reply)
        messages = [
            {"role": ("user", "assistant")[place % 2], "content": m} if isinstance(m, str) else m
            for place, m in enumerate(messages)
        ]
        return self.client.chat.completions.with_raw_response.create(
            model="fake",
            messages=messages,
            extra_headers={"X-Conversation-Id": conversation} if conversation else {},
            **{"user": self.id} | options,
        )

    def api(self, method, path, **body):
        place = {"json": {"user_id": self.id, **body}}
        if method != "POST":
            place = {"params": {"user_id": self.id}, "json": body or None}
        return self.service.client.request(method, f"/api/v1/{path}/", **place).raise_for_status()

    def knows(self, content, **fields):
        stored = self.api("POST", "memories", memories=[{"content": content, **fields}])
        return stored.json()["results"][0]

    def export(self):
        """Once all that was sent has been stored and read: a user's writes keep their order."""
        marker = str(uuid.uuid4())
        silent = completion(None)
        self.send(["OK"], conversation=marker, reply=silent)
        wait_for(lambda: marker in str(self.api("GET", "export").json()["messages"]))
        last = [{"role": "user", "content": "OK"}]
        self.api("POST", "messages", messages=last, conversation_id=marker, wait=True)
        return self.api("GET", "export").json()

    def stored(self):
        return [m["content"] for m in self.export()["messages"] if m["content"] != "OK"]

    def memories(self):
        self.export()
        return [m["content"] for m in self.api("GET", "memories").json()["results"]]


@pytest.fixture(scope="session")
def running_upstream():
    with Upstream() as upstream:
        yield upstream


@pytest.fixture
def upstream(running_upstream):
    running_upstream.reset()
    return running_upstream


@pytest.fixture(scope="session")
def proxied(running_upstream):
    with Service(AI_MEMORY_CHAT_URL=running_upstream.url, AI_MEMORY_CHAT_KEY="sk-up") as service:
        yield service


@pytest.fixture(scope="session")
def chat_client(proxied):
    with openai.OpenAI(
        base_url=f"{proxied.url}/openai/v1",
        api_key=proxied.key,
        max_retries=0,
        http_client=httpx2.Client(trust_env=False, timeout=60, limits=httpx2.Limits()),
    ) as client:
        yield client


@pytest.fixture
def person(proxied, chat_client, upstream):
    return Person(proxied, chat_client, upstream)

"""An OpenAI-compatible server on a loopback port, which answers as a test tells it to."""

import base64
import hashlib
import json
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

TOKENS = 100  # what a completion says that it cost


@dataclass
class Request:
    path: str
    headers: dict  # names in lower case
    body: dict

    @property
    def instructions(self):
        return self.body["messages"][0]["content"]

    @property
    def data(self):
        """What `providers.llm.ask` was given as data."""
        return json.loads(self.body["messages"][-1]["content"])


@dataclass
class Reply:
    """A whole response. `body` is bytes, JSON data, or an iterator of bytes to stream."""

    body: object = field(default_factory=lambda: {"error": {"message": "Something is wrong."}})
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


def completion(content, *, finish_reason="stop", tokens=TOKENS, delay=0, **message):
    """`content` is the model's text, or data for it to write as JSON."""
    if not isinstance(content, str | None):
        content = json.dumps(content, ensure_ascii=False)
    message = {"role": "assistant", "content": content, **message}
    body = {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 0,
        "model": "fake",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": tokens, "completion_tokens": 0, "total_tokens": tokens},
    }
    return Reply(body, delay=delay)


def embeddings(request, width=64):
    """Vectors in which texts that share pairs of characters lie close."""
    texts = request.body["input"]
    data = []
    for index, text in enumerate([texts] if isinstance(texts, str) else texts):
        vector = np.full(request.body.get("dimensions") or width, 0.01, np.float32)
        for start in range(len(text)):
            digest = hashlib.blake2b(text[start : start + 2].lower().encode()).digest()
            vector[int.from_bytes(digest[:4]) % len(vector)] += 1 if digest[4] % 2 else -1
        vector /= np.linalg.norm(vector)
        packed = request.body.get("encoding_format") == "base64"
        values = base64.b64encode(vector.tobytes()).decode() if packed else vector.tolist()
        data.append({"object": "embedding", "index": index, "embedding": values})
    usage = {"prompt_tokens": 1, "total_tokens": 1}
    return Reply({"object": "list", "model": "fake", "data": data, "usage": usage})


class FakeLLM:
    """`with FakeLLM() as llm:` serves at `llm.url`.

    A request gets the next answer given to `script`, or else `chat` or `embed`. An answer is a
    `Reply`, the content for a `completion`, or a function from the `Request` to one of those.
    """

    def __init__(self):
        self.requests = []
        self.chat = {"memories": []}
        self.embed = embeddings
        self.closing = threading.Event()
        self._script = deque()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.llm = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.environment = {"AI_MEMORY_LLM_MODEL": "fake", "OPENAI_BASE_URL": self.url}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def script(self, *answers):
        self._script.extend(answers)

    @property
    def heard(self):
        """All that was sent, as one text."""
        return json.dumps([request.body for request in self.requests], ensure_ascii=False)

    def answer(self, request):
        self.requests.append(request)
        try:
            answer = self._script.popleft()
        except IndexError:
            answer = self.embed if request.path.endswith("/embeddings") else self.chat
        if callable(answer):
            answer = answer(request)
        return answer if isinstance(answer, Reply) else completion(answer)


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.llm.answer(Request(self.path, headers, body))
        self.server.llm.closing.wait(reply.delay)
        try:
            self._send(reply)
        except ConnectionError:
            self.close_connection = True  # the client gave up waiting

    def _send(self, reply):
        body = reply.body
        if isinstance(body, dict | list):
            body = json.dumps(body).encode()
        self.send_response(reply.status)
        for name, value in ({"Content-Type": "application/json"} | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in [body] if isinstance(body, bytes) else body:
            self.wfile.write(chunk)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def llm_server():
    """The fake, with nothing pointed at it."""
    with FakeLLM() as fake:
        yield fake


@pytest.fixture
def llm(llm_server, settings, monkeypatch):
    """The fake, as the configured LLM. Jobs are retried without a pause."""
    monkeypatch.setenv("OPENAI_BASE_URL", llm_server.url)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    settings.LLM_MODEL = "fake"
    settings.JOB_RETRY_SECONDS = [0, 0, 0]
    return llm_server

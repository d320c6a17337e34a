"""A model's server on a loopback port, which can hold streams open and sees who hangs up."""

import json
import select
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.llm import Reply, completion

DONE = b"data: [DONE]\n\n"
STREAM = {"Content-Type": "text/event-stream"}
HOLD = object()  # in a body: wait here for `release`, or for the caller to hang up
BREAK = object()  # in a body: drop the connection here


def chunk(content=None, *, finish_reason=None, index=0, **delta):
    choice = {
        "index": index,
        "delta": {"content": content, **delta},
        "finish_reason": finish_reason,
    }
    event = {"id": "c", "object": "chat.completion.chunk", "model": "fake", "choices": [choice]}
    return f"data: {json.dumps(event, ensure_ascii=False)}\n\n".encode()


def stream(*parts):
    return Reply(parts, headers=STREAM)


@dataclass
class Received:
    path: str
    headers: dict
    raw: bytes
    hung_up: threading.Event = field(default_factory=threading.Event)

    @property
    def body(self):
        return json.loads(self.raw)


class Upstream(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.release = threading.Event()
        self.reset()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.release.set()
        self.shutdown()
        self.server_close()

    def reset(self):
        self.release.set()
        self.requests, self.script, self.release = [], deque(), threading.Event()
        self.usual = completion("Noted.")

    @property
    def last(self):
        return self.requests[-1]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        received = Received(self.path, {k.lower(): v for k, v in self.headers.items()}, raw)
        self.server.requests.append(received)
        reply = self.server.script.popleft() if self.server.script else self.server.usual
        release = self.server.release
        release.wait(reply.delay)
        self.send_response(reply.status)
        for name, value in ({"Content-Type": "application/json"} | reply.headers).items():
            self.send_header(name, value)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        parts = [json.dumps(reply.body).encode()] if isinstance(reply.body, dict) else reply.body
        for part in [*parts, b""]:
            if part is BREAK or (part is HOLD and self._hangs_up_before(release)):
                received.hung_up.set()
                self.close_connection = True
                return
            if part is not HOLD:
                self.wfile.write(b"%x\r\n%s\r\n" % (len(part), part))

    do_GET = do_POST

    def _hangs_up_before(self, release):
        while not release.wait(0.2):
            if select.select([self.connection], [], [], 0)[0]:
                return True
        return False

    def log_message(self, *arguments):
        pass

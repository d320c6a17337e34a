import gzip
import json
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from ai_memory.proxy.wire import MAX_BODY
from tests.proxy.upstream import BREAK, DONE, HOLD, chunk, stream
from tests.support.llm import Reply, completion
from tests.support.service import wait_for

CHAT = "/openai/v1/chat/completions"


def test_without_a_user_the_bytes_pass_untouched(proxied, upstream):
    body = b'{"model": "m",  "messages": [{"role": "user", "content": "I live in Oslo"}]}'
    response = proxied.client.post(CHAT, content=body)
    assert (upstream.last.path, upstream.last.raw) == ("/v1/chat/completions", body)
    assert response.json() == upstream.usual.body
    assert response.headers["x-memory-status"] == "no-user"


def test_only_the_block_is_added(person, proxied, upstream):
    person.knows("I am allergic to sesame.", core=True)
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 8_000_000}}
    said = {"role": "user", "content": [{"type": "text", "text": "这个能吃吗 \ud83d\0"}, image]}
    sent = {"user": person.id, "messages": [said], "seed": 2**70, "tools": [{"novel": None}]}
    response = proxied.client.post(CHAT, content=json.dumps(sent))
    block, *others = upstream.last.body["messages"]
    assert "sesame" in block["content"]
    assert upstream.last.body | {"messages": others} == sent
    assert response.headers["x-memory-status"] == "used"
    assert person.stored() == ["这个能吃吗 ?", "Noted."]


@pytest.mark.parametrize("content", ["Be kind.", [{"type": "text", "text": "Be kind."}]])
def test_the_block_joins_the_system_message(person, upstream, content):
    person.knows("I am allergic to sesame.", core=True)
    person.send([{"role": "developer", "content": content}, {"role": "user", "content": "Hi"}])
    system, _ = upstream.last.body["messages"]
    assert str(system).index("Be kind.") < str(system).index("sesame")


def test_the_key_stays_here_and_no_header_routes_the_call(proxied, chat_client, upstream):
    upstream.script.append(Reply({"data": [{"id": "fake"}]}, headers={"Set-Cookie": "a=b"}))
    assert [model.id for model in chat_client.models.list()] == ["fake"]
    extra = {"api-key": proxied.key, "X-Forwarded-Host": "elsewhere", "OpenAI-Project": "p"}
    chat_client.models.retrieve(
        "maker/model:7b", extra_headers=extra, extra_query={"key": proxied.key, "api-version": "1"}
    )
    assert upstream.last.path == "/v1/models/maker/model:7b?api-version=1"
    assert upstream.last.headers["authorization"] == "Bearer sk-up"
    assert not upstream.last.headers.keys() & {"cookie", *map(str.lower, extra)}


def test_errors_and_rate_limits_pass_unchanged(person):
    error = {"error": {"message": "Slow down.", "code": "tpm"}}
    headers = {"Retry-After": "7", "x-ratelimit-remaining-tokens": "0", "x-request-id": "req_1"}
    with pytest.raises(openai.RateLimitError) as raised:
        person.send(["Hello"], reply=Reply(error, 429, headers))
    response = raised.value.response
    assert response.json() == error
    assert {name: response.headers[name] for name in headers} == headers


def test_a_compressed_reply_is_read(person):
    packed = gzip.compress(json.dumps(completion("Squeezed.").body).encode())
    response = person.send(["Hello"], reply=Reply([packed], headers={"Content-Encoding": "gzip"}))
    assert response.parse().choices[0].message.content == "Squeezed."
    assert person.stored() == ["Hello", "Squeezed."]


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (Reply([b"{", BREAK]), "upstream_failed"),
        (Reply(status=307, headers={"Location": "/moved"}), "upstream_redirect"),
    ],
)
def test_a_failed_upstream_is_a_502_and_loses_no_message(person, reply, code):
    with pytest.raises(openai.InternalServerError) as raised:
        person.send(["I live in Porto."], reply=reply)
    assert (raised.value.status_code, raised.value.code) == (502, code)
    assert person.stored() == ["I live in Porto."]


@pytest.mark.parametrize(
    ("path", "body", "status", "code"),
    [
        (CHAT, b"{", 400, "invalid_json"),
        (CHAT, b"[" * 100_000, 400, "invalid_json"),
        (CHAT, b'{"user": 7, "messages": []}', 400, "invalid_value"),
        (CHAT, b'{"user": "a\\u0000", "messages": []}', 400, "invalid_value"),
        (CHAT, b'{"user": "a", "messages": "hi"}', 400, "invalid_value"),
        (CHAT, MAX_BODY + 1, 413, "request_too_large"),
        ("/openai/v1/files", b"{}", 404, "unknown_url"),
        ("/openai/v1/models/a%2F..%2F..%2Ffiles", None, 404, "unknown_url"),
    ],
    ids=range(8),
)
def test_refusals_have_openais_shape(proxied, upstream, path, body, status, code):
    content = b" " * body if isinstance(body, int) else body
    response = proxied.client.request("POST" if body else "GET", path, content=content)
    assert (response.status_code, response.json()["error"]["code"]) == (status, code)
    assert not upstream.requests


def test_a_wrong_key_reaches_nothing(chat_client, upstream):
    with pytest.raises(openai.AuthenticationError):
        chat_client.with_options(api_key="aim_wrong").models.list()
    assert not upstream.requests


def test_it_is_off_without_an_upstream(service):
    assert "AI_MEMORY_CHAT_URL" in service.client.post(CHAT, json={}).json()["error"]["message"]


def test_chunks_pass_at_once_and_the_reply_is_stored_after(person, upstream):
    second = chunk("世界")
    middle = second.index("界".encode()) + 1
    parts = [chunk("你好"), HOLD, chunk("no", index=1), second[:middle], second[middle:], DONE]
    chunks = person.send(["Hello"], reply=stream(*parts), stream=True).parse()
    assert next(chunks).choices[0].delta.content == "你好"
    upstream.release.set()
    assert [c.choices[0].delta.content for c in chunks] == ["no", "世界"]
    assert person.stored() == ["Hello", "你好世界"]


def test_a_stream_that_breaks_off_ends_in_an_error(person):
    chunks = person.send(["Hello"], reply=stream(chunk("Wel"), BREAK), stream=True).parse()
    with pytest.raises(openai.APIError, match="model's server failed"):
        list(chunks)
    assert person.stored() == ["Hello"]


def test_a_client_that_leaves_a_stream_closes_the_upstream_call(person, upstream):
    with person.send(["Hello"], reply=stream(chunk("Wel"), HOLD), stream=True).parse() as chunks:
        next(chunks)
    assert upstream.last.hung_up.wait(30)
    assert person.stored() == ["Hello"]


def test_a_client_that_tires_of_waiting_closes_the_upstream_call(person, upstream):
    with pytest.raises(openai.APITimeoutError):
        person.send(["Hello"], reply=Reply([HOLD]), user=openai.omit, timeout=1)
    assert wait_for(lambda: upstream.requests)[-1].hung_up.wait(30)


def test_recall_answers_beside_200_open_streams(person, upstream):
    person.knows("I am allergic to sesame.", core=True)
    upstream.usual = stream(chunk("a"), HOLD, chunk("b"), DONE)

    def open_stream(number):
        chunks = person.send([""], user=f"crowd-{number}", stream=True).parse()
        next(chunks)
        return chunks

    with ThreadPoolExecutor(8) as pool:
        streams = list(pool.map(open_stream, range(200)))
    assert "sesame" in person.api("POST", "recall", query="Lunch?").json()["prompt"]
    assert person.send(["Lunch?"], reply="Soup.").headers["x-memory-status"] == "used"
    upstream.release.set()
    assert [next(chunks).choices[0].delta.content for chunks in streams] == ["b"] * 200
    for chunks in streams:
        chunks.close()

"""One question to the configured LLM, answered in JSON and checked against a shape."""

import json
import os
import re
import time
from collections.abc import Iterator
from typing import Any, TypeVar

from django.conf import settings
from django.template.loader import render_to_string
from pydantic import BaseModel, ValidationError

from memories.providers.remote import BadReply, ProviderError, Unavailable, calling, client

Shape = TypeVar("Shape", bound=BaseModel)

# A reply that opens with its JSON has no thoughts, though it may quote the tag.
THOUGHTS = re.compile(r"\A(?!\s*(?:\{|```)).*?</think(?:ing)?>", re.DOTALL)


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    total_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None


def llm_enabled() -> bool:
    """Only naming a model turns it on; a key that lies in the environment does not."""
    return bool(settings.LLM_MODEL)


def ask(template: str, data: object, shape: type[Shape], **context: object) -> tuple[Shape, int]:
    """The reply and the tokens that it cost. User text goes in `data`, never in the template."""
    completion = _complete(render_to_string(template, context), data)
    tokens = (completion.usage and completion.usage.total_tokens) or 0
    try:
        return shape.model_validate_json(_json_in(completion)), tokens
    except ValidationError:
        raise BadReply("The LLM's reply is not JSON of the right shape.", tokens=tokens) from None
    except BadReply as fault:
        fault.tokens = tokens
        raise


def llm_outage() -> Unavailable | None:
    """Why the LLM cannot answer even an empty question just now, if so."""
    try:
        _complete("Reply with the JSON object {}.", {"messages": []})
    except ProviderError as fault:
        return fault if isinstance(fault, Unavailable) else None
    return None


def _complete(instructions: str, data: object) -> _Completion:
    llm = client(os.environ.get("OPENAI_BASE_URL"), os.environ.get("OPENAI_API_KEY", ""))
    options: dict[str, Any] = {}
    if settings.LLM_TEMPERATURE is not None:
        options["temperature"] = settings.LLM_TEMPERATURE
    if llm.base_url.host == "api.openai.com":  # other servers refuse unknown fields
        options["store"] = False
    deadline = time.monotonic() + settings.LLM_TIMEOUT
    with (
        calling("The LLM"),
        llm.chat.completions.with_streaming_response.create(
            model=settings.LLM_MODEL,
            messages=[
                {"role": "system", "content": instructions},
                {"role": "user", "content": json.dumps(data, ensure_ascii=False)},
            ],
            response_format={"type": "json_object"},
            timeout=settings.LLM_TIMEOUT,
            **options,
        ) as response,
    ):
        return _Completion.model_validate_json(b"".join(_until(deadline, response.iter_bytes())))


def _until(deadline: float, chunks: Iterator[bytes]) -> Iterator[bytes]:
    """The client's timeout is for each read, and a busy server may send blank lines for ever."""
    for chunk in chunks:
        if chunk.isspace() and time.monotonic() > deadline:
            raise Unavailable("The LLM timed out.")
        yield chunk


def _json_in(completion: _Completion) -> str:
    if not completion.choices:
        raise BadReply("The LLM answered with an error in place of a reply.")
    choice = completion.choices[0]
    if choice.finish_reason == "length":
        raise BadReply("The LLM's reply was cut off at its length limit.")
    if choice.message.refusal or choice.finish_reason == "content_filter":
        raise BadReply("The LLM refused to answer.")
    text = THOUGHTS.sub("", choice.message.content or "")
    if not text.strip():
        raise BadReply("The LLM's reply was empty.")
    return text[text.find("{") : text.rfind("}") + 1]  # without a code fence or a preamble

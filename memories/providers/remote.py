"""What calls to an OpenAI-compatible server have in common."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from memories.connection import release_connection

if TYPE_CHECKING:
    from openai import OpenAI

LONGEST_RETRY_AFTER = 300


class ProviderError(Exception):
    """Its message is shown and stored, so it never quotes a reply: that may echo the user."""

    def __init__(self, message: str, *, retry_after: float = 0, tokens: int = 0) -> None:
        super().__init__(message)
        self.retry_after, self.tokens = retry_after, tokens


class Unavailable(ProviderError):
    """No request will do better just now."""


class BadReply(ProviderError):
    """This request gave nothing usable; another may."""


@cache
def client(base_url: str | None, key: str) -> "OpenAI":
    from openai import OpenAI  # slow to import and large, and most services never need it

    key = key or "none"  # a keyless server still needs some key
    headers = None if base_url == os.environ.get("OPENAI_BASE_URL") else _for_another_host(key)
    # Jobs retry on their own schedule.
    return OpenAI(base_url=base_url, api_key=key, default_headers=headers, max_retries=0)


def _for_another_host(key: str) -> dict[str, Any]:
    """Every client takes headers from the environment, but those are meant for the LLM's host."""
    from openai import omit

    lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
    names = [line.partition(":")[0].strip() for line in lines if ":" in line]
    names += ["OpenAI-Organization", "OpenAI-Project"]
    left_out = {name: omit for name in names if name.lower() != "authorization"}
    return left_out | {"Authorization": f"Bearer {key}"}


@contextmanager
def calling(provider: str) -> Iterator[None]:
    import httpx2
    import openai

    release_connection()
    try:
        yield
    except (openai.APITimeoutError, httpx2.TimeoutException):
        raise Unavailable(f"{provider} timed out.") from None
    except (openai.APIConnectionError, httpx2.RequestError):
        raise Unavailable(f"{provider} could not be reached.") from None
    except openai.APIStatusError as error:
        wait = _seconds_to_wait(error.response.headers)
        fault = BadReply if error.status_code in (400, 413, 422) else Unavailable
        raise fault(
            f"{provider} answered with HTTP {error.status_code}.",
            retry_after=min(max(0, wait), LONGEST_RETRY_AFTER),
        ) from None
    except (openai.APIError, ValueError):
        raise BadReply(f"{provider} sent a reply that cannot be read.") from None


def _seconds_to_wait(headers: Mapping[str, str]) -> float:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return float(headers[name]) / per_second
    return 0

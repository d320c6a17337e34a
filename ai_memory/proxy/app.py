"""The chat proxy: recall, forward, and store the new turn.

It is plain ASGI because Django's handler keeps a thread for each open request. Here a stream
holds neither a thread nor a database connection.
"""

import asyncio
import contextlib
import logging
import re
from collections.abc import Coroutine, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any
from urllib.parse import quote

from django.conf import settings
from django.db import OperationalError
from rest_framework.exceptions import AuthenticationFailed, Throttled

from accounts.models import Bot
from ai_memory.api.access import admit
from ai_memory.lanes import Crowded, Places
from ai_memory.logs import current_visit
from ai_memory.proxy import threads
from ai_memory.proxy.chat import CONVERSATION_HEADER, Chat, read_chat
from ai_memory.proxy.recalling import recall_for
from ai_memory.proxy.storing import Exchange
from ai_memory.proxy.upstream import Answer, relay
from ai_memory.proxy.wire import Call, ClientLeft, ProxyError, Receive, Send

logger = logging.getLogger(__name__)

PREFIX = "/openai/v1/"
MODELS = re.compile(r"models(?:/[\w@][^\\]{0,254})?")
RECALL_SECONDS = 5
HEAD_START_SECONDS = 0.01  # for the upstream call, so that storing does not compete for the GIL


@dataclass(frozen=True)
class Recalled:
    status: str
    recall_id: str = ""
    body: bytes = b""  # the request with the block in it


async def proxy(scope: Mapping[str, Any], receive: Receive, send: Send) -> None:
    call = Call(scope, receive, send)
    call.reply_headers["x-memory-request-id"] = current_visit().id  # x-request-id is the upstream's
    with contextlib.suppress(ClientLeft):
        try:
            await _serve(call)
        except ProxyError as error:
            await call.refuse(error)


async def _serve(call: Call) -> None:
    bot = await _authenticate(call)
    if not settings.CHAT_URL:
        raise ProxyError(404, "proxy_off", "The chat proxy is off: set AI_MEMORY_CHAT_URL.")
    body, path = await call.body(), call.path.removeprefix(PREFIX)
    if (call.method, path) == ("POST", "chat/completions"):
        current_visit().route = call.path
        await _while_wanted(call, _complete(call, bot, body))
    elif call.method == "GET" and MODELS.fullmatch(path) and ".." not in path:
        current_visit().route = f"{PREFIX}models"
        await _while_wanted(call, relay(call, quote(path, safe="/:"), b"", Answer()))
    else:
        served = f"Only POST {PREFIX}chat/completions and GET {PREFIX}models are served."
        raise ProxyError(404, "unknown_url", served)


async def _authenticate(call: Call) -> Bot:
    try:
        return await threads.run(threads.QUICK_WORK, admit, call.key)
    except AuthenticationFailed:
        advice = "Send a valid ai-memory key, as `Authorization: Bearer KEY`."
        raise ProxyError(401, "invalid_api_key", advice) from None
    except Throttled as error:
        call.reply_headers["retry-after"] = "1"
        raise ProxyError(429, "rate_limit_exceeded", str(error.detail)) from None
    except OperationalError:
        raise ProxyError(503, "unavailable", "The database is unavailable; try again.") from None


async def _while_wanted(call: Call, work: Coroutine[Any, Any, None]) -> None:
    """Stop the work as soon as the client leaves, even while the upstream is silent."""
    working, leaving = asyncio.create_task(work), asyncio.create_task(call.departure())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
    finally:
        leaving.cancel()
        working.cancel()
    with contextlib.suppress(asyncio.CancelledError):
        await working


async def _complete(call: Call, bot: Bot, body: bytes) -> None:
    chat = await threads.run(threads.QUICK_WORK, read_chat, body, call.header(CONVERSATION_HEADER))
    if (turn := chat.turn) is None:
        call.reply_headers["x-memory-status"] = "no-message" if chat.user_id else "no-user"
        await relay(call, "chat/completions", body, Answer())
        return

    exchange, answer = Exchange(bot, chat.user_id, chat.conversation_id, turn), Answer()

    @cache  # so it runs once, at the first of its two calls
    def store_turn() -> None:
        if turn.is_new:
            threads.write_later(chat.user_id, exchange.store_turn)

    try:
        recalled = await _try_recall(call, chat, exchange)
        call.reply_headers["x-memory-status"] = recalled.status
        if recalled.recall_id:
            call.reply_headers["x-memory-recall-id"] = recalled.recall_id
        if turn.truncated:
            call.reply_headers["x-memory-truncated"] = "true"
        asyncio.get_running_loop().call_later(HEAD_START_SECONDS, store_turn)
        await relay(call, "chat/completions", recalled.body or body, answer)
    finally:
        store_turn()  # the user said it, whatever became of the reply
        if answer.body:  # clients hang up on reading [DONE], often before the upstream closes
            threads.write_later(chat.user_id, partial(exchange.store_reply, answer))


async def _try_recall(call: Call, chat: Chat, exchange: Exchange) -> Recalled:
    try:
        async with asyncio.timeout(RECALL_SECONDS), Places(key=call.key, user=chat.user_id):
            return await threads.run(threads.RECALLS, _recall, chat, exchange)
    except (TimeoutError, Crowded):
        logger.warning("A recall was too slow; the chat went on without it.")
        return Recalled("timeout")
    except Exception:
        logger.exception("A recall failed; the chat went on without it.")
        return Recalled("failed")


def _recall(chat: Chat, exchange: Exchange) -> Recalled:
    if (user := exchange.user).paused:
        return Recalled("paused")
    briefing = recall_for(user=user, conversation_id=chat.conversation_id, turn=exchange.turn)
    if not briefing.prompt:
        return Recalled("empty", str(briefing.recall_id))
    return Recalled("used", str(briefing.recall_id), chat.body_with(briefing.prompt))

"""OpenAI's chat format. Only what memory needs is read; the upstream judges the rest."""

import json
from dataclasses import dataclass
from typing import Any

from rest_framework.exceptions import ValidationError

from ai_memory.api.fields import Name
from ai_memory.proxy.turns import Line, Turn, latest_turn
from ai_memory.proxy.upstream import Answer
from ai_memory.proxy.wire import ProxyError
from memories.models import Role
from memories.recall.quoting import without_prompt_blocks

CONVERSATION_HEADER = "x-conversation-id"
INSTRUCTING_ROLES = ("system", "developer")


@dataclass(frozen=True)
class Chat:
    fields: dict[str, Any]
    user_id: str
    conversation_id: str
    turn: Turn | None

    def body_with(self, block: str) -> bytes:
        """The block joins the system message, since many chat templates allow only one."""
        first, *others = messages = self.fields["messages"]
        content = first.get("content") if first.get("role") in INSTRUCTING_ROLES else None
        if isinstance(content, str):
            messages = [first | {"content": f"{content}\n\n{block}"}, *others]
        elif isinstance(content, list):
            messages = [first | {"content": [*content, {"type": "text", "text": block}]}, *others]
        else:
            messages = [{"role": "system", "content": block}, *messages]
        return json.dumps(self.fields | {"messages": messages}).encode()


def read_chat(body: bytes, conversation_id: str) -> Chat:
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise ProxyError(400, "invalid_json", "The body must be a JSON object.")
    user_id = _name(fields.get("user"), "user")
    turn = latest_turn(_lines(fields.get("messages"))) if user_id else None
    return Chat(fields, user_id, _name(conversation_id, CONVERSATION_HEADER), turn)


def reply_text(answer: Answer) -> str:
    """The first choice's words. Empty if it broke off, or only leads up to a tool call."""
    body = bytes(answer.body)
    events = [line[5:] for line in body.splitlines() if line.startswith(b"data:")]
    pieces, finished = [], not answer.streamed
    for event in events if answer.streamed else [body]:
        if event.strip() in (b"[DONE]", b""):
            finished |= b"[DONE]" in event
            continue
        for choice in json.loads(event).get("choices") or []:
            if not choice.get("index"):
                message = choice.get("delta") or choice.get("message") or {}
                if _calls_tool(message):
                    return ""
                pieces.append(_text(message))
                finished |= bool(choice.get("finish_reason"))
    return _storable("".join(pieces)) if finished else ""


def _name(value: Any, param: str) -> str:
    try:
        return "" if value in (None, "") else str(Name().run_validation(value))
    except ValidationError:
        rule = f"`{param}` must be text of at most 255 characters."
        raise ProxyError(400, "invalid_value", rule, param=param) from None


def _lines(messages: Any) -> list[Line]:
    if not isinstance(messages, list) or not all(isinstance(m, dict) for m in messages):
        rule = "`messages` must be a list of objects."
        raise ProxyError(400, "invalid_value", rule, param="messages")
    return [
        Line(message["role"], _storable(_text(message)))
        if message.get("role") in Role.values and not _calls_tool(message)
        else Line("tool", "")
        for message in messages
        if message.get("role") not in INSTRUCTING_ROLES
    ]


def _calls_tool(message: dict[str, Any]) -> bool:
    return bool(message.get("tool_calls") or message.get("function_call"))


def _text(message: dict[str, Any]) -> str:
    content = message.get("content")
    parts = content if isinstance(content, list) else [{"text": content}]
    texts = [part.get("text") for part in parts if isinstance(part, dict)]
    return "\n".join(text for text in texts if isinstance(text, str))


def _storable(text: str) -> str:
    """Without our own block, and without the characters that PostgreSQL refuses."""
    return without_prompt_blocks(text.encode(errors="replace").decode().replace("\0", "")).strip()

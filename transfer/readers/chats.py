"""Conversations as ChatGPT and Claude export them. An edit or a retry makes a branch of a tree."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.utils.translation import gettext as _

from accounts.errors import Invalid
from memories.models import Role
from transfer.models import Skip
from transfer.readers.documents import storable
from transfer.readers.entries import Entry, Refused, Said, Skipped, checked
from transfer.readers.moments import Calendar

Record = Mapping[str, Any]

CLAUDE_ROLES = {"human": Role.USER, "assistant": Role.ASSISTANT}


def is_chat(record: Any) -> bool:
    return isinstance(record, dict) and ("mapping" in record or "chat_messages" in record)


def chat_entries(record: Record, place: str) -> list[Entry]:
    try:
        entries = list(_chatgpt(record) if "mapping" in record else _claude(record))
    except (AttributeError, LookupError, TypeError, Invalid):
        return [Refused(place, _("This is not a conversation as ChatGPT or Claude writes it."))]
    return [checked(entry, place) if isinstance(entry, Said) else entry for entry in entries]


def _chatgpt(record: Record) -> Iterator[Entry]:
    nodes, name = record["mapping"], record.get("conversation_id") or record.get("id")
    name = f"chatgpt:{name or record['create_time']}"
    messages = {key: node["message"] for key, node in nodes.items() if node.get("message")}
    leaf = record.get("current_node")
    if leaf not in nodes:
        leaf = max(
            reversed(messages), key=lambda k: messages[k].get("create_time") or 0, default=""
        )
    parents = {key: node.get("parent") for key, node in nodes.items()}
    branch = [key for key in _branch(parents, leaf) if key in messages]
    yield Skipped(Skip.BRANCH, len(messages) - len(branch))
    at = record.get("create_time")
    for key in branch:
        message = messages[key]
        at = message.get("create_time") or at
        yield _said(name, key, message["author"]["role"], _shown_by_chatgpt(message), at)


def _shown_by_chatgpt(message: Record) -> str:
    """Not calls to tools, their results, reasoning, custom instructions or pictures."""
    content = message.get("content") or {}
    if (
        (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
        or message.get("recipient") not in (None, "all")
        or content.get("content_type") not in ("text", "multimodal_text")
    ):
        return ""
    return "\n".join(
        part if isinstance(part, str) else part["text"]
        for part in content.get("parts") or []
        if isinstance(part, str) or (part or {}).get("content_type") == "audio_transcription"
    )


def _claude(record: Record) -> Iterator[Entry]:
    messages = {message["uuid"]: message for message in record["chat_messages"]}
    parents = {key: message.get("parent_message_uuid") for key, message in messages.items()}
    branch = list(messages)
    if any(parent in messages for parent in parents.values()):  # older exports are a plain list
        leaf = record.get("current_leaf_message_uuid")
        if leaf not in messages:
            leaf = max(reversed(branch), key=lambda key: messages[key].get("created_at") or "")
        branch = _branch(parents, leaf)
    yield Skipped(Skip.BRANCH, len(messages) - len(branch))
    for key in branch:
        message = messages[key]
        role = CLAUDE_ROLES.get(message["sender"], "")
        at = message.get("created_at") or record.get("created_at")
        yield _said(f"claude:{record['uuid']}", key, role, _shown_by_claude(message), at)


def _shown_by_claude(message: Record) -> str:
    """`text` also holds stand-ins for thinking and tool calls, so the blocks come first."""
    if blocks := message.get("content"):
        return "\n".join(block["text"] for block in blocks if block.get("type") == "text")
    return str(message.get("text") or "")


def _branch(parents: Mapping[str, Any], leaf: Any) -> list[str]:
    path: dict[str, None] = {}
    while leaf in parents and leaf not in path:
        path[leaf] = None
        leaf = parents[leaf]
    return list(reversed(path))


def _said(conversation_id: str, key: str, role: str, text: str, at: Any) -> Entry:
    if role not in Role.values:
        return Skipped(Skip.NOT_TEXT)
    return Said(
        role=role,
        content=storable(text).strip(),
        conversation_id=storable(conversation_id)[:255],
        id=storable(str(key))[:255],
        at=Calendar().moment(at) if at else None,
    )

"""Memories and messages from a table, JSON Lines, or a list of objects such as mem0's."""

import json
import unicodedata
from collections.abc import Iterator, Mapping
from datetime import datetime, time, timedelta
from typing import Any

from django.utils.translation import gettext as _

from accounts.errors import Invalid
from memories.models import Kind, Role, Sentiment, Status
from memories.models.memory import MAX_CONTENT
from memories.tables import Columns
from transfer.models import Skip
from transfer.readers.documents import storable
from transfer.readers.entries import Entry, Noted, Refused, Said, Skipped, checked
from transfer.readers.moments import Calendar

MAX_METADATA = 16_384

COLUMNS = Columns(
    {
        "content": [
            *("memory", "memories", "text", "message", "fact", "memory text", "message text"),
            *("内容", "內容", "记忆", "記憶", "记忆内容", "消息", "消息内容", "文本"),
        ],
        "messages": [],
        "user_id": ["用户ID"],
        "role": ["sender", "speaker", "author", "角色", "发送者"],
        "id": ["message id", "消息ID"],
        "conversation_id": ["conversation", "run id", "session id", "chat id", "会话", "会话ID"],
        "at": ["said at", "created at", "timestamp", "datetime", "date", "日期", "创建时间"],
        "time": ["时间"],
        "kind": [],
        "category": ["type", "类型", "类别", "分类"],  # used where it happens to be a kind
        "status": [],
        "core": ["核心"],
        "subject": ["主体"],
        "attribute": ["属性"],
        "value": ["值"],
        "trigger": [],
        "importance": ["重要性"],
        "sentiment": [],
        "event_date": [],
        "valid_until": ["有效期至"],
        "expiration_date": [],
        "metadata": [],
    },
    key="content",
)
KINDS = {kind: kind for kind in Kind.values} | {
    "事实": Kind.FACT,
    "偏好": Kind.PREFERENCE,
    "目标": Kind.GOAL,
    "习惯": Kind.PROCEDURE,
    "事件": Kind.EVENT,
}
ROLES = {
    **dict.fromkeys(["user", "human", "customer", "me", "用户", "客户", "我"], Role.USER),
    **dict.fromkeys(["assistant", "ai", "bot", "model", "助手", "机器人", "客服"], Role.ASSISTANT),
    **dict.fromkeys(["system", "developer", "tool", "function", "系统"], ""),
}
SWITCHES = {
    **dict.fromkeys(["true", "yes", "y", "1", "1.0", "是"], True),
    **dict.fromkeys(["false", "no", "n", "0", "0.0", "否"], False),
}
CHOICES: dict[str, Mapping[str, Any]] = {
    "kind": KINDS,
    "role": ROLES,
    "core": SWITCHES,
    "sentiment": {sentiment: sentiment for sentiment in Sentiment.values},
    "status": {status: status for status in Status.values},
}
LONGEST = {"id": 255, "conversation_id": 255, "subject": 100, "attribute": 100}
BLANKS = {"n/a", "#n/a", "na", "nan", "null", "none", "-", "—"}
WORDS = ("content", "value", "id", "conversation_id")  # in which "none" means what it says
MEMORY_FIELDS = (
    *("content", "at", "conversation_id", "kind", "core", "subject", "attribute", "value"),
    *("trigger", "importance", "sentiment", "event_date", "valid_until", "metadata"),
)
MESSAGE_FIELDS = ("role", "conversation_id", "id", "at")


def row_entries(record: Mapping[str, Any], place: str, calendar: Calendar) -> Iterator[Entry]:
    """A record with a role is a message, and one that lists `messages` a whole conversation."""
    row = COLUMNS.pick(storable(record))
    if "memory" in record:  # mem0's may name the role of whoever said it
        row.pop("role", None)
    if isinstance(row.get("messages"), list):
        shared = {"conversation_id": row.get("conversation_id") or row.get("id") or ""}
        shared |= {"at": row["at"]} if "at" in row else {}
        for message in row["messages"]:
            own = COLUMNS.pick(message) if isinstance(message, dict) else {}
            yield _entry(shared | {"role": "?"} | own, place, calendar)
    else:
        yield _entry(row, place, calendar)


def _entry(row: Mapping[str, Any], place: str, calendar: Calendar) -> Entry:
    row = {name: v for name, v in row.items() if name in WORDS or _word(v) not in BLANKS}
    if isinstance(text := row.get("content"), str):  # as macOS and web pages hand it over
        row["content"] = unicodedata.normalize("NFC", text).replace("\xa0", " ")
    if "time" in row:  # beside a date, it is the time of day
        clock = str(row["time"])
        is_clock = "at" in row and ":" in clock[:3] and ":" not in str(row["at"])
        row["at"] = f"{row['at']} {clock}" if is_clock else row.get("at", clock)
    try:
        # An assistant's call to a tool has no text.
        if "content" not in row and ROLES.get(_word(row.get("role")), Role.USER) == Role.USER:
            raise Invalid(_("There is no text under “content”."))
        if "role" in row:
            return _message(row, place, calendar)
        return _memory(row, calendar)
    except Invalid as error:
        return Refused(place, str(error))


def _message(row: Mapping[str, Any], place: str, calendar: Calendar) -> Entry:
    values = _read(row, MESSAGE_FIELDS, calendar)
    content = row.get("content", "")
    if isinstance(content, list):  # OpenAI's parts
        parts = (part for part in content if isinstance(part, dict))
        content = "\n".join(str(part["text"]) for part in parts if part.get("text"))
    if not values["role"] or isinstance(content, dict):
        return Skipped(Skip.NOT_TEXT)
    return checked(Said(content=str(content), **values), place)


def _memory(row: Mapping[str, Any], calendar: Calendar) -> Entry:
    item = _read(row, (*MEMORY_FIELDS, "status", "expiration_date"), calendar)
    if item.pop("status", Status.ACTIVE) != Status.ACTIVE:
        return Skipped(Skip.NOT_ACTIVE)
    if kind := KINDS.get(_word(row.get("category"))):
        item.setdefault("kind", kind)
    if last_day := item.pop("expiration_date", None):
        item.setdefault("valid_until", last_day)
    return Noted(item)


def _read(row: Mapping[str, Any], names: tuple[str, ...], calendar: Calendar) -> dict[str, Any]:
    values = {}
    for name in filter(row.__contains__, names):
        try:
            values[name] = _field(name, row[name], calendar)
        except Invalid as error:
            column = _("time") if name == "at" else name  # which few files head "at"
            raise Invalid(f"{column}: {error}") from None
    return values


def _field(name: str, value: Any, calendar: Calendar) -> Any:
    match name:
        case "at" | "valid_until":
            return calendar.moment(value)
        case "event_date":
            return calendar.moment(value).date()
        case "expiration_date":  # mem0's, and the last day on which the memory holds
            day = calendar.moment(value)
            return datetime.combine(day + timedelta(days=1), time(), day.tzinfo)
        case "importance":
            return _share(value)
        case "metadata":
            return _metadata(value)
        case _ if name in CHOICES:
            if _word(value) not in CHOICES[name]:
                choices = [word for word in CHOICES[name] if word.isascii() and word.isalpha()]
                raise Invalid(_("Use one of %s.") % ", ".join(choices))
            return CHOICES[name][_word(value)]
    longest = LONGEST.get(name, MAX_CONTENT)
    if isinstance(value, dict | list) or len(str(value)) > longest:
        raise Invalid(_("Use text of at most %s characters.") % f"{longest:,}")
    return str(value)


def _share(value: Any) -> float:
    text = _word(value).replace(",", ".")
    try:
        share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise Invalid(_("Use a number from 0 to 1."))
    return share


def _metadata(value: Any) -> dict[str, Any]:
    try:
        value = storable(json.loads(value)) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict) or len(json.dumps(value, ensure_ascii=False)) > MAX_METADATA:
        raise Invalid(_("Use a JSON object of at most %s characters.") % f"{MAX_METADATA:,}")
    return value


def _word(value: Any) -> str:
    return unicodedata.normalize("NFKC", str(value)[:100]).strip().rstrip(".。").casefold()

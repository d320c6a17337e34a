"""What every reader turns its file into."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _

from memories.writing.intake import MAX_MESSAGE
from transfer.models import Skip


@dataclass(frozen=True)
class Said:
    role: str
    content: str
    conversation_id: str = ""
    id: str = ""
    at: datetime | None = None


@dataclass(frozen=True)
class Noted:
    """A memory, as an item for `store_memories`."""

    item: dict[str, Any]


@dataclass(frozen=True)
class Saved:
    """A checked and masked record of one section of our own export."""

    section: str
    record: Any


@dataclass(frozen=True)
class Skipped:
    reason: Skip
    count: int = 1


@dataclass(frozen=True)
class Refused:
    """Neither part quotes the file's text, which is not masked."""

    place: str
    reason: str


Entry = Said | Noted | Saved | Skipped | Refused


def checked(message: Said, place: str) -> Entry:
    if not message.content.strip():
        return Skipped(Skip.NOT_TEXT)
    if len(message.content) > MAX_MESSAGE:
        return Refused(place, _("A message has more than %s characters.") % f"{MAX_MESSAGE:,}")
    return message


def line(number: int) -> str:
    return _("line %d") % number


def item(number: int) -> str:
    return _("item %d") % number

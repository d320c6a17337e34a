"""A user's memories as CSV that a spreadsheet opens as text, and that can be imported again."""

import csv
import io
import json
import re
from typing import Any

from accounts.models import EndUser
from memories.shapes import memory_json

COLUMNS = (
    *("content", "kind", "status", "said_at", "core", "importance", "sentiment", "subject"),
    *("attribute", "value", "trigger", "event_date", "valid_until", "metadata", "id"),
)
# With the apostrophes, so that text that starts with "'=" comes back as it was too.
FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]")


def memories_csv(user: EndUser) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    for memory in user.memories.light().order_by("seq").iterator():
        shown = memory_json(memory)
        writer.writerow(guarded(_cell(shown[name])) for name in COLUMNS)
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to read Chinese


def guarded(cell: str) -> str:
    return f"'{cell}" if FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell.removeprefix("'") if FORMULA.match(cell) else cell


def _cell(value: Any) -> str:
    if value is None or value == {}:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

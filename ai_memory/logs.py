"""Log lines that hold no user text: JSON for a collector, plain for a terminal.

A request appears by its route, never by its address, which may hold a user id or a sign-in link.
"""

import logging
import sys
import traceback
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import orjson


@dataclass(slots=True)
class Visit:
    """All that a log or a metric may say about the request in hand."""

    id: str = ""
    route: str = "other"
    bot: int | None = None


_visit: ContextVar[Visit] = ContextVar("visit")


def begin_visit(request_id: str) -> Visit:
    visit = Visit(request_id)
    _visit.set(visit)
    return visit


def current_visit() -> Visit:
    return _visit.get(None) or Visit()


class TextFreeFormatter(logging.Formatter):
    """Further fields of a line come as `extra={"fields": {...}}`."""

    def __init__(self, readable: bool | None = None) -> None:
        super().__init__()
        self.readable = sys.stderr.isatty() if readable is None else readable

    def format(self, record: logging.LogRecord) -> str:
        at = datetime.fromtimestamp(record.created, UTC)
        # Django's reports of a failed request quote its address or its headers.
        message = "A request failed." if hasattr(record, "request") else record.getMessage()
        fields = dict(getattr(record, "fields", ()))
        if request_id := current_visit().id:
            fields["request_id"] = request_id
        trace = self.formatException(record.exc_info) if record.exc_info else ""
        if self.readable:
            details = "".join(f" {name}={value}" for name, value in fields.items() if value)
            return f"{at:%H:%M:%S} {record.levelname} {message}{details}\n{trace}".rstrip()
        line = {"time": at, "level": record.levelname, "logger": record.name}
        line |= {"message": message.encode(errors="replace").decode(), **fields}
        return orjson.dumps(line | {"exception": trace} if trace else line).decode()

    def formatException(self, ei: Any) -> str:
        """Where it happened and of what type. An exception's message may quote the user."""
        kind, _, trace = ei
        return "".join(traceback.format_tb(trace)) + kind.__name__ if kind else ""

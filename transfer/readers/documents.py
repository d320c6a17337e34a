"""JSON of any size, one value at a time, in bounded memory."""

import codecs
import json
import math
from collections.abc import Container, Iterator
from decimal import Decimal
from typing import IO, Any

import ijson
from django.utils.translation import gettext as _

from accounts.errors import Invalid
from transfer.readers.files import MB, Part

# One value, such as a conversation. Python's objects take several times the room of their JSON.
MOST_CHARACTERS = 24 * MB
MOST_EVENTS = 1_500_000
LONGEST_PATH = 1000
DEEPEST = 16
CHUNK = 4096  # ijson spells out the path of each event in a chunk, however deep they nest

OPENINGS = ("start_map", "start_array")
ENDINGS = ("end_map", "end_array")
TOO_LARGE = object()

Event = tuple[str, str, Any]


class _Text:
    """A file as UTF-8, which may go only so far without the parser finding a token."""

    def __init__(self, file: IO[bytes]) -> None:
        self._reader = codecs.getreader(json_encoding(file))(file)
        self._last = "\n"
        self.unparsed = 0

    def read(self, size: int) -> bytes:
        if self.unparsed > MOST_CHARACTERS:
            raise Invalid(_("One text in the file is larger than %d MB.") % (MOST_CHARACTERS // MB))
        text = self._reader.read(size and max(size, self.unparsed))  # a long string is rescanned
        self.unparsed += len(text)
        # A code fence, from a chat or a README, becomes a comment. No JSON has one on a new line.
        lead, self._last = self._last, text[-1:] or self._last
        return (lead + text).replace("\n```", "\n// ")[1:].encode()


def json_encoding(file: IO[bytes]) -> str:
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    return encoding


def outline(part: Part) -> dict[str, Any]:
    """The keys of an object, with their plain values. A list is given as an empty one."""
    found: dict[str, Any] = {}
    for path, event, value in _events(part):
        if path and "." not in path and event not in (*ENDINGS, "map_key") and len(found) < 100:
            found[path] = [] if event == "start_array" else storable(value)
    return found


def values_at(part: Part, paths: Container[str]) -> Iterator[tuple[str, Any]]:
    """Each value at one of ijson's `paths`, or `TOO_LARGE` in its place."""
    events = _events(part)
    for path, event, value in events:
        if path in paths:
            yield path, _built(event, events) if event in OPENINGS else value


def storable(value: Any, depth: int = DEEPEST) -> Any:
    """Without what JSON allows and PostgreSQL does not: NUL, half an emoji, a boundless number."""
    match value:
        case str():
            return value.replace("\0", "").encode(errors="replace").decode()
        case dict() if depth:
            return {storable(key): storable(inner, depth - 1) for key, inner in value.items()}
        case list() if depth:
            return [storable(inner, depth - 1) for inner in value]
        case int():
            return value if abs(value) < 2**63 else str(value)
        case float() | Decimal():
            return float(value) if math.isfinite(value) else None
    return None


def _built(opening: str, events: Iterator[Event]) -> Any:
    builder, depth, characters = ijson.ObjectBuilder(), 1, 0
    builder.event(opening, None)
    fits = True
    for count, (_path, event, value) in enumerate(events):
        characters += len(value) if event in ("string", "map_key") else 0
        if fits := count < MOST_EVENTS and characters < MOST_CHARACTERS:
            builder.event(event, value)
        depth += (event in OPENINGS) - (event in ENDINGS)
        if not depth:
            break
    return builder.value if fits else TOO_LARGE


def _events(part: Part) -> Iterator[Event]:
    with part.open() as file:
        text = _Text(file)
        try:
            for event in ijson.parse(text, buf_size=CHUNK, allow_comments=True):
                text.unparsed = 0
                if len(event[0]) > LONGEST_PATH:
                    raise Invalid(_("The JSON is nested too deeply."))
                yield event
        except (ijson.JSONError, ArithmeticError):  # whose message quotes the file
            cause = _(
                "The JSON breaks off, or has a slip such as a stray comma or NaN, "
                "before byte %s. Export it again."
            )
            raise Invalid(cause % f"{file.tell():,}") from None

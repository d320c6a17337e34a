"""Telling a file's format by what it holds, and reading it as entries."""

import contextlib
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile

from django.utils.translation import gettext as _

from accounts.errors import Invalid
from memories.export import FORMAT
from memories.tables import Row, csv_rows, decoded_lines, find_header, json_rows
from transfer.models import Format, Skip
from transfer.readers import backups, entries
from transfer.readers.chats import chat_entries, is_chat
from transfer.readers.documents import TOO_LARGE, json_encoding, outline, values_at
from transfer.readers.entries import Entry, Refused, Skipped
from transfer.readers.files import MB, Part, check_size
from transfer.readers.lists import list_rows
from transfer.readers.moments import Calendar
from transfer.readers.rows import COLUMNS, row_entries
from transfer.spreadsheet import unguarded

MAX_TEXT = 16 * MB  # a table or a list is read whole
LONGEST_LINE = 4 * MB
HEAD = 65_536
PREAMBLE = re.compile(r"^(?:```|//).*", re.MULTILINE)
OBJECT = re.compile(r'\s*\{\s*["}]')
ARRAY = re.compile(r'\s*\[\s*(?:[{"]|\]\s*$)')
OBJECT_A_LINE = re.compile(r"^\{.*\},? *\n+\{", re.MULTILINE)
LISTS = ("results", "memories", "conversations")
# A PDF, an RTF, or HTML such as the chat.html of a ChatGPT export: each decodes as text.
DOCUMENT = re.compile(r"\s*(?:%PDF-|\{\\rtf|<[!?]|<(?:html|head|body|div|table)\b)", re.IGNORECASE)
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)


@dataclass(frozen=True)
class Records:
    """A file's rows, which can be read more than once."""

    format: Format
    rows: Callable[[], Iterator[Row]]
    place: Callable[[int], str] = entries.line


class Reader:
    """`entries()` raises `Invalid` if nothing should be imported, and sets `format` on its way."""

    def __init__(
        self, parts: Sequence[Part], *, user_id: str, calendar: Calendar, may_restore: bool
    ) -> None:
        self.format = ""
        self._parts, self._user_id = parts, user_id
        self._calendar, self._may_restore = calendar, may_restore

    def entries(self) -> Iterator[Entry]:
        for number, part in enumerate(self._parts, 1):
            file = _("file %d") % number
            has_read = False
            try:
                for entry in self._explained(part):
                    has_read = True
                    if isinstance(entry, Refused) and len(self._parts) > 1:
                        entry = replace(entry, place=f"{file}, {entry.place}")
                    yield entry
            except Invalid as error:
                if self.format == Format.BACKUP or not (has_read or len(self._parts) > 1):
                    raise
                yield Refused(_("the rest of %s") % file, str(error))

    def _explained(self, part: Part) -> Iterator[Entry]:
        try:
            yield from self._read(part)
        except DAMAGE:
            raise Invalid(_("The zip archive is damaged. Download it again.")) from None
        except UnicodeError:
            raise Invalid(_("JSON must be saved as UTF-8.")) from None

    def _read(self, part: Part) -> Iterator[Entry]:
        with part.open() as file:
            encoding = json_encoding(file)
            head = file.read(HEAD).decode(encoding, "replace").replace("\r", "\n")
        if not head.strip():
            raise Invalid(_("The file is empty."))
        if DOCUMENT.match(head):
            cause = _("This is a web page or a document. Use the export's zip file, CSV or text.")
            raise Invalid(cause)
        head = PREAMBLE.sub("", head)
        if ARRAY.match(head):
            records = _items(part, "item")
        elif part.path.suffix in (".jsonl", ".ndjson") or OBJECT_A_LINE.search(head):
            records = Records(Format.JSON, partial(_json_lines, part))
        elif OBJECT.match(head) or part.path.suffix == ".json":
            keys = outline(part)
            if keys.get("format") == FORMAT:
                backups.check_version(keys)
                if self._may_restore:
                    self.format = Format.BACKUP
                    yield from backups.backup_entries(part, keys)
                    return
            records = _items(part, next((f"{k}.item" for k in LISTS if keys.get(k) == []), ""))
        else:
            records = _text(part)
        self.format = records.format
        yield from self._entries(records)

    def _entries(self, records: Records) -> Iterator[Entry]:
        is_shared = self._is_shared(records)
        for row in records.rows():
            place = records.place(row.line)
            if row.error:
                yield Refused(place, row.error)
            elif is_chat(row.values):
                self.format = Format.CHATGPT if "mapping" in row.values else Format.CLAUDE
                yield from chat_entries(row.values, place)
            elif not row.values and records.format == Format.LIST:
                yield Skipped(Skip.HEADING)
            elif is_shared and _owner(row) != self._user_id:
                yield Skipped(Skip.OTHER_USER)
            else:
                yield from row_entries(row.values, place, self._calendar)

    def _is_shared(self, records: Records) -> bool:
        """A file about one user may go to any user. Of a file about several, only theirs does."""
        owners: set[str] = set()
        with contextlib.suppress(Invalid, UnicodeError):  # the second reading reports these
            rows = takewhile(lambda row: not is_chat(row.values), records.rows())
            for owner in filter(None, map(_owner, rows)):
                if len(owners) < 2 or owner == self._user_id:
                    owners.add(owner)
        if len(owners) > 1 and self._user_id not in owners:
            raise Invalid(_("The file is about several users, and no “user_id” is this user's."))
        return len(owners) > 1


def _owner(row: Row) -> str:
    return str(COLUMNS.pick(row.values).get("user_id", ""))


def _items(part: Part, path: str) -> Records:
    def rows() -> Iterator[Row]:
        for number, (_path, value) in enumerate(values_at(part, {path}), 1):
            if value is TOO_LARGE:
                yield Row(number, error=_("This one item is too large to read."))
            else:
                yield Row(number, value if isinstance(value, dict) else {"content": value})

    return Records(Format.JSON, rows, entries.item)


def _json_lines(part: Part) -> Iterator[Row]:
    with part.open() as file:
        text = io.TextIOWrapper(file, json_encoding(file))
        try:
            yield from json_rows(_bounded_lines(text))
        finally:
            text.detach()  # or it would close the file, which is read again


def _bounded_lines(text: io.TextIOBase) -> Iterator[str]:
    """A line that is too long is cut, and so is refused as incomplete."""
    while line := text.readline(LONGEST_LINE):
        yield line
        while line and not line.endswith("\n"):
            line = text.readline(LONGEST_LINE)


def _text(part: Part) -> Records:
    check_size(part.size, MAX_TEXT)
    with part.open() as file:
        lines = decoded_lines(file.read())
    header = find_header(lines, COLUMNS)
    if part.path.suffix in (".csv", ".tsv") or (header and COLUMNS.named_by(header.cells) > 1):
        return Records(Format.CSV, partial(_cells, lines))
    return Records(Format.LIST, partial(list_rows, lines))


def _cells(lines: Sequence[str]) -> Iterator[Row]:
    for row in csv_rows(lines, COLUMNS):
        yield replace(row, values={name: unguarded(cell) for name, cell in row.values.items()})

"""The rows of a CSV, JSON Lines or JSON file as people save them, each with its line number."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import IO, Any

from charset_normalizer import from_bytes
from django.utils.translation import gettext as _

from accounts.errors import Invalid

ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
SEPARATORS = ",;\t|，"
HEADER_WITHIN = 30  # lines, after any titles
RULE = re.compile(r"[-=_*:|+\s]*")
TRAILING_COMMA = re.compile(r", ?\}$")
ARRAY = re.compile(r'\s*\[\s*(?=[{"\]])')
BETWEEN_ITEMS = re.compile(r"[\s,]*")
REMARK = re.compile(r"(?:#|//) .*|```\w*|(?:grand |sub)?totals?:?|[合总總小][计計][:：]?", re.I)


@dataclass(frozen=True)
class Row:
    line: int
    values: dict[str, Any] = field(default_factory=dict)
    error: str = ""


class Columns:
    """`Columns({"query": ["question", "问题"], "answer": []}, key="query")`.

    Each column has its other headings, best first. A header is a line that names `key`.
    """

    def __init__(self, headings: Mapping[str, Sequence[str]], *, key: str) -> None:
        self.key = key
        self._headings = {
            name: [_plain(heading) for heading in (name, *others)]
            for name, others in headings.items()
        }

    def pick(self, record: Mapping[str, Any]) -> dict[str, Any]:
        """The known fields under our names, without the empty ones."""
        given = {
            _plain(heading[:100]): value.strip() if isinstance(value, str) else value
            for heading, value in record.items()
        }
        picked = {}
        for name, headings in self._headings.items():
            for heading in headings:
                if given.get(heading) not in (None, ""):
                    picked[name] = given[heading]
                    break
        return picked

    def named_by(self, cells: Iterable[str]) -> int:
        """How many columns these cells name, if they are a header."""
        named = self.pick(dict.fromkeys(cells, True))
        return len(named) if self.key in named else 0


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    cells: list[str]


def read_rows(file: IO[bytes], columns: Columns) -> Iterator[Row]:
    """A row that cannot be read has an `error`. A file that cannot be read raises `Invalid`."""
    lines = decoded_lines(file.read())
    text = "".join("\n" if _is_filler([line]) else line for line in lines)
    if (array := ARRAY.match(text)) or text.lstrip().startswith("{"):
        for row in _array_rows(text, array.end()) if array else json_rows(lines):
            yield Row(row.line, columns.pick(row.values), row.error)
    else:
        yield from csv_rows(lines, columns)


def decoded_lines(data: bytes) -> list[str]:
    text = from_bytes(data, cp_isolation=ENCODINGS, threshold=1, preemptive_behaviour=False).best()
    if text is None:
        raise Invalid(_("This is not a text file. Save it as UTF-8 text or CSV."))
    return io.StringIO(str(text).replace("\0", ""), newline=None).readlines()


def json_rows(lines: Iterable[str]) -> Iterator[Row]:
    """With the file's own keys."""
    for number, line in enumerate(lines, 1):
        if _is_filler([line]):
            continue
        try:
            values = json.loads(
                TRAILING_COMMA.sub("}", line.strip().removesuffix(",")), strict=False
            )
        except (ValueError, RecursionError):
            values = None
        yield _json_row(number, values)


def _array_rows(text: str, start: int) -> Iterator[Row]:
    """Item by item, so that each has its line. Nothing after a broken one can be read."""
    decoder, last = json.JSONDecoder(strict=False), len(text.rstrip()) - 1
    number = text.count("\n", 0, start) + 1
    while (start, text[last]) != (last, "]"):
        try:
            values, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            yield _json_row(number, None)
            return
        yield _json_row(number, values)
        end = gap.end() if (gap := BETWEEN_ITEMS.match(text, end)) else end
        number, start = number + text.count("\n", start, end), end


def _json_row(number: int, values: object) -> Row:
    if isinstance(values, dict):
        return Row(number, values)
    return Row(number, error=_("This is not one complete JSON object."))


def csv_rows(lines: Sequence[str], columns: Columns) -> Iterator[Row]:
    if (header := find_header(lines, columns)) is None:
        raise Invalid(_("No header was found. One column must be headed “%s”.") % columns.key)
    headings = _without_empty_end(header.cells)
    for number, cells in _records(lines, header.separator, header.line):
        if cells is None:
            yield Row(number, error=_("A quotation mark is not closed, or a cell is too long."))
        elif _is_filler(cells) or cells == header.cells:
            continue
        elif len(_without_empty_end(cells)) <= len(headings):
            yield Row(number, columns.pick(dict(zip(headings, cells, strict=False))))
        elif len(headings) == 1:  # so the separator is only punctuation
            yield Row(number, {columns.key: lines[number - 1].strip()})
        else:
            error = _("More cells than headings. Put text that holds “%s” in quotation marks.")
            yield Row(number, error=error % header.separator)


def find_header(lines: Sequence[str], columns: Columns) -> Header | None:
    """The line, and the separator, that name the most columns."""
    headers = [
        Header(number, separator, cells)
        for separator in SEPARATORS
        for number, line in enumerate(lines[:HEADER_WITHIN], 1)
        for _first, cells in _records([line], separator, 0)
        if cells and columns.named_by(cells)
    ]
    return max(headers, key=lambda header: columns.named_by(header.cells), default=None)


def _without_empty_end(cells: list[str]) -> list[str]:
    return cells[: max((n for n, cell in enumerate(cells, 1) if cell.strip()), default=0)]


def _records(
    lines: Sequence[str], separator: str, start: int
) -> Iterator[tuple[int, list[str] | None]]:
    """Each record has its own reader, so that a stray quotation mark costs one line only."""
    while start < len(lines):
        rest = (lines[n].rstrip(" \n") + "\n" for n in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            cells, length = next(reader), reader.line_num
        except csv.Error:
            cells, length = None, 1
        yield start + 1, cells
        start += length


def _is_filler(cells: Sequence[str]) -> bool:
    """An empty row, a rule, a comment or a total."""
    filled = [cell.strip() for cell in cells if not RULE.fullmatch(cell)]
    if not filled:
        return True
    return bool(REMARK.fullmatch(filled[0])) and not any(map(str.isalpha, "".join(filled[1:])))


def _plain(heading: str) -> str:
    """Headings such as "Created At (UTC)", "createdAt" and "created_at" are the same."""
    heading = unicodedata.normalize("NFKC", heading).partition("(")[0]
    return "".join(filter(str.isalnum, heading.casefold()))

"""The files to read: the one given, or the conversations in a zip archive or a folder."""

import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from django.utils.translation import gettext as _

from accounts.errors import Invalid

MB = 1024 * 1024
MAX_UPLOAD = 1024 * MB  # an archive's pictures count here, and are never unpacked
MAX_UNPACKED = 512 * MB
MAX_PARTS = 1000
CONVERSATIONS = re.compile(r"conversations(-\d+)?\.json", re.I)
SUFFIXES = {".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt", ".md"}
# Python unpacks the other methods without a bound on memory.
METHODS = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}
OFFICE_MARKS = {"[Content_Types].xml", "mimetype"}


@dataclass(frozen=True)
class Part:
    name: str
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name.replace("\\", "/").lower())


def parts_of_file(file: IO[bytes], name: str) -> list[Part]:
    size = file.seek(0, 2)
    check_size(size, MAX_UPLOAD)
    file.seek(0)
    if file.read(4) == b"PK\x03\x04":
        return _chosen(_members(file))
    check_size(size, MAX_UNPACKED)
    return [Part(name, size, partial(_rewound, file))]


def parts_of_folder(folder: Path) -> list[Part]:
    files = [path for path in folder.iterdir() if path.is_file()]
    return _chosen([Part(p.name, p.stat().st_size, partial(_opened, p)) for p in files])


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise Invalid(too_large(limit))


def too_large(limit: int) -> str:
    return _("This is larger than the limit of %d MB. Split it into parts.") % (limit // MB)


def _opened(path: Path) -> IO[bytes]:
    return path.open("rb")


@contextmanager
def _rewound(file: IO[bytes]) -> Iterator[IO[bytes]]:
    file.seek(0)
    yield file


def _members(file: IO[bytes]) -> list[Part]:
    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise Invalid(_("The zip archive is damaged. Download it again.")) from None
    if OFFICE_MARKS.intersection(archive.namelist()):
        raise Invalid(_("This is a workbook or a document. Save it as CSV or text."))
    members = archive.infolist()
    if any(member.flag_bits & 1 or member.compress_type not in METHODS for member in members):
        raise Invalid(_("The archive has a password or an unusual compression. Unpack it first."))
    # `zipfile` yields no more than the size that a member declares.
    return [Part(m.filename, m.file_size, partial(archive.open, m)) for m in members]


def _chosen(parts: Sequence[Part]) -> list[Part]:
    conversations = [part for part in parts if CONVERSATIONS.fullmatch(part.path.name)]
    chosen = conversations or [
        part for part in parts if part.path.suffix in SUFFIXES and part.path.name[0] != "."
    ]
    if not conversations and (len(chosen) != 1 or any(p.path.suffix == ".zip" for p in parts)):
        raise Invalid(_("There is no conversations.json in it. Unpack it, and choose one file."))
    if len(chosen) > MAX_PARTS:
        raise Invalid(_("It holds more than %d files of conversations.") % MAX_PARTS)
    if sum(part.size for part in chosen) > MAX_UNPACKED:
        raise Invalid(_("Unpacked, it is larger than the limit of %d MB.") % (MAX_UNPACKED // MB))
    return sorted(chosen, key=lambda part: part.name)

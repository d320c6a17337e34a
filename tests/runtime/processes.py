"""Finds a test service's own processes, by the data folder that they were given."""

from contextlib import suppress
from pathlib import Path


def processes_of(service):
    """{pid: command line}, without zombies."""
    variable = b"AI_MEMORY_DATA_DIR=" + bytes(service.data_dir)
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if variable in (process / "environ").read_bytes().split(b"\0") or (
                process / "cwd"
            ).readlink().is_relative_to(service.data_dir):
                found[int(process.name)] = (process / "cmdline").read_text().replace("\0", " ")
    return found


def pids_of(service, words):
    return {pid for pid, command in processes_of(service).items() if words in command}

"""Where the service keeps its data, its downloads and its generated secrets."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

from ai_memory.runtime import StartError

APP_NAME = "ai-memory"


def data_dir() -> Path:
    """The folder that holds the embedded database and the secrets."""
    return _folder("AI_MEMORY_DATA_DIR", "/var/lib", platformdirs.user_data_path(APP_NAME))


def cache_dir() -> Path:
    """The folder of downloads, which every data folder on the machine shares."""
    return _folder("AI_MEMORY_CACHE_DIR", "/var/cache", platformdirs.user_cache_path(APP_NAME))


def stored_secret(path: Path) -> str:
    """The secret kept in this file, generated on first use."""
    try:
        if not path.exists():
            _generate_secret(path)
        return path.read_text().strip()
    except OSError as error:
        raise StartError(
            f"Cannot use the data folder {path.parent} ({error.strerror}); "
            "set AI_MEMORY_DATA_DIR to a folder that you can write to."
        ) from error


def _generate_secret(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        draft.write(secrets.token_hex(32))
        draft.flush()
        os.fsync(draft.fileno())
        # A link appears whole and never overwrites, so racing processes agree on one secret.
        with suppress(FileExistsError):
            os.link(draft.name, path)


def _folder(variable: str, system_parent: str, personal: Path) -> Path:
    if chosen := os.environ.get(variable):
        return Path(chosen).expanduser().resolve()
    return Path(system_parent, APP_NAME) if os.geteuid() == 0 else personal

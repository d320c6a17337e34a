"""The PostgreSQL programs: the operator's own, or conda-forge's, fetched once per machine."""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from ai_memory.runtime import StartError
from ai_memory.runtime.folders import cache_dir
from ai_memory.runtime.locks import locked

# A data folder can be read only by the major version that made it.
MAJOR_VERSION = 18
PACKAGES = [f"postgresql {MAJOR_VERSION}.*", "pgvector >=0.8"]
WITHOUT_FETCHING = (
    "set DATABASE_URL, or set AI_MEMORY_POSTGRES_BIN to a folder of PostgreSQL programs "
    "with pgvector"
)


def postgres_programs(needing: str = "initdb") -> Path:
    """The folder that holds `postgres`, `initdb` and `pg_dump`, fetched if need be."""
    if chosen := os.environ.get("AI_MEMORY_POSTGRES_BIN"):
        folder = Path(chosen).expanduser().resolve()
        if not (folder / needing).is_file():
            raise StartError(f"AI_MEMORY_POSTGRES_BIN names {folder}, which holds no {needing}.")
        return folder
    return conda_programs(f"postgresql-{MAJOR_VERSION}", PACKAGES, otherwise=WITHOUT_FETCHING)


def conda_programs(name: str, packages: list[str], *, otherwise: str = "try again") -> Path:
    prefix = cache_dir() / name
    if not (prefix / ".complete").exists() and (failure := _fetch_once(prefix, packages)):
        raise StartError(
            f"Cannot fetch {name} from conda-forge ({failure}); check the network, or {otherwise}."
        )
    return prefix / "bin"


def _fetch_once(prefix: Path, packages: list[str]) -> str | None:
    """Returns the cause, if it fails."""
    # As root, the server runs under another account, which has to read what is made here.
    umask = os.umask(0o022)
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with locked(prefix.with_suffix(".lock")):
            return None if (prefix / ".complete").exists() else _fetch(prefix, packages)
    except OSError as error:
        raise StartError(
            f"Cannot use the download folder {prefix.parent} ({error.strerror}); "
            "set AI_MEMORY_CACHE_DIR to a folder that you can write to."
        ) from error
    finally:
        os.umask(umask)


def _fetch(prefix: Path, packages: list[str]) -> str | None:
    print(f"Fetching {' and '.join(packages)} into {prefix}", file=sys.stderr)
    shutil.rmtree(prefix, ignore_errors=True)
    # In a process of its own, so that the solver's memory is given back.
    fetch = subprocess.run(
        [sys.executable, "-P", "-m", __name__, prefix, *packages], stdout=subprocess.PIPE, text=True
    )
    if fetch.returncode:
        return fetch.stdout.strip() or f"exit status {fetch.returncode}"
    (prefix / ".complete").touch()
    return None


async def _install(prefix: Path, packages: list[str]) -> None:
    import rattler
    from rattler.networking import RetryMiddleware

    client = rattler.Client([RetryMiddleware()])  # by default the index gets a single try
    prefix.mkdir(exist_ok=True)
    # Inside the prefix, so that the next fetch clears what a killed one leaves.
    with tempfile.TemporaryDirectory(dir=prefix) as downloads:
        records = await rattler.solve(
            ["conda-forge"],
            packages,
            gateway=rattler.Gateway(Path(downloads, "index"), client=client, show_progress=True),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=Path(downloads, "packages"))


if __name__ == "__main__":
    status = 0
    try:
        asyncio.run(_install(Path(sys.argv[1]), sys.argv[2:]))
    except (Exception, KeyboardInterrupt) as error:  # noqa: BLE001 (rattler's share no base)
        # The later lines tell a bad certificate from a proxy's refusal.
        print(*str(error).replace("\nCaused by", "").split(), flush=True)
        status = 1
    # rattler's threads can crash an interpreter that is shutting down.
    os._exit(status)

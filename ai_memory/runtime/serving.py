"""`ai-memory serve`. It lives as long as the service, so it never loads Django's apps."""

import logging.config
import shlex
import shutil
import sys
from contextlib import nullcontext

from django.conf import settings

from ai_memory.runtime.postgres import EmbeddedPostgres
from ai_memory.runtime.preflight import check_port, prepare
from ai_memory.runtime.supervisor import supervise


def serve() -> None:
    logging.config.dictConfig(settings.LOGGING)
    check_port()  # before anything is fetched or started
    database = None if settings.DATABASE_URL else EmbeddedPostgres(settings.DATA_DIR)
    with database.running() if database else nullcontext():
        notices = prepare()
        supervise(database, on_ready=lambda: _announce(notices))


def _announce(notices: str) -> None:
    data = "the database at DATABASE_URL" if settings.DATABASE_URL else settings.DATA_DIR
    print(
        f"\nai-memory is ready at {settings.ORIGIN}\n\n"
        f"  Data   {data}\n"
        f"  Next   {_program()} create_key my-bot   (in another terminal)\n"
        f"  Stop   Ctrl-C\n\n{notices}",
        end="",
        flush=True,
    )


def _program() -> str:
    """This command as it was typed: `make run` does not put it on PATH."""
    if shutil.which("ai-memory") == sys.argv[0]:
        return "ai-memory"
    return shlex.join(
        [sys.executable, sys.argv[0]] if sys.argv[0].endswith(".py") else sys.argv[:1]
    )

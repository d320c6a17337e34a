"""`ai-memory` and `manage.py`: Django's commands, with a ready database around them."""

import os
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from django.core.exceptions import ImproperlyConfigured

from ai_memory.runtime import StartError
from ai_memory.runtime.overview import overview

HELP = {"help", "--help", "-h"}
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
SERVICES = {"serve", "web", "worker", "beat"}
WITHOUT_DATABASE = {"check", "collectstatic", "compilemessages", "diffsettings", "findstatic"}
WITHOUT_DATABASE |= {"makemessages", "spectacular"}
WITHOUT_DATABASE |= {"serve"}  # which sees to its own
# These look at the schema as it is, or change it themselves.
WITHOUT_MIGRATING = {"migrate", "makemigrations", "showmigrations", "sqlmigrate", "dbshell"}
WITHOUT_MIGRATING |= {"backup"}


def main() -> None:
    arguments = sys.argv[1:]
    if set(arguments) <= HELP:
        print(overview())
        return
    if arguments[0] in {"version", "--version"}:
        from importlib.metadata import version

        print(version("ai-memory"))
        return
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "ai_memory.settings")
    # Each process embeds on one thread; the processes share the cores between them.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _interrupt_on_signals(once=arguments[0] in SERVICES)
    try:
        if arguments[0] == "help" or {"--help", "-h"} & set(arguments):
            _describe(arguments)
        elif arguments == ["serve"]:
            from ai_memory.runtime.serving import serve

            serve()
        else:
            _run(arguments)
    except (StartError, ImproperlyConfigured) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(0 if arguments[0] in SERVICES else 130)


def _describe(arguments: list[str]) -> None:
    from django.core.management import execute_from_command_line

    # Loading the settings generates secrets, and a request for help should leave nothing behind.
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["AI_MEMORY_DATA_DIR"] = scratch
        execute_from_command_line(["ai-memory", *arguments])


def _run(arguments: list[str]) -> None:
    import django
    from django.core.management import execute_from_command_line, get_commands

    from ai_memory.runtime.preflight import check_port

    django.setup()
    command = arguments[0]
    if command == "web":
        check_port()  # before anything is fetched or started
    with ExitStack() as stack:
        if command in get_commands() and command not in WITHOUT_DATABASE:
            stack.enter_context(_database_for(command))
        execute_from_command_line(["ai-memory", *arguments])


@contextmanager
def _database_for(command: str) -> Iterator[None]:
    from django.conf import settings

    from ai_memory.runtime import schema
    from ai_memory.runtime.postgres import EmbeddedPostgres

    with ExitStack() as stack:
        if not settings.DATABASE_URL:
            stack.enter_context(EmbeddedPostgres(settings.DATA_DIR).running())
        stack.callback(schema.disconnect)
        if command == "migrate":
            stack.enter_context(schema.changing_schema())
        elif command in WITHOUT_MIGRATING:
            schema.connect().close()
        else:
            schema.migrate_if_needed()
        yield


def _interrupt_on_signals(*, once: bool) -> None:
    """Unwind on any request to stop, so that the database is stopped too."""

    def interrupt(*_: object) -> None:
        if once:  # a second Ctrl-C would cut the clean-up short
            for number in STOP_SIGNALS:
                signal.signal(number, lambda *_: None)
        raise KeyboardInterrupt

    for number in STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, interrupt)

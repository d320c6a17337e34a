import shlex
import shutil
import sys
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand
from django.utils.module_loading import import_string

from ai_memory.runtime.preflight import prepare_embedder
from ai_memory.runtime.schema import disconnect
from ai_memory.runtime.supervisor import supervise


class Command(BaseCommand):
    help = "Run the whole service: database, web, worker and beat."
    # The worker runs the checks. Here they would load every view into an idle process.
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        prepare_embedder()
        supervise(on_ready=self.announce)

    def announce(self) -> None:
        program = _program()
        self.stdout.write(
            f"\nai-memory is ready at {settings.ORIGIN}\n\n"
            f"  Data folder   {settings.DATA_DIR}\n"
            f"  Next          {program} create_key my-bot   (in another terminal)\n"
            "  Stop          Ctrl-C\n\n"
        )
        for path in settings.START_NOTICES:
            for line in import_string(path)():
                self.stdout.write(line)
        self.stdout.flush()
        disconnect()


def _program() -> str:
    """This command as it was typed: `make run` does not put it on PATH."""
    if shutil.which("ai-memory") == sys.argv[0]:
        return "ai-memory"
    return shlex.join(
        [sys.executable, sys.argv[0]] if sys.argv[0].endswith(".py") else sys.argv[:1]
    )

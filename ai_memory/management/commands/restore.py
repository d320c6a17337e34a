from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandError, CommandParser

from accounts.audit import audit
from accounts.models import Bot, EndUser
from ai_memory.runtime.backups import BackupError, restore


class Command(BaseCommand):
    help = "Load a backup. All of it is restored, or nothing is changed."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--replace", action="store_true", help="discard what the database holds now"
        )

    def handle(self, *args: Any, file: Path, replace: bool, **options: Any) -> None:
        if not replace and (Bot.objects.exists() or User.objects.exists()):
            raise CommandError(
                f"The database is in use ({_contents()}); add --replace to discard all of it."
            )
        try:
            restore(file)
        except BackupError as error:
            raise CommandError(error) from error
        except OSError as error:
            raise CommandError(f"Cannot read {file} ({error.strerror}).") from error
        audit("restore_backup", actor="@command")
        self.stdout.write(f"Restored {file} ({_contents()}).")


def _contents() -> str:
    counts = {"bots": Bot, "users": EndUser, "staff": User}
    return ", ".join(
        f"{name}: {model._default_manager.count():,}" for name, model in counts.items()
    )

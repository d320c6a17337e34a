from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from ai_memory.runtime.backups import BackupError, back_up


class Command(BaseCommand):
    help = "Write all data to one private file. The service may keep running."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--replace", action="store_true", help="overwrite the file if it exists"
        )

    def handle(self, *args: Any, file: Path, replace: bool, **options: Any) -> None:
        try:
            back_up(file, replace=replace)
        except BackupError as error:
            raise CommandError(error) from error
        except OSError as error:
            raise CommandError(f"Cannot write {file} ({error.strerror}).") from error
        self.stdout.write(f"Wrote {file} ({file.stat().st_size / 1e6:.1f} MB).")

from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from memories.upkeep.chores import CHORES, run_chore


class Command(BaseCommand):
    help = "Expire, group, delete and prune all that is due, as the worker does by itself."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--dry-run", action="store_true", help="Count what is due, and change nothing."
        )

    def handle(self, *args: Any, dry_run: bool, **options: Any) -> None:
        failures = 0
        for chore in CHORES:
            if dry_run:
                self.stdout.write(f"{chore.name:<20}{chore.count():>9,} due")
            else:
                outcome = run_chore(chore)
                failures += outcome.failed_steps
                self.stdout.write(f"{chore.name:<20}{outcome.done:>9,} done")
        if failures:
            raise CommandError(f"Failed steps: {failures}. Their causes are logged above.")

from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from tqdm import tqdm

from accounts.models import EndUser
from memories.evaluation.calibration import calibrate_new_embedder
from memories.providers.embedding import configured_embedder
from memories.providers.remote import BadReply, Unavailable
from memories.recall.query import Embedder
from memories.writing.reembedding import memories_to_embed, move_user, users_to_move

RESUME = "Run the command again to go on with those who are left."


class Command(BaseCommand):
    help = "Move all users to the configured embedder, while the service runs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--dry-run", action="store_true", help="count what is left, and change nothing"
        )

    def handle(self, *args: Any, dry_run: bool, **options: Any) -> None:
        embedder = configured_embedder()
        keys = list(users_to_move(embedder).order_by("pk").values_list("pk", flat=True))
        total = memories_to_embed(embedder).count()
        self.stdout.write(f"To move to {embedder.name}: {len(keys):,} users, {total:,} memories.")
        if dry_run:
            return
        try:
            if calibrate_new_embedder():
                self.stdout.write("Calibrated its thresholds on the shipped set.")
            moved, refused = self._move(keys, embedder, total)
        except Unavailable as error:
            raise CommandError(f"{error} {RESUME}") from None
        self.stdout.write(f"Moved {moved:,} users.")
        if refused:
            raise CommandError(f"{refused:,} users keep their old vectors. {RESUME}")

    def _move(self, keys: list[int], embedder: Embedder, total: int) -> tuple[int, int]:
        moved = refused = 0
        with tqdm(total=total, unit=" memories", mininterval=1, disable=not total) as bar:
            for key in keys:
                try:
                    move_user(EndUser.objects.get(pk=key), embedder, bar.update)
                    moved += 1
                except EndUser.DoesNotExist:
                    continue  # erased meanwhile
                except BadReply as error:  # one user's text must not hold up the others
                    self.stderr.write(f"User number {key}: {error}")
                    refused += 1
        return moved, refused

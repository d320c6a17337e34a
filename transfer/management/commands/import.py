import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import transaction
from tqdm import tqdm

from accounts.errors import Refusal
from accounts.models import Bot, EndUser
from accounts.users import ensure_user
from transfer.feeding import advance_an_import
from transfer.imports import begin_import, stop_import
from transfer.models import Import, State, Stop
from transfer.readers.files import Part, parts_of_file, parts_of_folder
from transfer.readers.moments import Calendar, DateOrder
from transfer.staging import stage


class Command(BaseCommand):
    help = (
        "Import a user's history or memories from a file. It reads ChatGPT, Claude and ai-memory "
        "exports, mem0's get_all, CSV, JSON Lines and plain lists."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("bot", help="the bot's name")
        parser.add_argument("user_id", help="the bot's id for the user")
        parser.add_argument("file", type=Path, help="a file, a zip archive or an unpacked folder")
        parser.add_argument("--dry-run", action="store_true", help="report, and store nothing")
        parser.add_argument("--dates", choices=DateOrder.values, help="how to read 01/02/2025")
        parser.add_argument("--time-zone", default="UTC", help="for times without an offset")

    def handle(self, *args: Any, **options: Any) -> None:
        if (bot := Bot.objects.filter(name=options["bot"]).first()) is None:
            raise CommandError("There is no such bot. `ai-memory create_key NAME` makes one.")
        if not 0 < len(options["user_id"]) <= 255:
            raise CommandError("A user id has 1 to 255 characters.")
        if options["time_zone"] not in available_timezones():
            raise CommandError("--time-zone takes a name such as Asia/Shanghai.")
        calendar = Calendar(ZoneInfo(options["time_zone"]), options["dates"] or "")
        try:
            with ExitStack() as stack:
                parts = _parts(options["file"], stack)
                if options["dry_run"]:  # not even the user is made
                    stack.enter_context(transaction.atomic())
                    stack.callback(transaction.set_rollback, True)
                user = ensure_user(bot, options["user_id"])
                run = _imported(user, parts, calendar, dry_run=options["dry_run"])
        except (Refusal, OSError) as error:
            raise CommandError(error) from None
        except Import.DoesNotExist:
            raise CommandError("The user was erased meanwhile.") from None
        if run.stop != Stop.UNREADABLE:
            self.stdout.write("\n".join(_summary(run)))
        if run.stop:
            raise CommandError(f"{run.error} {run.get_stop_display()}".strip())
        if run.refused or run.failed:
            advice = "Mend the rows above, or see the options in --help, and import it again."
            raise CommandError(f"Not everything could be read. {advice}", returncode=2)


def _parts(path: Path, stack: ExitStack) -> list[Part]:
    if path.is_dir():
        return parts_of_folder(path)
    return parts_of_file(stack.enter_context(path.open("rb")), path.name)


def _imported(user: EndUser, parts: list[Part], calendar: Calendar, *, dry_run: bool) -> Import:
    """Works as a worker would, beside any that is running."""
    run = begin_import(user=user, actor="@command", dry_run=dry_run)
    try:
        with tqdm(desc="Reading", unit=" entries", delay=1) as bar:
            stage(
                run=run,
                parts=parts,
                calendar=calendar,
                on_progress=lambda: bar.update(run.total - bar.n),
            )
        run.refresh_from_db()
        with tqdm(desc="Importing", total=run.total, unit=" entries", delay=1) as bar:
            while run.state == State.RUNNING:
                if not advance_an_import(pk=run.pk):
                    time.sleep(0.2)
                run.refresh_from_db()
                bar.update(run.fed - bar.n)
    except KeyboardInterrupt:
        stop_import(run=run, why=Stop.ASKED)
        raise
    return run


def _summary(run: Import) -> Iterator[str]:
    yield f"{run.get_format_display()}{' (dry run: nothing was stored)' * run.dry_run}"
    if run.stop:
        yield f"Kept: {run.fed:,} of {run.total:,} entries"
    else:
        yield f"Kept: {run.messages:,} messages, {run.memories:,} memories"
    if not run.dry_run:
        yield f"New memories: {run.learned:,}, of which {run.held:,} are held for review"
    if run.failed:
        yield f"Failed: {run.failed:,} messages; replay their jobs in the console"
    yield f"Skipped: {run.skipped_total:,}"
    yield from (f"  {reason}: {count:,}" for reason, count in run.skips)
    yield f"Refused: {run.refused:,}"
    yield from (f"  {place}: {reason}" for place, reason in run.refusals)

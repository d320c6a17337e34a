import os
from functools import partial
from pathlib import Path
from typing import Any

import orjson
from django.core.management.base import BaseCommand, CommandError, CommandParser

from accounts.audit import audit
from accounts.models import EndUser
from memories.export import export_user
from transfer.spreadsheet import memories_csv


class Command(BaseCommand):
    help = "Write all that is held about a user as JSON, or their memories as CSV."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("bot", help="the bot's name")
        parser.add_argument("user_id", help="the bot's id for the user")
        parser.add_argument("file", type=Path, help="a new file; CSV if its name ends in .csv")

    def handle(self, *args: Any, **options: Any) -> None:
        users = EndUser.objects.filter(bot__name=options["bot"], external_id=options["user_id"])
        if (user := users.first()) is None:
            raise CommandError("There is no such bot, or it has no such user.")
        path = options["file"]
        if path.suffix.lower() == ".csv":
            data = memories_csv(user)
        else:
            data = orjson.dumps(export_user(user), option=orjson.OPT_INDENT_2)
        try:
            with open(path, "xb", opener=partial(os.open, mode=0o600)) as file:
                file.write(data)
        except OSError as error:
            raise CommandError(error) from None
        audit("export_user", actor="@command", user=user)
        self.stdout.write(f"Wrote {user.memories.count():,} memories to {path}.")

from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from accounts.audit import audit
from accounts.keys import create_key
from accounts.models import Bot


class Command(BaseCommand):
    help = "Print a new API key for a bot, creating the bot if needed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="the bot's name, which its users see")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        if not 0 < len(name := name.strip()) <= 100:
            raise CommandError("A bot's name has 1 to 100 characters.")
        bot, _ = Bot.objects.get_or_create(name=name)
        key = create_key(bot=bot)
        audit("create_key", actor="@command", bot=bot)
        self.stderr.write(f"A new key for {bot.name}. It is shown only once.", style_func=str)
        self.stderr.flush()
        self.stdout.write(key)

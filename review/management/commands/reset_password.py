from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandError

from review.staff import reset_password


class Command(BaseCommand):
    help = "Print a link at which a staff member chooses a new password. The old one ends at once."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        if (staff := User.objects.filter(username=username).first()) is None:
            names = ", ".join(User.objects.order_by("username").values_list("username", flat=True))
            raise CommandError(f"No staff member is called {username}. Staff: {names or 'none'}.")
        self.stdout.write(reset_password(staff=staff, actor="@command"))

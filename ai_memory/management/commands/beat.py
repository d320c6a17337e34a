from typing import Any

from django.core.management.base import BaseCommand

from ai_memory.runtime.roles import run_beat


class Command(BaseCommand):
    help = "Run only the scheduler of periodic work. One is enough for a whole deployment."
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        run_beat()

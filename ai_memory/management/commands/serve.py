from typing import Any

from django.core.management.base import BaseCommand

from ai_memory.runtime.serving import serve


class Command(BaseCommand):
    help = "Run the whole service: database, web, worker and beat."
    # The worker runs the checks. Here they would load every view into an idle process.
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        serve()

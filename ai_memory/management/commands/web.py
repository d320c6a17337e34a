from typing import Any

from django.core.management.base import BaseCommand

from ai_memory.runtime.preflight import prepare_embedder
from ai_memory.runtime.roles import run_web


class Command(BaseCommand):
    help = "Run only the web processes."
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        prepare_embedder()
        run_web()

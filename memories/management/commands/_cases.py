from pathlib import Path

from django.core.management.base import BaseCommand, CommandError, CommandParser

from accounts.errors import Invalid
from memories.evaluation.cases import SHIPPED, read_cases
from memories.evaluation.trial import Results, try_cases
from memories.providers.remote import ProviderError


class CasesCommand(BaseCommand):
    """A command that tries a file of labelled cases."""

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file",
            nargs="?",
            type=Path,
            default=SHIPPED,
            help="cases as CSV, JSON Lines or a JSON array; the shipped set by default",
        )

    def try_file(self, file: Path, *, exit_on_fault: int = 1) -> Results:
        try:
            return try_cases(read_cases(file))
        except (Invalid, ProviderError) as error:
            raise CommandError(error, returncode=exit_on_fault) from None

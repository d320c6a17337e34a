from argparse import ArgumentTypeError
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from accounts.errors import Invalid
from memories.evaluation.cases import SHIPPED, read_cases
from memories.evaluation.report import TITLES, result_lines
from memories.evaluation.trial import try_cases
from memories.providers.remote import ProviderError

BOUNDS = {"hit_rate": "min", "false_recall_rate": "max", "gate_accuracy": "min"}


def share(text: str) -> float:
    if not 0 <= (value := float(text)) <= 1:
        raise ArgumentTypeError("give a share from 0 to 1, such as 0.85")
    return value


class Command(BaseCommand):
    help = "Score recall and the gate on labelled cases, and list the misses."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file",
            nargs="?",
            type=Path,
            default=SHIPPED,
            help="cases as CSV or JSON Lines; the shipped set by default",
        )
        for name, side in BOUNDS.items():
            parser.add_argument(
                f"--{side}-{name.replace('_', '-')}",
                dest=name,
                type=share,
                metavar="SHARE",
                help=f"exit with 1 {'under' if side == 'min' else 'over'} this share, from 0 to 1",
            )

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            results = try_cases(read_cases(file))
        except (Invalid, ProviderError) as error:
            raise CommandError(error, returncode=2) from None
        self.stdout.write("\n".join(result_lines(results)))
        broken = []
        for name, rate in results.rates.items():
            if (bound := options[name]) is None:
                continue
            if not rate.total:
                broken.append(f"{TITLES[name]} has a bound, but no cases.")
            elif BOUNDS[name] == "min" and rate.share < bound:
                broken.append(f"{TITLES[name]} {rate.share:.1%} is under {bound:.1%}.")
            elif BOUNDS[name] == "max" and rate.share > bound:
                broken.append(f"{TITLES[name]} {rate.share:.1%} is over {bound:.1%}.")
        if broken:
            raise CommandError(" ".join(broken))

from argparse import ArgumentTypeError
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from memories.evaluation.report import TITLES, result_lines
from memories.management.commands._cases import CasesCommand

BOUNDS = {"hit_rate": "min", "false_recall_rate": "max", "gate_accuracy": "min"}


def share(text: str) -> float:
    if not 0 <= (value := float(text)) <= 1:
        raise ArgumentTypeError("give a share from 0 to 1, such as 0.85")
    return value


class Command(CasesCommand):
    help = "Score recall and the gate on labelled cases, and list the misses."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        for name, side in BOUNDS.items():
            parser.add_argument(
                f"--{side}-{name.replace('_', '-')}",
                dest=name,
                type=share,
                metavar="SHARE",
                help=f"exit with 1 {'under' if side == 'min' else 'over'} this share, from 0 to 1",
            )

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        results = self.try_file(file, exit_on_fault=2)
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

from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from memories.evaluation.calibration import curves, proposals, save_thresholds
from memories.evaluation.report import curve_lines
from memories.management.commands._cases import CasesCommand
from memories.recall.thresholds import REFRESH_SECONDS


class Command(CasesCommand):
    help = "Draw precision and recall for each kind of memory, and propose thresholds."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--apply", action="store_true", help="save the proposals, for all bots on this embedder"
        )

    def handle(self, *args: Any, file: Path, apply: bool, **options: Any) -> None:
        results = self.try_file(file)
        drawn = curves(results)
        self.stdout.write("\n".join(line for curve in drawn for line in curve_lines(curve)))
        if not (proposed := proposals(drawn)):
            raise CommandError("No kind has enough cases for a proposal. Nothing was changed.")
        self.stdout.write(f"\nThresholds for {results.embedder}")
        for curve in drawn:
            outcome = f"-> {proposed[curve.kind]:.2f}" if curve.kind in proposed else "kept"
            self.stdout.write(f"  {curve.kind:<12}{curve.current:.2f} {outcome}")
        if apply:
            save_thresholds(results.embedder, proposed)
            self.stdout.write(f"Saved. A running service uses them within {REFRESH_SECONDS} s.")
        else:
            self.stdout.write("Nothing was changed. Add --apply to save them.")

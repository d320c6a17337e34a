"""The day's run of the shipped set, for the dashboard's trend."""

from django.utils import timezone

from memories.evaluation.calibration import calibrate_new_embedder
from memories.evaluation.cases import read_cases
from memories.evaluation.trial import try_cases
from memories.models import Evaluation


def evaluate_today() -> None:
    today = timezone.now().date()
    if Evaluation.objects.filter(day=today).exists():
        return
    calibrate_new_embedder()
    results = try_cases(read_cases())
    shares = {name: rate.share for name, rate in results.rates.items()}
    Evaluation.objects.get_or_create(day=today, defaults={"embedder": results.embedder, **shares})

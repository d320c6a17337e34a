import threading

from cachetools import TTLCache, cached

from memories.models import Calibration
from memories.recall.admission import DEFAULT_THRESHOLDS

REFRESH_SECONDS = 30


@cached(TTLCache(maxsize=16, ttl=REFRESH_SECONDS), lock=threading.Lock())
def thresholds_for(embedder: str) -> dict[str, float]:
    calibration = Calibration.objects.filter(embedder=embedder).first()
    return DEFAULT_THRESHOLDS | (calibration.thresholds if calibration else {})

"""Log lines that hold no user text."""

import logging
import traceback
from typing import Any


class TextFreeFormatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s %(message)s")

    def formatException(self, ei: Any) -> str:
        """Where it happened and of what type. An exception's message may quote the user."""
        kind, _, trace = ei
        return "".join(traceback.format_tb(trace)) + kind.__name__

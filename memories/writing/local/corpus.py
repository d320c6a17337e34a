"""The labelled examples that the classifier learns from; `examples/README.md` gives the format."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from memories.language.cues import Span

EXAMPLES = Path(__file__).parent / "examples"
DEFAULTS = {
    "subject": "user",
    "attribute": "detail",
    "polarity": "neutral",
    "sensitivity": "none",
    "time": "lasting",
}


@dataclass(frozen=True)
class Example:
    text: str
    family: str
    labels: dict[str, str]  # by head; a skipped example's `label` is its reason
    value: Span | None


def read_examples(folder: Path = EXAMPLES) -> list[Example]:
    return [example for path in sorted(folder.glob("*.txt")) for example in _read(path)]


def _read(path: Path) -> Iterator[Example]:
    header: dict[str, str] = {}
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        if line.startswith("#"):
            header = dict(pair.partition("=")[::2] for pair in line[1:].split())
        elif line.strip():
            if not {"family", "label"} <= header.keys():
                raise ValueError(f"{path.name}:{number} has no family and label above it")
            labels = {head: header.get(head, default) for head, default in DEFAULTS.items()}
            labels["label"] = header.get("reason", header["label"])
            value = (line.index("«"), line.index("»") - 1) if "«" in line else None
            yield Example(line.replace("«", "").replace("»", ""), header["family"], labels, value)

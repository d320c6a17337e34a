"""The labelled examples that the classifier learns from; `examples/README.md` gives the format."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from memories.language.cues import Span
from memories.language.terms import language_of

EXAMPLES = Path(__file__).parent / "examples"
DEFAULTS = {
    "subject": "user",
    "attribute": "detail",
    "polarity": "neutral",
    "sensitivity": "none",
    "time": "lasting",
}
BLANK = "{}"
FILLINGS = 5  # of each blank
TOPICS = ("likes", "favourite", "possession", "tool", "skill", "allergy", "health", "residence")


@dataclass(frozen=True)
class Example:
    text: str
    family: str
    labels: dict[str, str]  # by head; a skipped example's `label` is its reason
    value: Span | None


def read_examples(folder: Path = EXAMPLES) -> list[Example]:
    return [example for path in sorted(folder.glob("*.txt")) for example in _read(path)]


def with_blanks_filled(examples: Sequence[Example]) -> list[Example]:
    """A blank takes other examples' values, so that a form is learnt apart from its topic."""
    written = [example for example in examples if BLANK not in example.text]
    values = defaultdict(list)
    for example in written:
        if example.value and example.value[1] - example.value[0] <= 24:
            key = language_of(example.text), example.labels["attribute"]
            values[key].append(example.text[slice(*example.value)])
    filled = []
    for example in (example for example in examples if BLANK in example.text):
        attribute, language = example.labels["attribute"], language_of(example.text)
        sources = TOPICS if attribute == DEFAULTS["attribute"] else (attribute,)
        choices = [value for source in sources for value in values[language, source]]
        for value in random.Random(example.text).sample(choices, min(FILLINGS, len(choices))):
            span = example.value and (example.value[0], example.value[1] + len(value) - len(BLANK))
            filled.append(replace(example, text=example.text.replace(BLANK, value), value=span))
    return written + filled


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

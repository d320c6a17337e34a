"""Tags without an LLM, from attributes and values. What would not read well makes no tag."""

import re
import tomllib
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from memories.language.cues import has
from memories.language.folding import fold
from memories.language.terms import language_of
from memories.models import Memory, Sentiment
from profiles.evidence import Draft

MOST_OF_AN_ATTRIBUTE = 3


def local_drafts(evidence: Sequence[Memory], standing: Collection[str]) -> list[Draft]:
    """The most telling first. Among equals a standing label keeps its place; then the newest."""
    labelled = [(*found, memory) for memory in evidence if (found := _label_of(memory))]
    labelled.sort(key=lambda entry: (entry[0], entry[1] not in standing))
    drafts: dict[str, Draft] = {}
    taken: Counter[str] = Counter()
    for _, label, memory in labelled:
        if label not in drafts and taken[memory.attribute] < MOST_OF_AN_ATTRIBUTE:
            drafts[label] = Draft(label, [])
            taken[memory.attribute] += 1
        if label in drafts:
            drafts[label].memories.append(memory)
    return list(drafts.values())


def _label_of(memory: Memory) -> tuple[int, str] | None:
    """The rank of the rule that fits, and the label."""
    if has("former", memory.content) or has("ended", memory.content):
        return None
    wording = _wordings()[language_of(memory.content)]
    value = " ".join(memory.value.split())
    reads_well = 0 < len(value) <= wording["longest"] and not re.search(
        wording["rough"], fold(value)
    )
    for rank, rule in enumerate(wording["rules"]):
        if _fits(rule, memory, value) and (reads_well or "{" not in rule["label"]):
            bare = re.sub(wording["article"], "", value, flags=re.IGNORECASE)
            label = rule["label"].format(value=value, bare=bare)
            return rank, label[:1].upper() + label[1:] if label.split(" ")[0].islower() else label
    return None


def _fits(rule: dict[str, Any], memory: Memory, value: str) -> bool:
    if rule["attribute"] != memory.attribute:
        return False
    negated = has("negation", memory.content)
    if negated != rule.get("negated", False):
        return False
    # When the words and the sentiment disagree, either reading may be the wrong one.
    if memory.sentiment == (Sentiment.POSITIVE if negated else Sentiment.NEGATIVE):
        return False
    return bool(
        re.fullmatch(rule.get("value", ".*"), fold(value))
        and re.search(rule.get("said", ""), fold(memory.content))
    )


@cache
def _wordings() -> dict[str, dict[str, Any]]:
    return tomllib.loads((files("profiles") / "labels.toml").read_text("utf-8"))

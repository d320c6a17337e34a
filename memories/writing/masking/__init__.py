"""Replaces secrets with placeholders before a text is stored, embedded or sent to a model."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from memories.language.folding import fold
from memories.language.terms import HAN, language_of
from memories.writing.masking.addresses import find_addresses
from memories.writing.masking.credentials import find_credentials
from memories.writing.masking.cues import DATA, PLACEHOLDER, Found, Kind, Passage, find_labels
from memories.writing.masking.echoes import MOST_SECRETS, Secrets, find_likely_repeats, find_repeats
from memories.writing.masking.numbers import find_numbers

__all__ = ["is_masked", "mask", "mask_dialogue", "mask_json", "without_placeholders"]

_TRIGGERS = tuple(DATA["words"]["triggers"].split())
_FIGURE = re.compile(r"\d")
_ADDRESS_KEY = re.compile(r"\b(?:address|addr|street)\b|[地住]址")
_CAMEL_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")


def mask(text: str, *, question: str = "") -> str:
    """Replace each secret and leave every other character as it was.

    `question` is the message that `text` answers: it gives a bare "4821" its meaning.
    """
    # A replacement changes what its neighbours stand next to, so read the result again.
    while secrets := _find_secrets(Passage(text, question)):
        text = _replace(text, secrets, question)
    return text


def mask_dialogue(lines: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Mask (role, text) pairs, each in the light of the other side's line before it."""
    question = said = ""
    secrets: Secrets = {}
    for role, text in lines:
        if role == "user":
            said = mask(text, question=question)
            secrets = _secrets_in(text, question) if said != text else {}
            question = ""
            yield said
        else:
            reply = Passage(question := mask(text), "")
            repeats = find_repeats(reply, secrets) if secrets else find_likely_repeats(reply, said)
            question, said, secrets = _replace_any(question, list(repeats)), "", {}
            yield question


def is_masked(text: str) -> bool:
    return PLACEHOLDER.search(text) is not None


def without_placeholders(text: str) -> str:
    return PLACEHOLDER.sub("", text)


def mask_json(value: Any, *, beside: str = "") -> Any:
    """Mask a JSON value at any depth. A key such as "password" says what its value is.

    `beside` is the unmasked text that the value comes with, whose secrets it may repeat.
    """
    masked = _mask_under(value, parent="", key="")
    secrets = _secrets_in(beside, "") if value else {}
    return _without_repeats(masked, secrets) if secrets else masked


def _secrets_in(text: str, question: str) -> Secrets:
    passage = Passage(text, question)
    found = _find_secrets(passage)[:MOST_SECRETS]
    return {passage.folded[start:end]: kind for start, end, kind in found}


def _without_repeats(value: Any, secrets: Secrets) -> Any:
    if isinstance(value, dict):
        return {name: _without_repeats(item, secrets) for name, item in value.items()}
    if isinstance(value, list):
        return [_without_repeats(item, secrets) for item in value]
    text = str(value)
    result = _replace_any(text, list(find_repeats(Passage(text, ""), secrets)))
    return value if result == text else result


def _replace_any(text: str, secrets: list[Found]) -> str:
    return _replace(text, secrets, "") if secrets else text


def _mask_under(value: Any, *, parent: str, key: str) -> Any:
    if isinstance(value, dict):
        masked: dict[str, Any] = {}
        for position, (name, item) in enumerate(value.items()):
            safe = mask(name)
            if safe != name and (safe in masked or safe in value):
                safe = f"{safe} ({position})"
            masked[safe] = _mask_under(item, parent=key, key=_CAMEL_HUMP.sub(" ", name[-100:]))
        return masked
    if isinstance(value, list):
        return [_mask_under(item, parent=parent, key=key) for item in value]
    if isinstance(value, bool) or not isinstance(value, str | int) or value == "":
        return value
    text = str(value)
    subject = (f"{parent} {key}" if key in {"number", "value", "no"} else key).replace("_", " ")
    kind = _kind_named(subject)
    if kind in {Kind.PASSWORD, Kind.SEED} or (kind is Kind.KEY and len(text) >= 8):
        return text if PLACEHOLDER.fullmatch(text) else _placeholder(kind, key)
    if _ADDRESS_KEY.search(fold(subject)):
        result = mask(text, question=f"{subject}: address")
    else:
        result = mask(text, question=f"what is {subject}?" if kind else "")
    return value if result == text else result


def _kind_named(key: str) -> Kind | None:
    """A key's last words name its value: "api key" does, "token count" and "sort key" do not."""
    for start, end, kind in find_labels(fold(key)):
        if end == len(key) and key[start:end].lower() != "key":
            return kind
    return None


def _find_secrets(passage: Passage) -> list[Found]:
    folded = passage.folded
    cued = passage.question or _FIGURE.search(folded) or any(cue in folded for cue in _TRIGGERS)
    if not cued:
        return []
    return [*find_credentials(passage), *find_numbers(passage), *find_addresses(passage)]


def _replace(text: str, secrets: list[Found], question: str) -> str:
    kept, kinds, copied = [], [], 0
    for secret in sorted(secrets, key=lambda secret: (secret.start, -secret.end)):
        if secret.start >= copied:
            kept.append(text[copied : secret.start])
            kinds.append(secret.kind)
        copied = max(copied, secret.end)
    tail = text[copied:]
    # The secrets' own letters say nothing of the language, and a bare answer has no other.
    words = without_placeholders(" ".join([*kept, tail]))
    if not any(character.isalpha() for character in words):
        words = text if HAN.search(text) else question
    names = {kind: _placeholder(kind, words) for kind in set(kinds)}
    return "".join(piece + names[kind] for piece, kind in zip(kept, kinds, strict=True)) + tail


def _placeholder(kind: Kind, words: str) -> str:
    return str(DATA["placeholders"][kind][language_of(words)])

"""Subjects and attributes under language-neutral keys, so that 住在 can supersede "lives in"."""

import json
import tomllib
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from memories.language.terms import normalise

Table = dict[str, dict[str, Any]]


class Vocabulary:
    def __init__(self, subjects: Table, attributes: Table) -> None:
        self.subjects, self.attributes = subjects, attributes
        self._subject_keys, self._attribute_keys = _spellings(subjects), _spellings(attributes)

    def subject(self, word: str) -> str:
        """The key that the word spells; an unknown word is its own key."""
        return self._subject_keys.get(_plain(word), _plain(word))

    def attribute(self, word: str) -> str:
        return self._attribute_keys.get(_plain(word), _plain(word))

    def is_unique(self, subject: str) -> bool:
        """A subject outside the vocabulary is a name, and a name means one person or thing."""
        return subject not in self.subjects or self.subjects[subject].get("unique", False)

    def is_single(self, attribute: str) -> bool:
        return bool(self.attributes.get(attribute, {}).get("single"))

    def is_core(self, subject: str, attribute: str) -> bool:
        return subject == "user" and bool(self.attributes.get(attribute, {}).get("core"))

    def subject_label(self, key: str, language: str) -> str:
        return _label(self.subjects, key, language)


def load_vocabulary(additions: Mapping[str, Table] | None = None) -> Vocabulary:
    """The shipped vocabulary with a bot's additions."""
    return _extended(json.dumps(additions or {}))


@lru_cache(maxsize=128)
def _extended(additions: str) -> Vocabulary:
    extra = json.loads(additions)
    subjects, attributes = (_shipped()[t] | extra.get(t, {}) for t in ("subjects", "attributes"))
    return Vocabulary(subjects, attributes)


@cache
def _shipped() -> dict[str, Table]:
    return tomllib.loads((files("memories") / "data/vocabulary.toml").read_text("utf-8"))


def _plain(word: str) -> str:
    return " ".join(normalise(word).replace("_", " ").split())


def _spellings(table: Table) -> dict[str, str]:
    words = {
        _plain(word): key
        for key, entry in table.items()
        for word in (*entry.get("en", ()), *entry.get("zh", ()))
    }
    return words | {_plain(key): key for key in table}


def _label(table: Table, key: str, language: str) -> str:
    return str((table.get(key, {}).get(language) or [key])[0])

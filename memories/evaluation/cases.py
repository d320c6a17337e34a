"""Labelled cases: what each made-up user has stored, what they ask, and what they say."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from accounts.errors import Invalid
from memories.language.terms import normalise
from memories.models import Kind
from memories.models.memory import MAX_CONTENT
from memories.tables import Columns, Row, read_rows

SHIPPED = Path(__file__).with_name("shipped.csv")
MOST_FAULTS_SHOWN = 20

COLUMNS = Columns(
    {
        "query": ["question", "问题", "查询"],
        "memory": ["expected", "expected memory", "记忆", "期望记忆"],
        "kind": ["type", "类型"],
        "subject": ["主体"],
        "attribute": ["属性"],
        "user": ["user id", "用户"],
        "message": ["消息"],
        "remember": ["记住"],
    },
    key="query",
)
KINDS = {kind: kind for kind in Kind.values} | {
    "事实": "fact",
    "偏好": "preference",
    "目标": "goal",
    "流程": "procedure",
    "事件": "event",
}
YES, NO = {"yes", "y", "true", "1", "是"}, {"no", "n", "false", "0", "否"}
NOTHING = {"", "-", "—", "none", "null", "n/a", "无"}  # as people write an empty cell


@dataclass(frozen=True)
class Question:
    line: int
    query: str
    expected: str  # empty when nothing may be recalled


@dataclass(frozen=True)
class GateCase:
    line: int
    message: str
    remember: bool


@dataclass
class Persona:
    """A made-up user. Each of their memories distracts from the others."""

    memories: dict[str, dict[str, str]] = field(default_factory=dict)  # fields, by content
    questions: list[Question] = field(default_factory=list)


@dataclass
class Cases:
    personas: dict[str, Persona] = field(default_factory=lambda: defaultdict(Persona))
    gate: list[GateCase] = field(default_factory=list)


def read_cases(path: Path = SHIPPED) -> Cases:
    """Any bad row raises `Invalid`, since a score over the other rows would mislead."""
    try:
        with path.open("rb") as file:
            rows = list(read_rows(file, COLUMNS))
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}.") from None
    cases, faults = Cases(), []
    for row in rows:
        try:
            _add(cases, row)
        except Invalid as error:
            faults.append(f"line {row.line}: {error}")
    faults = faults or [
        f"line {persona.questions[0].line}: No row gives this query's user a “memory”."
        for persona in cases.personas.values()
        if not persona.memories
    ]
    if faults:
        raise Invalid("\n  ".join([f"Bad rows: {len(faults)}.", *faults[:MOST_FAULTS_SHOWN]]))
    if not cases.gate and not any(persona.questions for persona in cases.personas.values()):
        raise Invalid("The file holds no case: no row has a “query” or a “message”.")
    return cases


def _add(cases: Cases, row: Row) -> None:
    if row.error:
        raise Invalid(row.error)
    cells = defaultdict(str, {name: _text(name, value) for name, value in row.values.items()})
    query, memory, message = cells["query"], cells["memory"], cells["message"]
    if normalise(memory) in NOTHING:
        memory = ""
    if not (query or memory or message):
        raise Invalid("A row needs a “query”, a “memory” or a “message”.")
    if message or cells["remember"]:
        cases.gate.append(_gate_case(row.line, message, normalise(cells["remember"])))
    user = " ".join(re.findall(r"\w+", normalise(cells["user"])))  # "Ann" and "ann." are one
    if memory:
        _add_memory(cases.personas[user], memory, cells)
    if query:
        cases.personas[user].questions.append(Question(row.line, query, memory))


def _text(name: str, value: Any) -> str:
    if isinstance(value, list | dict):
        raise Invalid(f"“{name}” must be one piece of text. Use a row for each.")
    return str(value).encode(errors="replace").decode().replace("\0", "")


def _gate_case(line: int, message: str, remember: str) -> GateCase:
    if not message or remember not in YES | NO:
        raise Invalid("A gate case needs a “message”, and yes or no under “remember”.")
    return GateCase(line, message, remember in YES)


def _add_memory(persona: Persona, content: str, cells: dict[str, str]) -> None:
    """A memory that several queries need has to be described only once."""
    if len(content) > MAX_CONTENT:
        raise Invalid(f"A memory may have {MAX_CONTENT:,} characters at most.")
    given = {name: cells[name] for name in ("kind", "subject", "attribute") if cells[name]}
    if kind := given.get("kind"):
        if normalise(kind) not in KINDS:
            raise Invalid(f"“{kind[:40]}” is no kind. Use one of: {', '.join(Kind.values)}.")
        given["kind"] = KINDS[normalise(kind)]
    known = persona.memories.setdefault(content, {})
    for name, value in given.items():
        if known.setdefault(name, value) != value:
            raise Invalid(f"An earlier row gives this memory another “{name}”.")

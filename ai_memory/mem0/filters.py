"""mem0's filters, as one user and our own filters. What cannot be honoured is refused."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from rest_framework.exceptions import ValidationError

from ai_memory.api.fields import Metadata, Moment, Name
from memories.models import Kind

# Lists in a memory's metadata, since one fact can be told to several agents.
LABELS = {"agent_id": "agent_ids", "app_id": "app_ids"}
IDS = ("user_id", "run_id", *LABELS)
DEEPEST = 8
BOUNDS = {"gte": "said_after", "gt": "said_after", "lt": "said_before", "lte": "said_before"}


@dataclass
class Selection:
    user_id: str
    filters: dict[str, Any]  # as `recall.filters` takes them


def select(*conditions: Mapping[str, Any]) -> Selection:
    """All the conditions must hold, and together they must name one user."""
    ours: dict[str, Any] = {}
    metadata: dict[str, Any] = {}
    for name, value in _terms({"AND": list(conditions)}, DEEPEST):
        try:
            if name == "metadata":
                _join(metadata, _metadata(value))
            elif name in LABELS:
                _join(metadata, {LABELS[name]: [_one_id(value)]})
            else:
                _join(ours, _translate(name, value))
        except ValidationError as error:
            raise ValidationError({name: error.detail}) from None
    if "user_id" not in ours:
        raise ValidationError({"user_id": "Name one user: every memory here belongs to a user."})
    return Selection(ours.pop("user_id"), ours | ({"metadata": metadata} if metadata else {}))


def _terms(condition: Any, depth: int) -> Iterator[tuple[str, Any]]:
    if not isinstance(condition, Mapping) or not depth:
        raise ValidationError({"filters": f"Must be an object, nested at most {DEEPEST} deep."})
    for name, value in condition.items():
        if isinstance(value, list) and (name == "AND" or (name == "OR" and len(value) == 1)):
            for inner in value:
                yield from _terms(inner, depth - 1)
        else:
            yield str(name), value


def _translate(name: str, value: Any) -> dict[str, Any]:
    match name:
        case "user_id":
            return {"user_id": _one_id(value)}
        case "run_id":
            return {"conversation_id": _one_id(value)}
        case "categories":
            if (kind := _one_value(value)) not in Kind.values:
                raise ValidationError(f"Name one of {', '.join(Kind.values)}.")
            return {"kind": kind}
        case "created_at":
            return _bounds(value)
    supported = ", ".join([*IDS, "metadata", "categories", "created_at"])
    raise ValidationError(f"This filter is not supported; join {supported} with AND.")


def _bounds(limits: Any) -> dict[str, datetime]:
    if not isinstance(limits, dict) or not limits or limits.keys() - BOUNDS:
        raise ValidationError(f"Give a range with {', '.join(BOUNDS)}.")
    bounds: dict[str, datetime] = {}
    for operator, text in limits.items():
        moment = Moment().run_validation(text)
        if operator in ("gt", "lte"):  # our range includes its start, and not its end
            is_day = len(str(text)) <= len("2030-01-31")
            moment += timedelta(days=1) if is_day else timedelta(microseconds=1)
        _join(bounds, {BOUNDS[operator]: moment})
    return bounds


def _one_value(value: Any) -> Any:
    """mem0 has several ways to write "equals"."""
    match value:
        case {"eq": one} | {"in": [one]} if len(value) == 1:
            return one
        case [one]:
            return one
    return value


def _one_id(value: Any) -> str:
    if not isinstance(value := _one_value(value), str) or value in ("", "*"):
        raise ValidationError("Give one id, as text, with no wildcard or operator.")
    return str(Name().run_validation(value))


def _metadata(value: Any) -> dict[str, Any]:
    pairs: dict[str, Any] = Metadata().run_validation(value)
    if any(isinstance(wanted, dict) or wanted == "*" for wanted in pairs.values()):
        raise ValidationError("Only equal values are matched; operators are not supported.")
    return pairs


def _join(found: dict[str, Any], more: Mapping[str, Any]) -> None:
    for key, value in more.items():
        if found.setdefault(key, value) != value:
            raise ValidationError("Given twice, with different values.")

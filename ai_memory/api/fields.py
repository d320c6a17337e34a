"""Fields that refuse a wrong type where DRF's own would convert it."""

import json
from collections.abc import Mapping
from datetime import UTC, date, datetime
from typing import Any

import orjson
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

MAX_METADATA = 16_384
METADATA_DEPTH = 16
YEARS = range(1900, 3000)


class Strict(serializers.Serializer[Any]):
    """An unknown field is an error. A null in an optional field means that it was left out."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping):
            if unknown := [name for name in data if name not in self.fields]:
                known = f"Unknown field; use one of {', '.join(self.fields)}."
                raise serializers.ValidationError({name: [known] for name in unknown[:5]})
            data = {k: v for k, v in data.items() if v is not None or self.fields[k].allow_null}
        return super().to_internal_value(data)


class Batch(serializers.ListField):
    """Counts its items before it reads them, so that a list past the limit is refused quickly."""

    def __init__(self, *, child: Strict, most: int) -> None:
        super().__init__(child=child, allow_empty=False, max_length=most)

    def to_internal_value(self, data: Any) -> list[Any]:
        if isinstance(data, list) and self.max_length and len(data) > self.max_length:
            raise serializers.ValidationError(f"At most {self.max_length} in one call.")
        return super().to_internal_value(data)


class Text(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        if self.max_length and len(data) > self.max_length:  # before the slower checks
            self.fail("max_length", max_length=self.max_length)
        return super().to_internal_value(data)


class Name(Text):
    """An id that the bot chose. It is kept exactly."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=255, trim_whitespace=False, **options)


class Switch(serializers.BooleanField):
    def to_internal_value(self, data: Any) -> bool:
        if not isinstance(data, bool):
            self.fail("invalid")
        return bool(data)


class Count(serializers.IntegerField):
    def to_internal_value(self, data: Any) -> int:
        if type(data) is not int:
            self.fail("invalid")
        return int(data)


class Share(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        if type(data) not in (int, float) or not 0 <= data <= 1:
            raise serializers.ValidationError("A number from 0 to 1 is required.")
        return float(data)


class Moment(serializers.DateTimeField):
    """Keeps its offset, which says what "yesterday" meant. Without one, it is in UTC."""

    def enforce_timezone(self, value: datetime) -> datetime:
        _check_year(value)
        return value if value.tzinfo else value.replace(tzinfo=UTC)


class Day(serializers.DateField):
    def to_internal_value(self, value: Any) -> date:
        _check_year(day := super().to_internal_value(value))
        return day


@extend_schema_field({"type": "object", "additionalProperties": {}})
class Metadata(serializers.Field[Any, Any, Any, Any]):
    def to_internal_value(self, data: Any) -> dict[str, Any]:
        if not isinstance(data, dict):
            raise serializers.ValidationError("Must be a JSON object.")
        _check_storable(data, METADATA_DEPTH)
        if len(json.dumps(data, ensure_ascii=False)) > MAX_METADATA:
            raise serializers.ValidationError(f"At most {MAX_METADATA:,} characters of JSON.")
        return data

    def to_representation(self, value: Any) -> Any:
        return value


@extend_schema_field({"type": "string", "description": "A JSON object."})
class MetadataInQuery(Metadata):
    def to_internal_value(self, data: Any) -> dict[str, Any]:
        try:
            return super().to_internal_value(orjson.loads(data))
        except orjson.JSONDecodeError:
            raise serializers.ValidationError("Must be a JSON object.") from None


@extend_schema_field(
    {"oneOf": [{"type": "string"}, {"type": "array", "items": {"type": "object"}}]}
)
class MessageContent(Text):
    """A string, or OpenAI's list of parts, of which the text ones are read."""

    def to_internal_value(self, data: Any) -> str:
        if isinstance(data, list):
            if not all(isinstance(part, dict) for part in data):
                raise serializers.ValidationError("Each part must be an object with a `type`.")
            texts = [
                part.get("text") for part in data if part.get("type") in ("text", "input_text")
            ]
            data = "\n".join(map(super().to_internal_value, texts))
        return super().to_internal_value(data)


def _check_year(value: date) -> None:
    if value.year not in YEARS:
        raise serializers.ValidationError(f"The year must be from {YEARS[0]} to {YEARS[-1]}.")


def _check_storable(value: Any, depth: int) -> None:
    if not depth:
        raise serializers.ValidationError(f"At most {METADATA_DEPTH} levels of nesting.")
    if isinstance(value, dict | list):
        for inner in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_storable(inner, depth - 1)
    elif isinstance(value, str):
        _ANY_TEXT.run_validation(value)
    elif isinstance(value, int | float) and not abs(value) < 2**63:
        raise serializers.ValidationError("A number is too large; send it as a string.")


_ANY_TEXT = Text(allow_blank=True)

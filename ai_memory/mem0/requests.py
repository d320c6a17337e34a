"""What each of mem0's calls accepts. Any other option is refused by name."""

import ast
from datetime import UTC, datetime, time, timedelta
from typing import Any

from rest_framework import serializers

from ai_memory.api import requests
from ai_memory.api.fields import (
    Batch,
    Count,
    Day,
    Metadata,
    Moment,
    Name,
    Share,
    Strict,
    Switch,
    Text,
)
from ai_memory.mem0.filters import LABELS
from memories.models.memory import MAX_CONTENT
from memories.writing.intake import MAX_MESSAGE, MAX_MESSAGES


class Timestamp(Moment):
    """Unix seconds, or ISO 8601."""

    def to_internal_value(self, value: Any) -> datetime:
        if type(value) in (int, float):
            if not 0 <= value < 10**10:
                raise serializers.ValidationError("Give Unix time in seconds.")
            value = datetime.fromtimestamp(value, UTC)
        return super().to_internal_value(value)


class LastDay(Day):
    """Read as the moment when that day ends, in UTC."""

    def to_internal_value(self, value: Any) -> datetime:
        return datetime.combine(super().to_internal_value(value) + timedelta(days=1), time(), UTC)


class Fixed(Switch):
    """An option of mem0's that has only one value here."""

    def __init__(self, value: bool) -> None:
        super().__init__(required=False)
        self.only = value

    def to_internal_value(self, data: Any) -> bool:
        if (value := super().to_internal_value(data)) != self.only:
            raise serializers.ValidationError(f"Only {self.only} is supported.")
        return value


class OwnMetadata(Metadata):
    def to_internal_value(self, data: Any) -> dict[str, Any]:
        metadata = super().to_internal_value(data)
        if metadata.keys() & LABELS.values():
            raise serializers.ValidationError(f"{' and '.join(LABELS.values())} are reserved.")
        return metadata


class PrintedFilters(Text):
    """The client puts a dict into a query string as Python prints it."""

    def to_internal_value(self, data: Any) -> Any:
        try:
            return ast.literal_eval(super().to_internal_value(data))
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            raise serializers.ValidationError("Must be a dict of plain values.") from None


class NoOptions(Strict):
    pass


class Ids(Strict):
    user_id = Name(required=False)
    run_id = Name(required=False)
    agent_id = Name(required=False)
    app_id = Name(required=False)


class Add(Ids):
    messages = Batch(child=requests.Message(), most=MAX_MESSAGES)
    filters = Ids(default=dict)
    metadata = OwnMetadata(default=dict)
    infer = Switch(default=True)
    timestamp = Timestamp(default=None)
    expiration_date = LastDay(default=None)


class Reading(Strict):
    filters = serializers.DictField(default=dict)
    categories = serializers.ListField(required=False)
    latest_only = Fixed(True)
    show_expired = Fixed(False)


class Search(Reading):
    query = Text(max_length=MAX_MESSAGE)
    metadata = Metadata(required=False)
    top_k = Count(default=10, min_value=1, max_value=1000)
    threshold = Share(default=0.0)
    keyword_search = Fixed(True)
    rerank = Fixed(False)


class GetAll(Reading):
    start_date = Text(max_length=50, required=False)
    end_date = Text(max_length=50, required=False)


class Page(Strict):
    page = serializers.IntegerField(default=1, min_value=1, max_value=10**6)
    page_size = serializers.IntegerField(default=100, min_value=1, max_value=1000)


class Update(Strict):
    text = Text(max_length=MAX_CONTENT, required=False)
    metadata = OwnMetadata(required=False)
    timestamp = Timestamp(required=False)
    expiration_date = LastDay(required=False, allow_null=True)


class Delete(Strict):
    delete_linked = serializers.ChoiceField(["true"], required=False)


class DeleteAll(Ids):
    filters = PrintedFilters(max_length=2000, required=False)


class Feedback(Strict):
    memory_id = serializers.UUIDField()
    feedback = serializers.ChoiceField(["POSITIVE", "NEGATIVE", "VERY_NEGATIVE"])
    feedback_reason = Text(max_length=MAX_CONTENT, allow_blank=True, default="")

"""What each call accepts."""

from typing import Any

from rest_framework import serializers

from ai_memory.api.fields import (
    Batch,
    Count,
    Day,
    MessageContent,
    Metadata,
    MetadataInQuery,
    Moment,
    Name,
    Share,
    Strict,
    Switch,
    Text,
)
from memories.models import Kind, Sentiment, Status
from memories.models.memory import MAX_CONTENT
from memories.writing.direct import MAX_MEMORIES
from memories.writing.intake import MAX_MESSAGE, MAX_MESSAGES


class AboutUser(Strict):
    user_id = Name(help_text="The bot's own id for the user.")


class Message(Strict):
    role = serializers.ChoiceField(
        ["user", "assistant", "system", "developer", "tool"],
        help_text="Only what the user and the assistant say is stored.",
    )
    content = MessageContent(max_length=MAX_MESSAGE, allow_blank=True, allow_null=True)
    id = Name(required=False, help_text="An id seen before in this conversation is ignored.")
    at = Moment(required=False, help_text="With the user's offset. Defaults to now.")


class Messages(AboutUser):
    messages = Batch(child=Message(), most=MAX_MESSAGES)
    conversation_id = Name(default="")
    wait = Switch(default=False, help_text="Answer with the finished job, within 60 seconds.")
    remember = Switch(default=True, help_text="False feeds the conversation window only.")
    metadata = Metadata(default=dict, help_text="Copied to the memories that come of these.")


class Recall(AboutUser):
    query = Text(max_length=MAX_MESSAGE, allow_blank=True)
    conversation_id = Name(default="")
    limit = Count(default=5, min_value=0, max_value=100)
    max_tokens = Count(default=800, min_value=0, max_value=100_000)
    explain = Switch(default=False)


class Filters(Strict):
    kind = serializers.ChoiceField(Kind.values, required=False)
    subject = Text(max_length=100, required=False)
    attribute = Text(max_length=100, required=False)
    sentiment = serializers.ChoiceField(Sentiment.values, required=False)
    status = serializers.ChoiceField(Status.values, required=False, help_text="Default: active.")
    core = serializers.BooleanField(required=False)
    conversation_id = Name(required=False)
    date_from = Day(required=False, help_text="The event's date, or else the day it was said.")
    date_to = Day(required=False, help_text="Inclusive.")
    said_after = Moment(required=False)
    said_before = Moment(required=False)
    metadata: Metadata = Metadata(required=False, help_text="Pairs that must all be present.")


class Search(AboutUser):
    query = Text(max_length=MAX_MESSAGE)
    limit = Count(default=10, min_value=1, max_value=1000)
    filters = Filters(required=False)
    explain = Switch(default=False)


class Listing(AboutUser, Filters):
    metadata = MetadataInQuery(required=False)
    cursor = Text(required=False, max_length=200)
    page_size = serializers.IntegerField(required=False, min_value=1, max_value=1000)


class MemoryFields(Strict):
    content = Text(max_length=MAX_CONTENT)
    kind = serializers.ChoiceField(Kind.values, required=False)
    subject = Text(max_length=100, required=False, allow_blank=True)
    attribute = Text(max_length=100, required=False, allow_blank=True)
    value = Text(max_length=MAX_CONTENT, required=False, allow_blank=True)
    importance = Share(required=False)
    sentiment = serializers.ChoiceField(Sentiment.values, required=False)
    core = Switch(required=False)
    trigger = Text(max_length=MAX_CONTENT, required=False, allow_blank=True)
    event_date = Day(required=False, allow_null=True)
    valid_until = Moment(required=False, allow_null=True)
    metadata = Metadata(required=False)


class NewMemory(MemoryFields):
    conversation_id = Name(required=False)
    at = Moment(required=False)


class NewMemories(AboutUser):
    memories = Batch(child=NewMemory(), most=MAX_MEMORIES)


class MemoryEdit(MemoryFields):
    content = Text(max_length=MAX_CONTENT, required=False)
    version = Count(required=False, min_value=1, help_text="A stale one gives 409.")


class UserEdit(Strict):
    paused = Switch(required=False)
    new_user_id = Name(required=False)


class Erase(AboutUser):
    SCOPES = ("all", "subject", "tag_id", "conversation_id")

    all = Switch(required=False)
    subject = Text(max_length=100, required=False)
    tag_id = serializers.UUIDField(required=False)
    with_memories = Switch(required=False, help_text="With `tag_id`: its memories too.")
    conversation_id = Name(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if sum(bool(attrs.get(scope)) for scope in self.SCOPES) != 1:
            raise serializers.ValidationError(
                "Give exactly one of `all: true`, `subject`, `tag_id` and `conversation_id`."
            )
        if "with_memories" in attrs and "tag_id" not in attrs:
            raise serializers.ValidationError({"with_memories": "Only goes with `tag_id`."})
        return attrs

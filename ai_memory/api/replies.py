"""What each call answers, for the OpenAPI schema. Views build plain dicts, and tests compare."""

from typing import Any

from rest_framework import serializers as s

from memories.models import JobStatus, Kind, Sentiment, Status

Reply = s.Serializer[Any]


class Source(Reply):
    conversation_id = s.CharField(allow_null=True)
    message_id = s.CharField(allow_null=True)
    quote = s.CharField()


class Memory(Reply):
    id = s.UUIDField()
    content = s.CharField()
    kind = s.ChoiceField(Kind.values)
    status = s.ChoiceField(Status.values)
    core = s.BooleanField()
    subject = s.CharField()
    attribute = s.CharField()
    value = s.CharField()
    importance = s.FloatField()
    sentiment = s.ChoiceField(Sentiment.values)
    trigger = s.CharField()
    said_at = s.DateTimeField()
    event_date = s.DateField(allow_null=True)
    valid_until = s.DateTimeField(allow_null=True)
    version = s.IntegerField()
    replaces = s.UUIDField(allow_null=True)
    sources = Source(many=True)
    metadata = s.DictField()
    created_at = s.DateTimeField()
    updated_at = s.DateTimeField()
    last_used_at = s.DateTimeField(allow_null=True)


class Explanation(Reply):
    evidence = s.FloatField(help_text="From 0 to 1; admission compares it with a threshold.")
    parts = s.DictField(child=s.FloatField(), help_text="Each term's share of the score.")
    left_out = s.CharField(
        allow_null=True,
        help_text="Why it is not in the prompt, such as weak_match, faded, limit or token_budget.",
    )


class ScoredMemory(Memory):
    score = s.FloatField(help_text="Orders the results of one query; unbounded.")
    explain = Explanation(required=False)


class Memories(Reply):
    results = Memory(many=True)


class MemoryPage(Memories):
    next = s.URLField(allow_null=True)
    previous = s.URLField(allow_null=True)


class SearchResults(Reply):
    results = ScoredMemory(many=True)
    degraded = s.BooleanField(help_text="The embedder was down; only words were matched.")


class Change(Reply):
    action = s.ChoiceField(["created", "repeated", "superseded", "held", "trashed"])
    memory = Memory()


class Job(Reply):
    job_id = s.UUIDField()
    status = s.ChoiceField(JobStatus.values)
    changes = Change(many=True)
    error = s.CharField(allow_null=True)
    refused = s.ListField(child=s.CharField(), help_text="Why proposals were dropped.")
    tokens = s.IntegerField(help_text="Spent on the LLM.")


class Label(Reply):
    id = s.UUIDField()
    label = s.CharField()  # type: ignore[assignment]


class WindowMessage(Reply):
    role = s.CharField()
    content = s.CharField()


class Conversation(Reply):
    summary = s.CharField()
    messages = WindowMessage(many=True)


class Briefing(Reply):
    recall_id = s.UUIDField()
    prompt = s.CharField(help_text="Add it to the system prompt. Empty when there is nothing.")
    tokens = s.IntegerField(help_text="An estimate that errs high.")
    core = Memory(many=True)
    memories = ScoredMemory(many=True)
    profile = Label(many=True)
    conversation = Conversation()
    degraded = s.BooleanField(help_text="The embedder was down; only words were matched.")
    left_out = ScoredMemory(many=True, required=False, help_text="With `explain`.")


class User(Reply):
    user_id = s.CharField()
    paused = s.BooleanField()
    memory_count = s.IntegerField()


class Erased(Reply):
    erased = s.IntegerField()

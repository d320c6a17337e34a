"""Shorthand for what users say and what the fake LLM makes of it."""

from datetime import timedelta

from django.utils import timezone

from memories.tasks import finish_conversations
from tests.support.api import run_jobs


def item(quote, **fields):
    return {"message": 1, "quote": quote, "content": quote, **fields}


def found(*items, remarks=()):
    return {"memories": list(items), "remarks": list(remarks)}


def echo(request):
    """An LLM that keeps every message as it is."""
    return found(*(item(m["text"], message=m["message"]) for m in request.data["messages"]))


def tell(api, llm, text, *, at=None, conversation_id=None, **fields):
    """Say the text, have the LLM extract it with these fields, and return the job."""

    def reply(request):
        numbers = {content: int(number) for number, content in request.data["known"].items()}
        hints = {name: numbers[fields[name]] for name in fields.keys() & {"repeats", "replaces"}}
        return found(item(text, **fields | hints))

    llm.script(reply)
    options = {"conversation_id": conversation_id} if conversation_id else {}
    return api.say(text, at=at, **options)


def post(api, *texts, **options):
    """Queue the user's messages as one job, and return its id."""
    messages = [{"role": "user", "content": text} for text in texts]
    return api.post("messages", messages=messages, **options)["job_id"]


def converse(api, *exchanges, conversation_id="chat", **options):
    """Each exchange is the user's words, or those and the assistant's reply."""
    messages = [
        {"role": role, "content": text}
        for exchange in exchanges
        for role, text in zip(
            ("user", "assistant"),
            [exchange] if isinstance(exchange, str) else exchange,
            strict=False,
        )
    ]
    api.post("messages", messages=messages, conversation_id=conversation_id, **options)
    run_jobs()


def actions(job):
    return [change["action"] for change in job["changes"]]


def memory_of(job):
    return job["changes"][0]["memory"]


def let_finish(time_machine):
    time_machine.move_to(timezone.now() + timedelta(minutes=31))
    finish_conversations()

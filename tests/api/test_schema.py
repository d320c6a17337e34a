import re

from django.core.management import call_command
from django.test import Client

from ai_memory.api import replies


def test_the_schema_is_valid_and_has_no_warnings(tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "schema.yaml")
    assert "/api/v1/recall/" in (tmp_path / "schema.yaml").read_text()


def test_the_reference_loads_only_our_own_files(db):
    page = Client().get("/api/docs/", headers={"Accept": "text/html"})
    links = re.findall(r'(?:src|href)="([^"]+)"', page.content.decode())
    assert links
    for link in links:
        assert link.startswith("/")
        assert Client().get(link).status_code == 200


def test_replies_have_exactly_the_fields_that_the_schema_names(api):
    job = api.say("I am allergic to shellfish", conversation_id="c")
    api.store("I keep bees")
    recall = api.recall("do I keep bees?", conversation_id="c", explain=True)
    search = api.post("search", query="bees", explain=True)
    for reply, shape in [
        (job, replies.Job),
        (job["changes"][0]["memory"], replies.Memory),
        (job["changes"][0]["memory"]["sources"][0], replies.Source),
        (recall, replies.Briefing),
        (recall["conversation"], replies.Conversation),
        (recall["memories"][0], replies.ScoredMemory),
        (recall["memories"][0]["explain"], replies.Explanation),
        (search, replies.SearchResults),
        (api.get("memories"), replies.MemoryPage),
        (api.get("user"), replies.User),
    ]:
        assert set(reply) == set(shape().fields)

import re
from io import StringIO

from django.core.management import call_command
from django.test import Client


def test_the_demo_prints_links_to_remembered_conversations_each_time(db):
    for _ in range(2):
        call_command("demo", stdout=(printed := StringIO()))
    links = re.findall(r"http\S+", printed.getvalue())
    for link, city in zip(links, ("Edinburgh", "苏州"), strict=True):
        client = Client()
        page = client.post(link, follow=True)
        assert sum(city in entry.memory.content for entry in page.context["entries"]) == 1
        assert page.context["waiting"]
        assert city in client.get("/me/profile/").text

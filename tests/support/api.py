"""A bot that calls the API for one user, and runs the worker's code in the test's own thread."""

import json
from urllib.parse import urlencode

from django.db import connection
from django.test import Client

from accounts.keys import create_key
from accounts.users import find_user
from memories.writing.jobs import run_next_job


class Api:
    def __init__(self, bot, user_id):
        self.bot, self.user_id, self.key = bot, user_id, create_key(bot=bot)
        self.client = Client(headers={"Authorization": f"Bearer {self.key}"})

    @property
    def user(self):
        """Read afresh."""
        return find_user(self.bot, self.user_id)

    def send(self, method, path, body=None, **query):
        """The response, whatever its status."""
        if method == "POST":
            body = {"user_id": self.user_id, **(body or {})}
        else:
            query = {"user_id": self.user_id, **query}
        url = f"/api/v1/{path}/?{urlencode(query)}"
        data = "" if body is None else json.dumps(body)
        return self.client.generic(method, url, data, "application/json")

    def post(self, path, **body):
        return _succeeded(self.send("POST", path, body))

    def get(self, path, **query):
        return _succeeded(self.send("GET", path, **query))

    def patch(self, path, **body):
        return _succeeded(self.send("PATCH", path, body))

    def delete(self, path):
        return _succeeded(self.send("DELETE", path))

    def say(self, text, *, after=None, at=None, id=None, **options):
        """Post one message, run its job, and return the job."""
        messages = [{"role": "assistant", "content": after}] if after else []
        messages.append({"role": "user", "content": text, "at": at, "id": id})
        job = self.post("messages", messages=messages, **options)
        run_jobs()
        return self.get(f"jobs/{job['job_id']}")

    def store(self, content, **fields):
        return self.post("memories", memories=[{"content": content, **fields}])["results"][0]

    def contents(self, **filters):
        """Oldest first."""
        return [memory["content"] for memory in self.get("memories", **filters)["results"]][::-1]

    def recall(self, query, **options):
        return self.post("recall", query=query, **options)

    def found(self, query, **options):
        return [m["content"] for m in self.post("search", query=query, **options)["results"]]


def run_jobs():
    while run_next_job():
        pass


def tables_holding(words):
    """Every table of the database in which the words appear, in any column."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT format('%I.%I', schemaname, tablename) FROM pg_tables"
            " WHERE schemaname NOT IN ('pg_catalog', 'information_schema')"
        )
        holding = []
        for (table,) in cursor.fetchall():
            cursor.execute(f"SELECT 1 FROM {table} t WHERE t::text ILIKE %s", [f"%{words}%"])
            holding += [table] if cursor.fetchone() else []
    return holding


def _succeeded(response):
    assert response.status_code < 300, (response.status_code, response.content.decode())
    return response.json() if response.content else None

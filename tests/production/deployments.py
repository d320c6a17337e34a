"""Parts of a production setup: an outside database, Redis, and roles that run alone."""

import os
import re
import subprocess
import uuid
from contextlib import ExitStack, contextmanager, suppress
from urllib.parse import quote

import httpx2
import psycopg
import redis
from django.conf import settings
from prometheus_client.parser import text_string_to_metric_families

from ai_memory.runtime.broker import connection_string
from ai_memory.runtime.postgres import EmbeddedPostgres
from ai_memory.runtime.programs import conda_programs
from ai_memory.runtime.schema import connect
from tests.support.service import Service, free_port, wait_for

METRICS_KEY = "scraper-key"
NO_HOME = {"HOME": os.devnull, "AI_MEMORY_DATA_DIR": f"{os.devnull}/data"}


def outside_database():
    """The URL of a new database on the tests' server. Its owner is no superuser, as when hosted."""
    name = f"outside_{uuid.uuid4().hex}"
    with connect() as session:
        session.execute(f"CREATE ROLE {name} LOGIN PASSWORD 'a b''@/c'")
        session.execute(f"CREATE DATABASE {name} OWNER {name}")
    with psycopg.connect(connection_string(dbname=name)) as session:
        session.execute("CREATE EXTENSION vector")
    password, host = quote("a b'@/c", safe=""), quote(settings.DATABASES["default"]["HOST"], "")
    return f"postgresql://{name}:{password}@{host}/{name}"


def database_of(service):
    if url := service.environment.get("DATABASE_URL"):
        return psycopg.connect(url, autocommit=True)
    found = EmbeddedPostgres(service.data_dir).database()
    return psycopg.connect(
        host=found["HOST"], user=found["USER"], password=found["PASSWORD"], autocommit=True
    )


@contextmanager
def redis_server():
    """Yields its URL."""
    program = conda_programs("redis", ["redis-server"]) / "redis-server"
    port, password = free_port(), uuid.uuid4().hex
    options = ["--bind", "127.0.0.1", "--port", str(port), "--requirepass", password, "--save", ""]
    url = f"redis://:{password}@127.0.0.1:{port}/0"

    def answers():
        with suppress(redis.ConnectionError), redis.from_url(url) as client:
            return client.ping()

    with subprocess.Popen([program, *options], stdout=subprocess.DEVNULL) as server:
        try:
            wait_for(answers)
            yield url
        finally:
            server.terminate()


@contextmanager
def hosts_running(roles, **environment):
    """One `Service` for each role, sharing nothing but the environment and the model."""
    environment |= NO_HOME | {"AI_MEMORY_CACHE_DIR": str(settings.CACHE_DIR)}
    with ExitStack() as stack:
        hosts = [Service(**environment) for _ in roles]
        for host, role in zip(hosts, roles, strict=True):
            stack.callback(host.remove)
            host.process = host.spawn(role)
        for host in hosts:  # signalled together, they stop together
            stack.callback(host.process.terminate)
        yield hosts


def post(service, name, user_id, **body):
    reply = service.client.post(f"/api/v1/{name}/", json={"user_id": user_id, **body})
    assert reply.is_success, reply.text
    return reply.json()


def store(service, user_id, content):
    return post(service, "memories", user_id, memories=[{"content": content}])["results"][0]


def found(service, user_id, query):
    return [hit["content"] for hit in post(service, "search", user_id, query=query)["results"]]


def probe(service, path, **headers):
    """On a connection of its own, so that any web process may answer."""
    return httpx2.get(service.url + path, headers=headers, trust_env=False, timeout=60)


def metric(service, name, **labels):
    text = probe(service, "/metrics", Authorization=f"Bearer {METRICS_KEY}").text
    return sum(
        sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
        if sample.name == f"ai_memory_{name}" and labels.items() <= sample.labels.items()
    )


def csrf_field(page):
    return {"csrfmiddlewaretoken": re.search(r'csrfmiddlewaretoken" value="(\w+)', page.text)[1]}

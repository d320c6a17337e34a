"""What can be checked of the container files with no engine: that they agree with the project."""

import tomllib
from pathlib import Path

import yaml

from ai_memory.runtime.programs import MAJOR_VERSION
from ai_memory.runtime.roles import ROLES

ROOT = Path(__file__).parents[2]


def test_the_build_context_holds_every_package_and_nothing_else():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    rules = (ROOT / ".dockerignore").read_text().splitlines()
    allowed = {rule[1:] for rule in rules if rule.startswith("!")}
    assert "*" in rules
    assert allowed == {*packages, "pyproject.toml", "constraints.txt", "README.md"}


def test_compose_runs_every_role_and_publishes_only_on_loopback():
    services = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
    assert {services[role]["command"] for role in ROLES} == set(ROLES)
    assert services["postgres"]["image"].endswith(f":pg{MAJOR_VERSION}")
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert ports == ["127.0.0.1:8000:8000"]

"""A short, seeded run of schemathesis; docs/operations.md has the command for a long one."""

import subprocess

from tests.support.service import PROGRAM


def test_no_request_that_the_schema_suggests_causes_a_server_error(served, tmp_path):
    command = [PROGRAM.with_name("schemathesis"), "run", f"{served.url}/api/schema/"]
    command += ["--header", f"Authorization: Bearer {served.key}"]
    command += ["--checks=not_a_server_error,response_schema_conformance", "--phases=fuzzing"]
    command += ["--max-examples=12", "--seed=1", "--suppress-health-check=all", "--no-shrink"]
    command += ["--request-timeout=90"]
    direct = served.environment | {"no_proxy": "127.0.0.1"}
    result = subprocess.run(command, cwd=tmp_path, env=direct, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr

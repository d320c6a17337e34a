"""The package, installed outside the checkout. Only its dependencies are borrowed from here."""

import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import httpx2
import pytest

from tests.support import service as support

ROOT = Path(__file__).parents[2]


def pip(*arguments):
    offline = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([sys.executable, "-m", "pip", *arguments, *offline], check=True)


@pytest.fixture(params=["wheel", "git URL"])
def installation(request, tmp_path, monkeypatch):
    home = tmp_path / "elsewhere"
    venv.create(home)
    [packages] = home.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    source = f"git+{ROOT.as_uri()}"
    if request.param == "wheel":
        pip("wheel", ROOT, "--wheel-dir", tmp_path)
        [source] = tmp_path.glob("*.whl")
    pip("--python", home / "bin/python", "install", "--ignore-installed", source)
    monkeypatch.setattr(support, "PROGRAM", home / "bin/ai-memory")
    return packages


def files_in(folder):
    files = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {path: path.stat().st_mtime_ns for path in files if path.is_file()}


def test_it_runs_the_main_job_with_its_pages_and_writes_nowhere_else(installation):
    before = files_in(installation)
    with support.Service() as service, httpx2.Client(trust_env=False) as browser:
        said = [{"role": "user", "content": text} for text in ("你好呀", "我对芒果过敏")]
        body = {"user_id": "u", "messages": said, "wait": True}
        [change] = service.client.post("/api/v1/messages/", json=body).json()["changes"]
        assert change["memory"]["attribute"] == "allergy"

        link = service.client.post("/api/v1/portal-links/", json={"user_id": "u"}).json()["url"]
        browser.headers["Accept-Language"] = "zh-CN"
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', browser.get(link).text)[1]
        page = browser.post(link, data={"csrfmiddlewaretoken": token}, follow_redirects=True).text
        staff = browser.get(f"{service.url}/staff/", follow_redirects=True).text
        assert "我对芒果过敏" in page
        assert "记忆" in page
        assert "登录" in staff
        for asset in set(re.findall(r'"(/static/[^"]+)"', page + staff)):
            assert browser.get(service.url + asset).status_code == 200

        where = service.run(
            "shell", "-v0", "-c", "import memories; print(memories.__file__)"
        ).stdout
        assert where.startswith(str(installation))
        assert {path.name for path in service.scratch.iterdir()} == {"data folder", "serve.log"}
    assert files_in(installation) == before

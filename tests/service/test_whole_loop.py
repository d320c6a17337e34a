"""The main job, through the real `serve`, worker and database."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support.service import Service, wait_for

ROOT = Path(__file__).parents[2]


def test_remember_recall_restart_and_erase():
    with Service() as service:

        def post(path, user_id="u", **body):
            response = service.client.post(f"/api/v1/{path}/", json={"user_id": user_id, **body})
            return response.raise_for_status().json()

        said = ["我在义乌做跨境电商", "By the way, I'm allergic to shellfish"]
        messages = [{"role": "user", "content": text} for text in said]
        assert post("messages", messages=messages, conversation_id="c")["status"] == "pending"
        wait_for(lambda: "shellfish" in post("recall", query="Suggest a dinner")["prompt"])

        service.restart()
        prompt = post("recall", query="我是做什么生意的？")["prompt"]
        assert "跨境电商" in prompt
        assert "shellfish" in prompt
        assert post("recall", user_id="someone else", query="我是做什么生意的？")["prompt"] == ""

        assert post("erase", all=True) == {"erased": 2}
        assert post("recall", query="我是做什么生意的？")["prompt"] == ""
        logs = service.log + "".join(f.read_text() for f in service.data_dir.rglob("*.log"))
        assert not re.search("shellfish|义乌", logs)


def test_an_oversized_or_chunked_body_gets_a_clear_answer(service):
    headers = {"Content-Type": "application/json"}
    large = service.client.post("/api/v1/recall/", content=b" " * 6 * 2**20, headers=headers)
    assert (large.status_code, "5 MB" in large.text) == (413, True)
    chunked = service.client.post("/api/v1/recall/", content=iter([b"{}"]), headers=headers)
    assert (chunked.status_code, "Content-Length" in chunked.text) == (411, True)


def test_the_readmes_example_remembers_and_recalls(service):
    blocks = re.findall(r"```sh\n(curl.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    script = blocks[0].replace("http://127.0.0.1:8000", service.url)
    environment = os.environ | {"KEY": service.key, "no_proxy": "127.0.0.1"}
    output = subprocess.check_output(["sh", "-ec", script], env=environment, text=True)
    prompt = re.search(r'"prompt":"(.*?)","tokens"', output)[1]
    assert "跨境电商" in prompt
    assert "shellfish" in prompt


def test_the_manuals_turn_is_remembered(service, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    manual = (ROOT / "docs/integrating.md").read_text()
    [example] = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    exec(example, {"URL": service.url, "KEY": service.key, "ask_your_model": lambda **_: "Dal."})
    wait_for(lambda: "vegetarian" in service.client.get("/api/v1/memories/?user_id=u-42").text)


def test_the_example_chatbot_remembers_across_conversations(service, llm_server):
    def chat(text, **extra):
        environment = os.environ | {"AI_MEMORY_URL": service.url, "AI_MEMORY_KEY": service.key}
        command = [sys.executable, ROOT / "examples/chatbot.py", "chatter"]
        return subprocess.check_output(command, input=text, env=environment | extra, text=True)

    assert "nothing recalled" in chat("My dog is called Waffles\n")
    wait_for(lambda: service.client.get("/api/v1/user/?user_id=chatter").json()["memory_count"])
    llm_server.chat = "Waffles, of course."
    model = {"CHAT_MODEL": "fake", "OPENAI_BASE_URL": llm_server.url, "OPENAI_API_KEY": "none"}
    assert "of course" in chat("What is my dog called?\n", **model)
    assert "My dog is called Waffles" in llm_server.requests[0].instructions

import re
from pathlib import Path

README = Path(__file__).parents[2] / "README.md"


def test_the_one_line_change_gives_the_model_a_memory(proxied, upstream, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    memory = {"content": "I am allergic to shellfish", "core": True}
    proxied.client.post("/api/v1/memories/", json={"user_id": "u1", "memories": [memory]})
    [example] = re.findall(r"```python\n(.*?)```", README.read_text(), re.DOTALL)
    exec(example.replace("http://127.0.0.1:8000", proxied.url), {"KEY": proxied.key})
    assert "shellfish" in upstream.requests[-1].body["messages"][0]["content"]

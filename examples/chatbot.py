"""A terminal chatbot with memory.

    AI_MEMORY_KEY=... python examples/chatbot.py USER_ID

With CHAT_MODEL set (and OPENAI_API_KEY or OPENAI_BASE_URL) a model replies. Without it, the bot
shows the prompt block that a model would have been given.
"""

import os
import sys
import uuid
from datetime import datetime
from typing import Any

import httpx2
from openai import OpenAI

memory = httpx2.Client(
    base_url=os.environ.get("AI_MEMORY_URL", "http://127.0.0.1:8000") + "/api/v1/",
    headers={"Authorization": f"Bearer {os.environ['AI_MEMORY_KEY']}"},
)


def reply_to(text: str, recalled: dict[str, Any]) -> str:
    if "CHAT_MODEL" not in os.environ:
        print(recalled["prompt"] or "(nothing recalled)")
        return "OK."
    messages = [
        {"role": "system", "content": f"You are a helpful assistant.\n{recalled['prompt']}"},
        *recalled["conversation"]["messages"],
        {"role": "user", "content": text},
    ]
    completion = OpenAI().chat.completions.create(model=os.environ["CHAT_MODEL"], messages=messages)
    return completion.choices[0].message.content or ""


def chat(user_id: str) -> None:
    who = {"user_id": user_id, "conversation_id": str(uuid.uuid4())}
    print("Say something; Ctrl-D ends the conversation.")
    for text in filter(None, map(str.strip, sys.stdin)):
        at = datetime.now().astimezone().isoformat()
        recalled = memory.post("recall/", json=who | {"query": text}).raise_for_status().json()
        print(reply := reply_to(text, recalled))
        turn = [
            {"role": "user", "content": text, "at": at},
            {"role": "assistant", "content": reply},
        ]
        memory.post("messages/", json=who | {"messages": turn}).raise_for_status()


if __name__ == "__main__":
    chat(sys.argv[1] if len(sys.argv) > 1 else "me")

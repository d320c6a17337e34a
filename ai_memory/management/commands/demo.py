import time
import tomllib
from datetime import timedelta
from importlib.resources import files
from itertools import cycle
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.utils import timezone

from accounts.models import Bot, EndUser
from accounts.portal import create_link
from accounts.users import ensure_user, find_user, set_paused
from memories.erasure import erase_user
from memories.models import JobStatus, Role
from memories.writing.intake import Incoming, receive_messages
from memories.writing.jobs import run_next_job
from profiles.building import rebuild_profile

BOT = "Demo Assistant"


class Command(BaseCommand):
    help = "Feed sample conversations to a demo bot, and print links to its users' memories."

    def handle(self, *args: Any, **options: Any) -> None:
        bot, _ = Bot.objects.get_or_create(name=BOT)
        samples = tomllib.loads((files("ai_memory") / "data/demo.toml").read_text("utf-8"))
        self.stdout.write("With `ai-memory serve` running, open one of these. Each works once.\n")
        for name, conversations in samples.items():
            user = _fresh_user(bot, f"demo-{name}")
            for number, conversation in enumerate(conversations, 1):
                _converse(user, f"chat-{number}", **conversation)
            _read_messages(user)
            rebuild_profile(ensure_user(bot, user.external_id))
            self.stdout.write(f"{name.title():8} {create_link(user=user).url}")


def _fresh_user(bot: Bot, external_id: str) -> EndUser:
    if earlier := find_user(bot, external_id):
        set_paused(user=earlier, paused=False)  # a pause would outlive the erasure
        erase_user(user=earlier, actor="@bot")
    return ensure_user(bot, external_id)


def _converse(user: EndUser, conversation_id: str, days_ago: int, turns: list[str]) -> None:
    start = timezone.now() - timedelta(days=days_ago)
    messages = [
        Incoming(role, text, at=start + timedelta(minutes=number))
        for number, (role, text) in enumerate(zip(cycle([Role.USER, Role.ASSISTANT]), turns))
    ]
    receive_messages(user=user, messages=messages, conversation_id=conversation_id)


def _read_messages(user: EndUser) -> None:
    """Works as a worker would, beside any that is running."""
    while user.jobs.filter(status=JobStatus.PENDING).exists():
        if not run_next_job():
            time.sleep(0.1)
    if failed := user.jobs.filter(status=JobStatus.FAILED).first():
        raise CommandError(f"The sample conversations could not be read: {failed.error}")

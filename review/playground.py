"""Trying the product as a test user, through the same services that a bot calls."""

import secrets
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from accounts.models import Bot, EndUser
from accounts.users import ensure_user
from memories.erasure import erase_user
from memories.models import Job, Message, Role
from memories.shapes import job_json
from memories.writing.intake import Incoming, receive_messages
from memories.writing.masking.cues import PLACEHOLDER
from review.models import Playground

SHOWN_MESSAGES = 12
IMITATED = ("prompt_template", "vocabulary")


@dataclass
class Exchange:
    """A message as it was stored, in pieces that are `masked`, `kept` or `skipped`, and its job."""

    pieces: list[tuple[str, str]]
    job: dict[str, Any]

    @property
    def masked(self) -> bool:
        return any(fate == "masked" for fate, _ in self.pieces)


@transaction.atomic
def playground_of(staff: User) -> Playground:
    """Made on first use, and kept in step with the bot that it imitates."""
    User.objects.select_for_update(no_key=True).get(pk=staff.pk)  # two tabs must not make two
    if (playground := Playground.objects.filter(staff=staff).first()) is None:
        bot = Bot.objects.create(name=f"playground-{secrets.token_hex(8)}", spot_check_rate=0)
        playground = Playground.objects.create(staff=staff, bot=bot)
    for name in IMITATED:
        setattr(playground.bot, name, getattr(playground.imitates or Bot(), name))
    playground.bot.save(update_fields=IMITATED)
    return playground


def player(playground: Playground) -> EndUser:
    return ensure_user(playground.bot, "test-user")


def say(*, playground: Playground, text: str) -> Job:
    return receive_messages(user=player(playground), messages=[Incoming(Role.USER, text)])


def start_over(*, playground: Playground, imitates: Bot | None, actor: str) -> None:
    erase_user(user=player(playground), actor=actor)
    Playground.objects.filter(pk=playground.pk).update(imitates=imitates)


def exchanges(user: EndUser) -> list[Exchange]:
    """The newest first."""
    messages = user.messages.select_related("job").order_by("-pk")[:SHOWN_MESSAGES]
    return [_exchange(message, job_json(message.job)) for message in messages if message.job]


def _exchange(message: Message, job: dict[str, Any]) -> Exchange:
    text = message.content
    fates = ["skipped"] * len(text)
    quotes = {
        source["quote"] for change in job["changes"] for source in change["memory"]["sources"]
    }
    for quote in quotes:
        if (start := text.find(quote)) >= 0:
            fates[start : start + len(quote)] = ["kept"] * len(quote)
    for secret in PLACEHOLDER.finditer(text):
        fates[secret.start() : secret.end()] = ["masked"] * len(secret[0])
    runs = groupby(zip(fates, text, strict=True), key=lambda pair: pair[0])
    return Exchange([(fate, "".join(letter for _, letter in run)) for fate, run in runs], job)

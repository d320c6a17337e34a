"""The review queue: its list, and a run through its items. The filter rides in the query string."""

from collections import defaultdict
from contextlib import suppress
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.audit import audit
from accounts.errors import Conflict
from accounts.models import EndUser
from review import decisions
from review.bots import bots_of
from review.claims import release_claims, rival_claim, try_to_claim
from review.forms.filters import QueueFilter
from review.forms.texts import WordingForm
from review.items import find_item, recent_decision
from review.labels import REASONS
from review.queue import Row, claim_next, count_items, leading_flags, list_items
from review.views.access import StaffRequest, staff_only

PAGE = 25
MOST_SKIPPED = 500
VERDICTS = {"approve": decisions.approve, "purge": decisions.purge}


@staff_only
def queue(request: StaffRequest) -> HttpResponse:
    release_claims(request.user)
    form = _filter(request)
    bot_ids, reason = form.bot_ids(), form.chosen("reason")
    rows = list_items(leading_flags(bot_ids, reason), after=form.chosen("after"), limit=PAGE + 1)
    counts = count_items(bot_ids)
    _audit_sight(request, rows[:PAGE])
    context = {
        "form": form,
        "rows": rows[:PAGE],
        "next_place": rows[PAGE - 1].place if rows[PAGE:] else "",
        "total": counts.total,
        "reasons": [(name, counts.by_reason[name]) for name in REASONS],
        "reason": reason,
        "has_bots": bool(bot_ids),
    }
    return render(request, "review/queue.html", context)


@staff_only
@require_POST
def start(request: StaffRequest) -> HttpResponse:
    request.session["skipped"] = []
    return _advance(request)


@staff_only
@require_POST
def bulk(request: StaffRequest) -> HttpResponse:
    """Each chosen item is decided by itself, so that a stale one does not stop the others."""
    if (decide := VERDICTS.get(request.POST.get("action", ""))) is None:
        raise BadRequest
    chosen = request.POST.getlist("items")[:PAGE]
    done = 0
    for entry in chosen:
        key, _separator, stamp = entry.partition(":")
        with suppress(Conflict, ValueError):
            decide(memory_id=UUID(key), stamp=stamp, staff=request.user)
            done += 1
    if not chosen:
        messages.error(request, _("Select some items first."))
    elif done:
        said = _("Purged: %(count)d.") if decide is decisions.purge else _("Approved: %(count)d.")
        messages.success(request, said % {"count": done})
    if refused := len(chosen) - done:
        why = _("Left alone: %(count)d, changed, claimed or decided since the list was loaded.")
        messages.error(request, why % {"count": refused})
    return _go(request, "staff:queue")


@staff_only
def item(request: StaffRequest, memory_id: UUID) -> HttpResponse:
    if request.method != "POST":
        return _show(request, memory_id)
    action, staff = request.POST.get("action", ""), request.user
    seen: dict[str, Any] = {
        "memory_id": memory_id,
        "stamp": request.POST.get("stamp", ""),
        "staff": staff,
    }
    wording = WordingForm(request.POST) if action == "edit" else None
    try:
        if action == "skip":
            skipped = [*request.session.get("skipped", []), str(memory_id)]
            request.session["skipped"] = skipped[-MOST_SKIPPED:]
        elif action == "take_over":
            decisions.take_over(memory_id=memory_id, staff=staff)
            return _go(request, "staff:item", memory_id)
        elif action in VERDICTS:
            VERDICTS[action](**seen)
            messages.success(request, _("Purged") if action == "purge" else _("Approved"))
        elif wording and wording.is_valid():
            decisions.edit_and_approve(**seen, content=wording.cleaned_data["content"])
            messages.success(request, _("Edited and approved"))
        else:
            return _show(request, memory_id, wording=wording)
    except Conflict as refusal:
        return _show(request, memory_id, wording=wording, refusal=str(refusal))
    return _advance(request)


def _show(
    request: StaffRequest, memory_id: UUID, *, wording: WordingForm | None = None, refusal: str = ""
) -> HttpResponse:
    staff = request.user
    if (found := find_item(memory_id=memory_id, staff=staff)) is None:
        decision = recent_decision(memory_id=memory_id, staff=staff)
        why = {"decision": decision, "refusal": refusal}
        return render(request, "review/item_gone.html", why, status=409 if decision else 404)
    try_to_claim(memory_id=memory_id, staff=staff)
    audit("view_item", actor=staff.username, user=found.memory.user, ids=[memory_id])
    context = {
        "item": found,
        "memory": found.memory,
        "rival": rival_claim(memory_id=memory_id, staff=staff),
        "wording": wording or WordingForm(initial={"content": found.memory.content}),
        "refusal": refusal,
    }
    return render(request, "review/item.html", context, status=409 if refusal else 200)


def _advance(request: StaffRequest) -> HttpResponse:
    form = _filter(request)
    flags = leading_flags(form.bot_ids(), form.chosen("reason"))
    if key := claim_next(flags, staff=request.user, skipped=request.session.get("skipped", [])):
        return _go(request, "staff:item", key)
    request.session["skipped"] = []
    if flags.exists():
        messages.info(request, _("What is left, you skipped or others are reviewing."))
    return _go(request, "staff:queue")


def _filter(request: StaffRequest) -> QueueFilter:
    return QueueFilter(request.GET, among=bots_of(request.user))


def _go(request: StaffRequest, name: str, *args: UUID) -> HttpResponse:
    kept = {key: request.GET[key] for key in ("bot", "reason") if request.GET.get(key)}
    return redirect(reverse(name, args=args, query=kept))


@transaction.atomic
def _audit_sight(request: StaffRequest, rows: list[Row]) -> None:
    seen: dict[EndUser, list[UUID]] = defaultdict(list)
    for row in rows:
        seen[row.memory.user].append(row.memory.pk)
    for user, keys in seen.items():
        audit("view_queue", actor=request.user.username, user=user, ids=keys)

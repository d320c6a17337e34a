"""Adding and changing memories. Each form is a whole page, which htmx lifts into the list."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import reselect, retarget

from accounts.errors import Conflict
from accounts.models import EndUser
from memories.flags import flag
from memories.holds import confirm_memory
from memories.models import FlagReason, Memory, Status
from memories.pages.access import list_address, render_page, signed_in
from memories.pages.deleting import delete_with_undo
from memories.pages.forms import EditForm, ReportForm, SentenceForm
from memories.recall.service import MOST_CORE
from memories.writing.by_hand import add_by_hand, reword_by_hand
from memories.writing.direct import edit_memory


@signed_in
def add(request: HttpRequest, user: EndUser) -> HttpResponse:
    form = SentenceForm(request.POST or None, auto_id="new-%s")
    if form.is_valid():
        try:
            [memory] = add_by_hand(user=user, items=[form.cleaned_data])
        except Conflict:
            form.add_error("content", _("Memory is paused. Resume it to add something."))
        else:
            return _saved(request, memory)
    return _panel(request, user, "add", form)


@signed_in
def edit(request: HttpRequest, user: EndUser, memory_id: UUID) -> HttpResponse:
    memory = _in_use(user, memory_id)
    now = {"content": memory.content, "version": memory.version}
    form = EditForm(request.POST or None, initial=now, auto_id=f"%s-{memory.pk}")
    if form.is_valid():
        try:
            saved = reword_by_hand(user=user, memory_id=memory.pk, **form.cleaned_data)
        except Conflict:
            # Their words stay in the box, and saving again overrules what they have now seen.
            form = EditForm(form.cleaned_data | {"version": memory.version}, auto_id=form.auto_id)
            changed = _("This memory has just changed to “%(content)s”. Save again to replace it.")
            form.add_error("content", changed % now)
        else:
            return _saved(request, saved)
    return _panel(request, user, "edit", form, memory)


@signed_in
def report(request: HttpRequest, user: EndUser, memory_id: UUID) -> HttpResponse:
    memory = _in_use(user, memory_id)
    form = ReportForm(request.POST or None, auto_id=f"%s-{memory.pk}")
    if not form.is_valid():
        return _panel(request, user, "report", form, memory)
    if "delete" in request.POST:
        delete_with_undo(request, user, [memory.pk], wrong=True)
    else:
        flag(user=user, memories=[memory], reason=FlagReason.REPORT, **form.cleaned_data)
        messages.success(request, _("Thank you. Someone will look at it."))
    return redirect(list_address(request))


@signed_in
@require_POST
def pin(request: HttpRequest, user: EndUser, memory_id: UUID, core: bool) -> HttpResponse:
    try:
        edit_memory(user=user, memory_id=_in_use(user, memory_id).pk, values={"core": core})
    except Conflict:
        messages.warning(request, _("This memory has just changed. Please try again."))
        return redirect(list_address(request))
    if not core:
        messages.success(request, _("It will now come up only when it is relevant."))
    elif user.memories.active().filter(core=True).count() > MOST_CORE:
        crowded = _("Marked. Only the %(most)d most important of these reach every conversation.")
        messages.warning(request, crowded % {"most": MOST_CORE})
    else:
        messages.success(request, _("It will be remembered in every conversation."))
    return redirect(list_address(request))


@signed_in
@require_POST
def confirm(request: HttpRequest, user: EndUser, memory_id: UUID) -> HttpResponse:
    try:
        memory = confirm_memory(user=user, memory_id=memory_id)
    except Conflict:
        memory = user.memories.light().get(pk=memory_id)
    return _saved(request, memory)


def _in_use(user: EndUser, memory_id: UUID) -> Memory:
    return user.memories.active().light().get(pk=memory_id)


def _saved(request: HttpRequest, memory: Memory) -> HttpResponse:
    if memory.status == Status.HELD:
        messages.warning(request, _("Saved, but it will not be used until it has been checked."))
    else:
        messages.success(request, _("Remembered."))
    return redirect(list_address(request))


def _panel(
    request: HttpRequest, user: EndUser, name: str, form: forms.Form, memory: Memory | None = None
) -> HttpResponse:
    panel = f"{name}-{memory.pk}-panel" if memory else "add-panel"
    context: dict[str, Any] = {"form": form, "memory": memory, "panel": panel}
    response = render_page(
        request, user, f"memories/pages/{name}.html", back=list_address(request), **context
    )
    if form.is_bound:  # the form expected a new list, and gets itself back with its errors
        return reselect(retarget(response, f"#{panel}"), ".panel")
    return response

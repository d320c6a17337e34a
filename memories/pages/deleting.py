from collections.abc import Iterable
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from accounts.models import EndUser
from memories.erasure import memories_about
from memories.pages.access import list_address, signed_in
from memories.pages.forms import DeleteForm, RestoreForm, parameters
from memories.trash import recently_deleted, restore_memories, trash_memories


@signed_in
@require_POST
def delete(request: HttpRequest, user: EndUser) -> HttpResponse:
    """Those that were picked, or all about one subject, or all from one conversation."""
    asked = parameters(DeleteForm, request.POST)
    if asked["subject"]:
        memories, back = memories_about(user, asked["subject"]), "me:home"
    elif asked["conversation"]:
        memories, back = user.memories.said_in(asked["conversation"]), "me:home"
    else:
        memories, back = user.memories.filter(pk__in=asked["id"]), list_address(request)
    delete_with_undo(request, user, memories.values_list("pk", flat=True))
    return redirect(back)


@signed_in
@require_POST
def restore(request: HttpRequest, user: EndUser) -> HttpResponse:
    asked = parameters(RestoreForm, request.POST)
    ids, back = asked["id"], "me:deleted"
    if asked["batch"]:
        batch = recently_deleted(user).filter(trashed_until=asked["batch"])
        ids, back = batch.values_list("pk", flat=True), list_address(request)
    if restore_memories(user=user, ids=ids):
        messages.success(request, _("Restored."))
    else:
        messages.warning(request, _("That can no longer be restored."))
    return redirect(back)


def delete_with_undo(
    request: HttpRequest, user: EndUser, ids: Iterable[UUID], *, wrong: bool = False
) -> None:
    trashed = trash_memories(user=user, ids=ids, wrong=wrong)
    if not (until := trashed and trashed[0].trashed_until):
        messages.warning(request, _("There was nothing to delete."))
        return
    count = len(trashed)
    text = ngettext("%(count)d memory deleted.", "%(count)d memories deleted.", count)
    # The layout gives a message with this tag an Undo button.
    messages.success(request, text % {"count": count}, extra_tags=until.isoformat())

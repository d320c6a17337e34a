"""The tags at the top of the memory manager, which loads them from here with htmx."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from accounts.models import EndUser
from memories.changes import changing
from memories.pages.access import list_address, render_page, signed_in
from memories.pages.deleting import delete_with_undo
from profiles.removal import remove_tag
from profiles.selectors import visible_tags


@signed_in
@require_safe
def tags(request: HttpRequest, user: EndUser, tag_id: UUID | None = None) -> HttpResponse:
    """With one of them opened, if it still shows."""
    shown = visible_tags(user)
    opened = next((tag for tag in shown if tag.pk == tag_id), None)
    grounds = opened.supports.values_list("memory__content", flat=True) if opened else []
    return render_page(
        request, user, "profiles/pages/tags.html", tags=shown, opened=opened, grounds=grounds
    )


@signed_in
@require_POST
def remove(request: HttpRequest, user: EndUser, tag_id: UUID) -> HttpResponse:
    with changing(user):
        tag = get_object_or_404(user.tags, pk=tag_id)
        grounds = tag.memory_ids
        remove_tag(user=user, tag_id=tag.pk, actor="@user")
        if "with_memories" in request.POST:
            delete_with_undo(request, user, grounds)
        else:
            messages.success(request, _("The tag is removed, and will not come back."))
    return redirect(list_address(request))

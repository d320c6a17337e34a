from collections.abc import Callable

from django.http import HttpResponseBase
from django.urls import path
from django.views.generic import TemplateView

from memories.pages import account, browsing, deleting, editing, signing_in


def _notice(name: str) -> Callable[..., HttpResponseBase]:
    return TemplateView.as_view(template_name=f"memories/pages/{name}.html")


app_name = "me"
urlpatterns = [
    path("", browsing.home, name="home"),
    path("deleted/", browsing.deleted, name="deleted"),
    path("add/", editing.add, name="add"),
    path("memories/<uuid:memory_id>/edit/", editing.edit, name="edit"),
    path("memories/<uuid:memory_id>/report/", editing.report, name="report"),
    path("memories/<uuid:memory_id>/pin/", editing.pin, {"core": True}, name="pin"),
    path("memories/<uuid:memory_id>/unpin/", editing.pin, {"core": False}, name="unpin"),
    path("memories/<uuid:memory_id>/confirm/", editing.confirm, name="confirm"),
    path("delete/", deleting.delete, name="delete"),
    path("restore/", deleting.restore, name="restore"),
    path("settings/", account.settings, name="settings"),
    path("pause/", account.pause, {"paused": True}, name="pause"),
    path("resume/", account.pause, {"paused": False}, name="resume"),
    path("download/", account.download, name="download"),
    path("erase/", account.erase, name="erase"),
    path("link/<slug:token>/", signing_in.open_link, name="link"),
    path("sign-out/", signing_in.sign_out, name="sign_out"),
    path("signed-out/", _notice("signed_out"), name="signed_out"),
    path("switched/", _notice("switched"), name="switched"),
    path("erased/", _notice("erased"), name="erased"),
]

from django.http import HttpRequest, JsonResponse
from django.urls import path, re_path
from django.views.decorators.csrf import csrf_exempt

from ai_memory.mem0 import adding, changing, reading


@csrf_exempt
def refuse(request: HttpRequest, detail: str, status: int = 400) -> JsonResponse:
    return JsonResponse({"detail": detail}, status=status)


NO_ENTITIES = (
    "Entities are not listed, since reset() would then erase everyone, and only a user can be "
    "deleted: call delete_users(user_id=...)."
)
UNSUPPORTED = (
    "This call is not supported. These are: add, search, get, get_all, update, delete, "
    "delete_all, history, feedback and delete_users."
)

urlpatterns = [
    path("v1/ping/", reading.Ping.as_view()),
    path("v3/memories/add/", adding.Add.as_view()),
    path("v1/event/<uuid:id>/", adding.Event.as_view()),
    path("v3/memories/search/", reading.Search.as_view()),
    path("v3/memories/", reading.GetAll.as_view()),
    path("v1/memories/<uuid:id>/history/", reading.History.as_view()),
    path("v1/memories/<uuid:id>/", changing.OneMemory.as_view()),
    path("v1/memories/", changing.DeleteAll.as_view()),
    path("v2/entities/user/<path:name>/", changing.DeleteUser.as_view()),
    path("v1/feedback/", changing.Feedback.as_view()),
    re_path(r"^v1/memories/.", refuse, {"detail": "A memory's id is a UUID.", "status": 404}),
    re_path(r"^v\d/entities/", refuse, {"detail": NO_ENTITIES}),
    re_path("", refuse, {"detail": UNSUPPORTED}),
]

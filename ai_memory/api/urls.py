from django.urls import path, re_path

from ai_memory.api import errors, feedback, memories, messages, portal_links, profile, recall, users

urlpatterns = [
    path("recall/", recall.Recall.as_view()),
    path("search/", recall.Search.as_view()),
    path("messages/", messages.Messages.as_view()),
    path("jobs/<uuid:id>/", messages.JobDetail.as_view()),
    path("jobs/<uuid:id>/replay/", messages.JobReplay.as_view()),
    path("memories/", memories.MemoryList.as_view()),
    path("memories/<uuid:id>/", memories.MemoryDetail.as_view()),
    path("memories/<uuid:id>/history/", memories.MemoryHistory.as_view()),
    path("user/", users.UserDetail.as_view()),
    path("profile/", profile.ProfileDetail.as_view()),
    path("feedback/", feedback.Feedback.as_view()),
    path("erase/", users.Erase.as_view()),
    path("export/", users.Export.as_view()),
    path("portal-links/", portal_links.PortalLinks.as_view()),
    re_path("", errors.no_such_call),
]

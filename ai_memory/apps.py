from importlib import import_module

from django.apps import AppConfig


class ProjectConfig(AppConfig):
    name = "ai_memory"

    def ready(self) -> None:
        # Binds every `shared_task` to our broker. Not done on import of the package, which
        # `ai-memory --help` and the supervisor would pay for.
        import_module("ai_memory.celery")

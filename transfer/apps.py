from importlib import import_module

from django.apps import AppConfig


class TransferConfig(AppConfig):
    name = "transfer"

    def ready(self) -> None:
        from memories.erasure import after_erasure
        from transfer.imports import stop_for_erasure

        after_erasure.append(stop_for_erasure)
        import_module("transfer.export")

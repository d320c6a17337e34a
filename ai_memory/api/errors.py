"""Every error is `{detail}`; one about the input also has `errors`, by field."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist, RequestDataTooBig, TooManyFieldsSent
from django.db import OperationalError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from psycopg.errors import ForeignKeyViolation
from rest_framework.exceptions import ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from accounts.errors import Conflict, Refusal
from accounts.models import EndUser

MOST_ERRORS = 20


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, ValidationError):
        return _by_field(list(_flatten(error.detail))[:MOST_ERRORS], 400)
    if isinstance(error, Refusal):
        return _by_field([(error.field, str(error))], 409 if isinstance(error, Conflict) else 400)
    if _met_an_erasure(error):
        detail = "An erasure overtook this call, which changed nothing. It can be sent again."
        return Response({"detail": detail}, 409)
    if isinstance(error, ObjectDoesNotExist):
        return Response({"detail": "This user has nothing with that id."}, 404)
    if isinstance(error, RequestDataTooBig):
        megabytes = settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 2**20
        return Response({"detail": f"A request may have at most {megabytes} MB."}, 413)
    if isinstance(error, TooManyFieldsSent):
        return Response({"detail": "The query string has too many parameters."}, 400)
    if isinstance(error, OperationalError):
        detail = "The database is unavailable; try again."
        return Response({"detail": detail}, 503, headers={"Retry-After": "5"})
    return exception_handler(error, context)


@csrf_exempt
def no_such_call(request: HttpRequest) -> JsonResponse:
    detail = "No such call. Paths end in a slash, ids are UUIDs; see /api/docs/."
    return JsonResponse({"detail": detail}, status=404)


def _met_an_erasure(error: Exception) -> bool:
    """The user was there when the call began; one who was not is raised without a message."""
    vanished = isinstance(error, EndUser.DoesNotExist) and bool(error.args)
    return vanished or isinstance(error.__cause__, ForeignKeyViolation)


def _by_field(faults: list[tuple[str, str]], status: int) -> Response:
    detail = " ".join(f"{field}: {cause}" if field else cause for field, cause in faults)
    errors = [{"field": field or None, "cause": cause} for field, cause in faults]
    return Response({"detail": detail, "errors": errors}, status)


def _flatten(detail: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            step = f"[{name}]" if isinstance(name, int) else f".{name}"
            yield from _flatten(inner, path if name == "non_field_errors" else path + step)
    elif isinstance(detail, list):
        for position, inner in enumerate(detail):
            yield from _flatten(inner, path if isinstance(inner, str) else f"{path}[{position}]")
    else:
        yield _printable(path.lstrip(".")), _printable(str(detail))


def _printable(text: str) -> str:
    """A field's name or a refused value may itself be the bad input."""
    return text[:300].encode(errors="replace").decode()

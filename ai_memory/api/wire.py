"""JSON in and out."""

from collections.abc import Iterable, Mapping
from typing import IO, Any

import orjson
from rest_framework.exceptions import APIException, ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import JSONParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request


class LengthRequired(APIException):
    status_code = 411
    default_detail = "Send the body with a Content-Length header, not in chunks."


class BoundedJSONParser(JSONParser):
    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        try:
            return super().parse(stream, media_type)
        except RecursionError:
            raise ParseError("The JSON is nested too deeply.") from None


class FastJSONRenderer(BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(self, data: Any, *args: Any, **kwargs: Any) -> bytes:
        if data is None:
            return b""
        return orjson.dumps(data, option=orjson.OPT_UTC_Z | orjson.OPT_NON_STR_KEYS)


class AlwaysJSON(DefaultContentNegotiation):
    """There is one format, so `Accept` is not read."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        if "HTTP_TRANSFER_ENCODING" in request.META:  # Django would read the body as empty
            raise LengthRequired
        renderer = next(iter(renderers))
        return renderer, renderer.media_type

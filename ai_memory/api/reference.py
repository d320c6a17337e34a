"""The OpenAPI schema, and a browsable reference that is served from our own files."""

from typing import Any

from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.response import Response

from ai_memory.headers import CONTENT_SECURITY_POLICY


class Schema(SpectacularAPIView):
    content_negotiation_class = DefaultContentNegotiation


class Reference(SpectacularSwaggerSplitView):
    content_negotiation_class = DefaultContentNegotiation
    url_name = "schema"

    def finalize_response(self, request: Request, response: Response, *args: Any, **kw: Any) -> Any:
        # Swagger UI styles its elements inline.
        policy = CONTENT_SECURITY_POLICY.replace("style-src", "style-src 'unsafe-inline'")
        response["Content-Security-Policy"] = policy
        return super().finalize_response(request, response, *args, **kw)

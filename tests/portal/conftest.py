import pytest
from django.test import Client


@pytest.fixture
def sign_in():
    """A client that has followed this caller's link."""

    def follow(api, client=None):
        client = client or Client()
        assert client.post(api.post("portal-links")["url"]).url == "/me/"
        return client

    return follow


@pytest.fixture
def me(api, sign_in):
    return sign_in(api)

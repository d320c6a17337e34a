"""Random secrets that are shown once and stored as digests."""

import hashlib
import secrets


def new_token() -> str:
    return secrets.token_urlsafe(32)


def digest(token: str) -> str:
    # 256 random bits cannot be guessed, so a slow password hash would only cost time.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()

"""The key of an encrypted archive: 32 random bytes, written in URL-safe Base64."""

import base64
import os
import re
import secrets

VARIABLE = "AGENTSCOPE_SITE_KEY"
_KEY_BYTES = 32
_WRITTEN_KEY = re.compile(r"[A-Za-z0-9_-]{43}")


class SiteKeyError(Exception):
    """Its message never holds the key."""


def new_key() -> str:
    return secrets.token_urlsafe(_KEY_BYTES)


def key_from_environment() -> str:
    """The key as links carry it, without padding."""
    key = os.environ.get(VARIABLE, "").strip().rstrip("=")
    if not key:
        raise SiteKeyError(f"the archive is encrypted, but {VARIABLE} is not set. `init --encrypt` makes a key")
    if not _WRITTEN_KEY.fullmatch(key):
        raise SiteKeyError(f"{VARIABLE} should be 32 random bytes in URL-safe Base64 (43 characters), not a password")
    return key


def key_bytes(key: str) -> bytes:
    return base64.urlsafe_b64decode(f"{key}=")

"""AES-256-GCM under the site's key. `assets/cipher.js` is the other half."""

import hmac

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from agentscope_site.site_key import key_bytes

_NONCE_BYTES = 12
_NAME_BYTES = 12


class Cipher:
    def __init__(self, key: str) -> None:
        self._aes = AESGCM(_key_for("content", key))
        self._nonce_key = _key_for("nonces", key)
        self._name_key = _key_for("names", key)

    def encrypt(self, data: bytes, path: str) -> bytes:
        """The nonce, the ciphertext and the tag.

        The nonce is a keyed hash of `data`, so that builds repeat exactly and yet no two texts share one.
        With `path` in it, nobody can tell that two files are equal.
        """
        nonce = hmac.digest(self._nonce_key, path.encode() + b"\0" + data, "sha256")[:_NONCE_BYTES]
        return nonce + self._aes.encrypt(nonce, data, None)

    def hidden_name(self, name: str) -> str:
        """Names hold checksums of clear text. A new key also gives new names, which no browser has cached."""
        return hmac.digest(self._name_key, name.encode(), "sha256")[:_NAME_BYTES].hex()


def _key_for(purpose: str, key: str) -> bytes:
    return HKDF(SHA256(), length=32, salt=None, info=f"agentscope-site {purpose}".encode()).derive(key_bytes(key))

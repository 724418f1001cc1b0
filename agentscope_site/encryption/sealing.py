"""Turns an archive's files into their encrypted forms. Paths are relative to the site's root."""

import base64
import hashlib
import json
import posixpath
import zlib
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from agentscope_site.encryption.cipher import Cipher
from agentscope_site.rendering.assets import BUNDLES, bundle_path
from agentscope_site.site_key import key_from_environment

# What the theme shows until the page is opened.
TITLE = "Encrypted"

_FOLDER = Path(__file__).parent
_SCRIPTS = ("cipher.js", "keys.js", "unlock.js")
# As `rendering.page.data_script` writes them.
_DATA_OPENING, _DATA_CLOSING = b'AgentScope.deliver("', b'")'
_GZIP = 31


class Sealer:
    def __init__(self, key: str, archive_path: str) -> None:
        self._cipher, self._archive_path = Cipher(key), archive_path
        env = Environment(loader=FileSystemLoader(_FOLDER), autoescape=True, undefined=StrictUndefined)
        self._lock, self._document = (env.get_template(f"templates/{name}.html") for name in ("lock", "document"))
        script = "".join((_FOLDER / "assets" / name).read_text(encoding="utf-8") for name in _SCRIPTS).encode()
        self._script_name = f"assets/unlock.{hashlib.sha256(script).hexdigest()[:10]}.js"
        self.assets = {self._script_name: b'"use strict";\n' + script}  # by path in the archive's folder

    @classmethod
    def from_environment(cls, archive_path: str) -> "Sealer":
        return cls(key_from_environment(), archive_path)

    def body(self, path: str, title: str, html: bytes) -> bytes:
        """What goes into the theme's page in place of `html`."""
        return self._lock.render(self._page(path, title, html), title=TITLE).encode()

    def file(self, path: str, data: bytes) -> tuple[str, bytes]:
        """The path and content in place of a data file, or of a page that has no theme."""
        if path.endswith(".html"):
            return path, self._document.render(self._page(path, "", data), title=TITLE, is_document=True).encode()
        if not data.startswith(_DATA_OPENING):
            raise ValueError(f"{path} is of no kind that can be encrypted")
        packed = base64.b64decode(data[len(_DATA_OPENING) : -len(_DATA_CLOSING)])
        folder, name = posixpath.split(path)
        # With the folder's name in it, equal files of two runs do not get equal names.
        hidden_name = self._cipher.hidden_name(f"{posixpath.basename(folder)}/{name}")
        hidden_path = posixpath.join(folder, f"{hidden_name}.js")
        return hidden_path, _DATA_OPENING + self._encrypted(packed, path) + _DATA_CLOSING

    def _page(self, path: str, title: str, html: bytes) -> dict[str, object]:
        # Ciphertext cannot be compressed on its way, so it is done here.
        packed = zlib.compress(json.dumps(title).encode() + b"\n" + html, level=1, wbits=_GZIP)
        bundles = [bundle_path(bundle) for bundle in BUNDLES if bundle_path(bundle).encode() in html]
        return {
            "sealed": self._encrypted(packed, path).decode(),
            "archive": _way_to(self._archive_path, path.count("/")),
            "styles": [name for name in bundles if name.endswith(".css")] or [bundle_path("index.css")],
            "preloads": [name for name in bundles if name.endswith(".js")],
            "script": self._script_name,
        }

    def _encrypted(self, packed: bytes, path: str) -> bytes:
        return base64.b64encode(self._cipher.encrypt(packed, path))


@cache
def _way_to(archive_path: str, depth: int) -> str:
    """From a page so many folders deep. All but the home page lie in the archive's folder."""
    return "../" * (depth - archive_path.count("/") - 1) if depth else f"{archive_path}/"

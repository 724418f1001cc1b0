"""Receives the trace files that are dropped on a page, under `serve` only."""

import ipaddress
import re
import tempfile
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit
from wsgiref.types import WSGIEnvironment

from agentscope_site.plugin.import_folders import ImportFolders
from agentscope_site.plugin.uploads import Upload, keep, sort_out
from agentscope_site.settings import Settings

LIMIT_MB = 200
_DEEPEST = 8  # folders


class RefusalError(Exception):
    def __init__(self, status: HTTPStatus, cause: str) -> None:
        self.status, self.cause = status, cause


def require_local_page(environ: WSGIEnvironment) -> None:
    # The Host header counts too: another site can point a name of its own at loopback.
    host = environ.get("HTTP_HOST", "")
    is_local = _is_loopback(environ["REMOTE_ADDR"]) and _is_loopback(urlsplit(f"//{host}").hostname or "")
    is_ours = environ.get("HTTP_ORIGIN") == f"http://{host}" and environ.get("HTTP_X_AGENTSCOPE_IMPORT") == "1"
    if not is_local or (environ["REQUEST_METHOD"] != "GET" and not is_ours):
        raise RefusalError(HTTPStatus.FORBIDDEN, "Import works only from this site's own pages, on this computer.")


def take(
    environ: WSGIEnvironment, query: dict[str, list[str]], settings: Settings, folders: ImportFolders, base: Path
) -> dict[str, list[str]]:
    """The body is the files one after another, and the query has a `name` and, if there are several, a `size` each."""
    try:
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder).resolve()
            uploads = _receive(environ, query, scratch)
            found = sort_out(uploads, scratch, settings, folders.target, base)
            if not found.run_ids:
                raise RefusalError(HTTPStatus.UNPROCESSABLE_ENTITY, "\n".join(found.errors))
            keep(found.files, scratch, folders.make_target())
    except OSError as error:
        cause = f"Nothing could be saved in {folders.target}: {error.strerror}."
        raise RefusalError(HTTPStatus.CONFLICT, cause) from None
    return {"runs": found.run_ids} | ({"errors": found.errors} if found.errors else {})


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _receive(environ: WSGIEnvironment, query: dict[str, list[str]], scratch: Path) -> list[Upload]:
    names, sizes = query.get("name", ["trace"]), query.get("size", [environ.get("CONTENT_LENGTH", "")])
    if len(names) != len(sizes) or not all(size.isdecimal() for size in sizes):
        raise RefusalError(HTTPStatus.LENGTH_REQUIRED, "The request gives no length.")
    lengths = list(map(int, sizes))
    for name, length in zip(names, lengths, strict=True):
        if length > LIMIT_MB * 1_000_000:
            cause = f"{name}: it is over {LIMIT_MB} MB. Copy it into the traces folder instead."
            raise RefusalError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, cause)
    uploads = []
    for name, length in zip(names, lengths, strict=True):
        data = environ["wsgi.input"].read(length)
        if len(data) < length:
            raise RefusalError(HTTPStatus.BAD_REQUEST, "The upload was cut short.")
        uploads.append(Upload.save(name, _safe_path(name), data, scratch))
    return uploads


def _safe_path(name: str) -> Path:
    """A file from a dropped folder keeps its place in it, since a trace finds its companions by that."""
    parts = (re.sub(r"[^\w. -]", "_", part)[-100:].strip(". ") for part in re.split(r"[/\\]", name)[-_DEEPEST:])
    return Path(*(list(filter(None, parts)) or ["trace"]))

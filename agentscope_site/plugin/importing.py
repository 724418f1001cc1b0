"""The endpoint that takes trace files dropped on a page, under `serve` only."""

import filecmp
import ipaddress
import json
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from http import HTTPStatus
from itertools import count
from pathlib import Path
from urllib.parse import parse_qs, urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from agentscope_site.archive.runs import collect_runs
from agentscope_site.plugin.import_folders import ImportFolders
from agentscope_site.settings import Settings

ENDPOINT = "_import"
LIMIT_MB = 200


class _RefusalError(Exception):
    def __init__(self, status: HTTPStatus, cause: str) -> None:
        self.status, self.cause = status, cause


@dataclass(frozen=True)
class ImportApp:
    site: WSGIApplication
    # Asked on each request, because mkdocs.yml can change under `serve`.
    current: Callable[[], tuple[Settings, ImportFolders]]
    site_dir: Path
    mount_path: str

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        settings, folders = self.current()
        if environ["PATH_INFO"] != f"{self.mount_path}{settings.path}/{ENDPOINT}".encode().decode("latin-1"):
            return self.site(environ, start_response)
        query = {name: values[0] for name, values in parse_qs(environ["QUERY_STRING"]).items()}
        status = HTTPStatus.OK
        answer: dict[str, object]
        try:
            _require_local_page(environ)
            if environ["REQUEST_METHOD"] == "POST":
                answer = {"runs": _take(environ, _safe_name(query.get("name", "")), settings, folders)}
            else:
                run_id = re.sub(r"[^0-9a-f-]", "_", query.get("run", "_"))[:80]
                is_ready = (self.site_dir / settings.path / run_id / "index.html").is_file()
                answer = {"ready": is_ready, "folder": str(folders.target)}
        except _RefusalError as refusal:
            status, answer = refusal.status, {"error": refusal.cause}
        except OSError as error:
            status, answer = HTTPStatus.CONFLICT, {"error": f"The file could not be saved: {error.strerror}."}
        headers = [("Content-Type", "application/json"), ("Cache-Control", "no-store")]
        start_response(f"{status.value} {status.phrase}", headers)
        return [json.dumps(answer).encode()]


def _require_local_page(environ: WSGIEnvironment) -> None:
    # The Host header counts too: another site can point a name of its own at loopback.
    host = environ.get("HTTP_HOST", "")
    is_local = _is_loopback(environ["REMOTE_ADDR"]) and _is_loopback(urlsplit(f"//{host}").hostname or "")
    is_ours = environ.get("HTTP_ORIGIN") == f"http://{host}" and environ.get("HTTP_X_AGENTSCOPE_IMPORT") == "1"
    if not is_local or (environ["REQUEST_METHOD"] != "GET" and not is_ours):
        raise _RefusalError(HTTPStatus.FORBIDDEN, "Import works only from this site's own pages, on this computer.")


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _safe_name(name: str) -> str:
    return re.sub(r"[^\w. -]", "_", re.split(r"[/\\]", name)[-1])[-60:].strip(". ") or "trace"


def _take(environ: WSGIEnvironment, name: str, settings: Settings, folders: ImportFolders) -> list[str]:
    length = environ.get("CONTENT_LENGTH", "")
    if not length.isdecimal():
        raise _RefusalError(HTTPStatus.LENGTH_REQUIRED, "The request gives no length.")
    if int(length) > LIMIT_MB * 1_000_000:
        cause = f"The file is over {LIMIT_MB} MB. Copy it into the traces folder instead."
        raise _RefusalError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, cause)
    with tempfile.TemporaryDirectory() as scratch:
        upload = Path(scratch, name)
        if upload.write_bytes(environ["wsgi.input"].read(int(length))) < int(length):
            raise _RefusalError(HTTPStatus.BAD_REQUEST, "The upload was cut short.")
        found = collect_runs([upload], settings)
        if not found:
            causes = [f"line {p.line}: {p.message}" if p.line else p.message for p in found.problems]
            raise _RefusalError(HTTPStatus.UNPROCESSABLE_ENTITY, causes[0] if causes else "It holds no run.")
        _keep(upload, folders.make_target())
        return [run.id for run in found]


def _keep(upload: Path, folder: Path) -> None:
    """Copies `upload` into `folder` under a name that is free, unless the same file is there already."""
    stem, dot, suffixes = upload.name.partition(".")
    for number in count(1):
        target = folder / (upload.name if number == 1 else f"{stem}-{number}{dot}{suffixes}")
        try:
            with target.open("xb") as copy, upload.open("rb") as original:
                shutil.copyfileobj(original, copy)
            return
        except FileExistsError:
            if target.is_file() and filecmp.cmp(upload, target, shallow=False):
                return

"""Answers for the archive under `serve`, from memory. All other requests go on to MkDocs."""

import json
import mimetypes
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from http import HTTPStatus
from pathlib import Path
from urllib.parse import parse_qs, quote
from wsgiref.types import StartResponse, WSGIEnvironment

from mkdocs.livereload import LiveReloadServer

from agentscope_site.archive.entries import PAGE
from agentscope_site.archive.following import Follower
from agentscope_site.archive.served import ServedFiles
from agentscope_site.archive.site import Site
from agentscope_site.plugin import importing
from agentscope_site.plugin.failures import explained
from agentscope_site.plugin.import_folders import ImportFolders
from agentscope_site.plugin.shell import IMPORT_ENDPOINT, LIVE_ENDPOINT, missing_run_page, with_live_state
from agentscope_site.settings import Settings

_RUN_PAGE = re.compile(r"[0-9a-f][0-9a-f-]{11,63}/index\.html")


@dataclass(frozen=True)
class _Response:
    status: HTTPStatus
    content_type: str = "text/plain"
    body: bytes = b""
    headers: list[tuple[str, str]] = field(default_factory=list)

    @classmethod
    def json(cls, value: object, status: HTTPStatus = HTTPStatus.OK) -> "_Response":
        return cls(status, "application/json", json.dumps(value).encode())


class ArchiveApp:
    def __init__(
        self, server: LiveReloadServer, follower: Follower, project: Callable[[], tuple[Settings, ImportFolders, Path]]
    ) -> None:
        """`project` is asked on each request, because mkdocs.yml can change under `serve`."""
        self._server, self._follower, self._project = server, follower, project
        self._files = ServedFiles()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"].encode("latin-1").decode(errors="replace")
        mount = self._server.mount_path
        response = self._respond(path.removeprefix(mount), environ) if path.startswith(mount) else None
        if response is None:
            return self._server.serve_request(environ, start_response)
        headers = [("Content-Type", response.content_type), ("Content-Length", str(len(response.body)))]
        headers += [("Cache-Control", "no-cache"), *response.headers]
        start_response(f"{response.status.value} {response.status.phrase}", headers)
        return [response.body]

    def _respond(self, path: str, environ: WSGIEnvironment) -> _Response | None:
        folder = f"{self._project()[0].path}/"
        name = _file_name(path)
        if name == folder + IMPORT_ENDPOINT:
            return self._import(environ)
        if name != PAGE and not name.startswith(folder):
            return None
        site = self._follower.site()
        if site is None:
            cause = f"The archive could not be built: {self._failure()}"
            return _Response(HTTPStatus.INTERNAL_SERVER_ERROR, body=cause.encode()) if name != PAGE else None
        if name == folder + LIVE_ENDPOINT:
            page = parse_qs(environ["QUERY_STRING"]).get("page", [""])[0]
            return _Response.json(self._state(site, page))
        if self._files.has(site, f"{name}/{PAGE}"):
            address = quote(f"{self._server.mount_path}{name}/") + "?" + environ["QUERY_STRING"]
            return _Response(HTTPStatus.FOUND, headers=[("Location", address.rstrip("?"))])
        is_run_page = _RUN_PAGE.fullmatch(name.removeprefix(folder)) and not Path(self._server.root, name).exists()
        return self._run_page(site, name) if is_run_page else self._file(site, name)

    def _file(self, site: Site, name: str) -> _Response | None:
        data = self._files.get(site, name)
        if data is None:
            return None
        if name.endswith(".html"):
            return _Response(HTTPStatus.OK, "text/html", with_live_state(data, self._state(site, name)))
        return _Response(HTTPStatus.OK, mimetypes.types_map.get(Path(name).suffix, "text/plain"), data)

    def _run_page(self, site: Site, name: str) -> _Response:
        if not self._files.has(site, name):
            site = self._follower.catch_up() or site
        if found := self._file(site, name):
            return found
        return _Response(
            HTTPStatus.NOT_FOUND, "text/html", with_live_state(missing_run_page(site), self._state(site, name))
        )

    def _state(self, site: Site, page: str) -> dict[str, object]:
        """What an open page asks for every second; see `live.js`."""
        archive = site.archive
        return {
            "page": page,
            "version": self._files.version(site, page),
            "look": site.look,
            "traces": archive.traces,
            "unread": archive.unread,
            "failure": self._failure(),
        }

    def _failure(self) -> str | None:
        error = self._follower.failure
        if isinstance(error, OSError):
            return explained(error)
        return "the server’s log says why" if error else None

    def _import(self, environ: WSGIEnvironment) -> _Response:
        settings, folders, base = self._project()
        query = parse_qs(environ["QUERY_STRING"])
        try:
            importing.require_local_page(environ)
            if environ["REQUEST_METHOD"] == "POST":
                return _Response.json(importing.take(environ, query, settings, folders, base))
        except importing.RefusalError as refusal:
            return _Response.json({"error": refusal.cause}, refusal.status)
        page = f"{settings.path}/{query.get('run', [''])[0]}/{PAGE}"
        return _Response.json({"folder": str(folders.target), **self._readiness(page)})

    def _readiness(self, page: str) -> dict[str, object]:
        site = self._follower.catch_up()
        if site and self._files.has(site, page):
            return {"ready": True}
        if site and site.archive.unread and not self._failure():
            return {"ready": False}
        cause = self._failure() or "the index lists what could not be read"
        return {"ready": False, "error": f"The file is saved, but its run is not in the archive: {cause}."}


def _file_name(path: str) -> str:
    return path + PAGE if path.endswith("/") or not path else path

"""GitHub's REST API: paging, rate limits, and a token that goes to one origin only. Only `host` may use it."""

import math
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from functools import cached_property
from time import monotonic
from typing import Any
from urllib.parse import urlsplit

import httpx

from agentscope_site import __version__
from agentscope_site.publishing.errors import GitHubError
from agentscope_site.publishing.git import Remote

PUBLIC_SERVER, PUBLIC_API = "https://github.com", "https://api.github.com"
_MOST_TRIES = 4
_LONGEST_WAIT_S = 300
_MOST_PAGES = 100
_TIMEOUT_S = 30


def server_url() -> str:
    return (os.environ.get("GITHUB_SERVER_URL") or PUBLIC_SERVER).rstrip("/")


def api_url() -> str:
    usual = PUBLIC_API if server_url() == PUBLIC_SERVER else f"{server_url()}/api/v3"
    return (os.environ.get("GITHUB_API_URL") or usual).rstrip("/")


def repository_at(remote: Remote) -> str | None:
    """`owner/name`, if the remote is on our GitHub server."""
    on_server = remote.host and remote.host.removeprefix("ssh.") == urlsplit(server_url()).hostname
    return remote.path if on_server and remote.path.count("/") == 1 else None


def environment_token() -> str | None:
    return (os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip() or None


def user_token() -> str | None:
    """The environment's token, or else the one that the user gave the GitHub CLI for this server."""
    if (token := environment_token()) or os.environ.get("GITHUB_API_URL") or not shutil.which("gh"):
        return token
    command = ["gh", "auth", "token", "--hostname", urlsplit(server_url()).netloc]
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=5).stdout.strip() or None
    except subprocess.TimeoutExpired:  # it is waiting for a locked keyring
        return None


def identity_token() -> str:
    """The job's proof of which workflow and environment it runs in."""
    address, token = (os.environ.get(f"ACTIONS_ID_TOKEN_REQUEST_{name}") for name in ("URL", "TOKEN"))
    if not address or not token:
        raise GitHubError("the job needs `id-token: write`")
    try:
        response = httpx.get(address, headers={"Authorization": f"Bearer {token}"}, timeout=_TIMEOUT_S)
        return str(response.raise_for_status().json()["value"])
    except (httpx.HTTPError, ValueError, KeyError) as error:
        raise GitHubError(f"GitHub gave the job no identity token ({type(error).__name__})") from None


class RestApi:
    """A path is relative to the repository, unless it starts with a slash. `deadline` is on the monotonic clock."""

    def __init__(self, repository: str, token: str | None, deadline: float) -> None:
        self.repository, self.token, self._deadline = repository, token, deadline
        self._last_write = 0.0
        self.requests_left = math.inf  # this hour, as of the last answer. An Enterprise Server may have no limit

    @cached_property
    def _client(self) -> httpx.Client:
        headers = {"Accept": "application/vnd.github+json", "User-Agent": f"agentscope-site/{__version__}"}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        # httpx drops the Authorization header on a redirect to another origin.
        return httpx.Client(headers=headers, timeout=_TIMEOUT_S, follow_redirects=True)

    def get(self, path: str, **query: Any) -> Any:
        return _json(self._request("GET", self._url(path), params=query))

    def find(self, path: str) -> Any:
        """None where there is no such thing, or none that we may see."""
        try:
            return self.get(path)
        except GitHubError as error:
            if error.status == 404:
                return None
            raise

    def items(self, path: str, key: str | None = None, **query: Any) -> Iterator[Any]:
        """Every item of a list. `key` names the list where the answer wraps it in an object."""
        url = httpx.URL(self._url(path), params={"per_page": 100, **query})
        for _ in range(_MOST_PAGES):
            response = self._request("GET", str(url))
            yield from _json(response)[key] if key else _json(response)
            if "next" not in response.links:
                return
            following = url.join(response.links["next"]["url"])
            if (following.scheme, following.netloc) != (url.scheme, url.netloc):
                raise GitHubError(f"the next page of {path} is on another host, which gets no token", 400)
            url = following

    def write(self, method: str, path: str, **body: Any) -> Any:
        """The answer, or None where it is empty."""
        response = self._request(method, self._url(path), json=body)
        return _json(response) if response.content else None

    def pace(self) -> None:
        """GitHub asks for a second between the writes of a series."""
        time.sleep(max(0.0, self._last_write + 1 - time.time()))
        self._last_write = time.time()

    def download(self, path: str, limit: int) -> bytes | None:
        """None if there are more than `limit` bytes."""
        data = bytearray()
        try:
            with self._client.stream("GET", self._url(path)) as response:
                if not response.is_success:
                    raise GitHubError(f"GitHub answered {response.status_code} to GET {path}", response.status_code)
                for chunk in response.iter_bytes():
                    data += chunk
                    if len(data) > limit:
                        return None
        except httpx.HTTPError as error:
            raise GitHubError(f"GET {path} broke off ({type(error).__name__})") from None
        return bytes(data)

    def _url(self, path: str) -> str:
        return api_url() + (path if path.startswith("/") else f"/repos/{self.repository}/{path}".rstrip("/"))

    def _request(self, method: str, url: str, **options: Any) -> httpx.Response:
        tries = 0
        options = {name: value for name, value in options.items() if value}
        while True:
            tries += 1
            timeout = min(_TIMEOUT_S, self._deadline - monotonic())
            if timeout <= 0:
                raise GitHubError(f"the time limit was reached before {api_url()} answered")
            try:
                response = self._client.request(method, url, timeout=timeout, **options)
            except httpx.HTTPError as error:
                failure, wait = GitHubError(f"no answer from {api_url()} ({type(error).__name__})"), None
            else:
                if (left := response.headers.get("x-ratelimit-remaining", "")).isdecimal():
                    self.requests_left = int(left)
                if response.is_success:
                    return response
                wait = _rate_limit_wait(response, tries)
                failure = _failure(response, limited=wait is not None)
            # A POST that got no answer may have taken effect, so only its caller can repeat it.
            if failure.status is None and method != "POST":
                wait = tries
            if wait is None or wait > min(_LONGEST_WAIT_S, self._deadline - monotonic()) or tries == _MOST_TRIES:
                raise failure
            time.sleep(wait)


def _json(response: httpx.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        raise GitHubError(f"{api_url()} did not answer in JSON: check GITHUB_API_URL", response.status_code) from None


def _failure(response: httpx.Response, *, limited: bool) -> GitHubError:
    request = f"{response.request.method} {response.request.url.path}"
    if limited:
        return GitHubError(f"GitHub's rate limit stopped {request}: try again later", 429)
    message = f"GitHub answered {response.status_code} to {request}: {' '.join(response.text[:200].split())}"
    return GitHubError(message, None if response.is_server_error else response.status_code)


def _rate_limit_wait(response: httpx.Response, tries: int) -> float | None:
    """How long to wait, or None if this is no rate limit."""
    headers = response.headers
    if response.status_code not in (403, 429):
        return None
    if headers.get("retry-after", "").isdecimal():
        return int(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
        return max(1.0, int(headers["x-ratelimit-reset"]) - time.time())
    if response.status_code == 429 or "rate limit" in response.text.lower():
        return 60.0 * 2.0 ** (tries - 1)
    return None

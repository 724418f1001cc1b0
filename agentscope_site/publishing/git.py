"""Runs git, and finds out how the user's repository reaches a remote."""

import base64
import os
import re
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from urllib.parse import urlsplit

from agentscope_site.publishing.errors import PublishingError

# What a temporary repository needs to reach a remote as the user's does. Hooks and signing are left behind.
_CARRIED_OVER = r"^(https?\.|credential\.|ssh\.|protocol\.|safe\.|core\.(sshcommand|askpass)$|user\.(name|email)$)"
_SCP_LIKE = re.compile(r"(?:[^/@:]+@)?([^/:]{2,}):(?!//)(.*)")
_PROGRESS = re.compile(r"(remote: )?(\w+ing (objects|deltas): +\d|Delta compression|Total \d)")
LONGEST_SILENCE_S = 30
REMOTE_NAME = "archive"  # in a temporary repository


class GitError(PublishingError):
    pass


class NoAnswerError(PublishingError):
    """Asking again would only wait as long again."""


def git(*arguments: str, stdin: bytes = b"", cwd: Path | None = None, env: Mapping[str, str] | None = None) -> bytes:
    with _start(arguments, cwd, env, stdout=subprocess.PIPE) as process:
        output, errors = process.communicate(stdin)
    _check(arguments[0], process.returncode, errors)
    return output


def transfer(command: str, *arguments: str, stdin: bytes = b"", env: Mapping[str, str], deadline: float) -> None:
    """A fetch or push. It may be slow, but not silent for long, nor go on past `deadline` on the monotonic clock."""
    process = _start([command, "--progress", *arguments], None, env, stdout=subprocess.DEVNULL)
    chunks: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_converse, args=(process, stdin, chunks), daemon=True).start()
    errors = bytearray()
    try:
        while chunk := chunks.get(timeout=min(LONGEST_SILENCE_S, max(0, deadline - time.monotonic()))):
            errors += chunk
    except Empty:
        # A shared SSH connection keeps the pipe open after git has ended.
        if process.poll() is None:
            process.terminate()
            process.wait()
            is_late = time.monotonic() >= deadline
            cause = "the time limit was reached" if is_late else f"the remote sent nothing for {LONGEST_SILENCE_S} s"
            raise NoAnswerError(f"git {command} was stopped: {cause}") from None
    _check(command, process.wait(), bytes(errors))


def _start(
    arguments: Sequence[str], cwd: Path | None, env: Mapping[str, str] | None, stdout: int
) -> subprocess.Popen[bytes]:
    environment = {**(os.environ if env is None else env), "LC_ALL": "C"}
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(["git", *arguments], stdin=pipe, stdout=stdout, stderr=pipe, cwd=cwd, env=environment)
    except FileNotFoundError:
        raise GitError("git is not installed") from None


def _converse(process: subprocess.Popen[bytes], stdin: bytes, chunks: SimpleQueue[bytes]) -> None:
    """Hands over what git writes to stderr as it comes, and an empty chunk at the end."""
    assert process.stdin and process.stderr
    with suppress(BrokenPipeError), process.stdin:
        process.stdin.write(stdin)
    with process.stderr:
        while chunk := os.read(process.stderr.fileno(), 65_536):
            chunks.put(chunk)
    chunks.put(b"")


def _check(command: str, exit_code: int, errors: bytes) -> None:
    if exit_code == 0:
        return
    lines = [line for line in errors.decode(errors="replace").splitlines() if not _PROGRESS.match(line)]
    if exit_code < 0:
        lines.append(signal.strsignal(-exit_code) or f"signal {-exit_code}")
    message = re.sub(r"(?<=://)[^/@\s]+@", "", "\n".join(lines).strip())
    raise GitError(f"git {command} failed: {message or f'exit code {exit_code}'}")


def ask_git(*arguments: str) -> str | None:
    """An answer about the current repository, or None where there is none."""
    try:
        return os.fsdecode(git(*arguments)).strip() or None
    except GitError:
        return None


@dataclass(frozen=True)
class Remote:
    name: str  # as the user gave it
    url: str

    @classmethod
    def find(cls, name: str) -> "Remote":
        """`name` is a remote of the current repository, an address or a folder."""
        named = ask_git("remote", "get-url", "--push", "--", name)
        remote = cls(name, named or ask_git("ls-remote", "--get-url", "--", name) or name)
        if remote.host or remote.url.startswith("file://"):
            return remote
        top = ask_git("rev-parse", "--show-toplevel") if named else None
        folder = Path(top or ".", Path(remote.url).expanduser()).resolve()
        if not folder.exists():
            raise PublishingError(f'"{name}" is not a git remote here: run this in your repository, or pass --remote')
        return cls(name, str(folder))

    @property
    def host(self) -> str | None:
        """None for a folder on this machine."""
        return self._parts[0]

    @property
    def path(self) -> str:
        return self._parts[1].strip("/").removesuffix(".git")

    @property
    def label(self) -> str:
        """For messages: an address may hold a password."""
        return f"{self.host}/{self.path}" if self.host else self.url

    @property
    def _parts(self) -> tuple[str | None, str]:
        if match := _SCP_LIKE.fullmatch(self.url):
            return match[1].lower(), match[2]
        address = urlsplit(self.url)
        return address.hostname, address.path

    def git_config(self, token: str | None) -> list[tuple[str, str]]:
        listing = ask_git("config", "--null", "--get-regexp", _CARRIED_OVER) or ""
        entries = (entry.partition("\n") for entry in listing.split("\0") if entry)
        config = [(key, value if separator else "true") for key, separator, value in entries]
        if token and self.url.startswith("https://"):
            header = "Authorization: Basic " + base64.b64encode(f"x-access-token:{token}".encode()).decode()
            key = f"http.{self.url}.extraheader"
            config += [(key, ""), (key, header)]  # the empty value drops a header that a checkout left
        return [*config, (f"remote.{REMOTE_NAME}.url", self.url)]

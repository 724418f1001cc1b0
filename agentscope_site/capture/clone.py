"""The clone that a command runs in, and what its developer agreed to."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from agentscope_site.publishing.errors import PublishingError
from agentscope_site.publishing.git import ask_git


class Consent(BaseModel):
    """Fixed by `enable`, so that no later commit can send a developer's sessions elsewhere."""

    remote: str
    branch: str
    public_traces: bool
    config: Path | None  # holds the team's redaction on a branch that has no mkdocs.yml

    def covers(self, pushed_to: Sequence[str]) -> bool:
        """`pushed_to` is a remote's name and address. A push to a backup or a host for deploys shares no code."""
        teams = {"origin", ask_git("remote", "get-url", "origin"), self.remote}
        return not pushed_to or not teams.isdisjoint(pushed_to)


@dataclass(frozen=True)
class Clone:
    top: Path  # of the current work tree
    git_folder: Path  # which all its work trees share

    @classmethod
    def find(cls) -> "Clone":
        answer = ask_git("rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir")
        if not answer:
            raise PublishingError("this folder is in no git repository")
        top, git_folder = answer.splitlines()
        return cls(Path(top), Path(git_folder))

    @property
    def own_folder(self) -> Path:
        """Ours alone. Capture is on while it holds the script that the hook calls."""
        return self.git_folder / "agentscope"

    @property
    def _consent_file(self) -> Path:
        return self.own_folder / "consent.json"

    def consent(self) -> Consent | None:
        return Consent.model_validate_json(self._consent_file.read_bytes()) if self._consent_file.exists() else None

    def record(self, consent: Consent) -> None:
        self.own_folder.mkdir(exist_ok=True)
        self._consent_file.write_text(consent.model_dump_json(indent=2), encoding="utf-8")

    def forget(self) -> None:
        if self.own_folder.exists():
            shutil.rmtree(self.own_folder)

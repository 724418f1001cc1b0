"""What a clone has sent, and what it still has to."""

from contextlib import suppress

from pydantic import BaseModel, ValidationError

from agentscope_site.capture.clone import Clone

_NAME = "ledger.json"
_MOST_WAITING = 20


class Commits(BaseModel):
    branch: str
    revisions: str  # as `review` takes them


class Ledger(BaseModel):
    sent: set[str] = set()  # sessions, by their stamps
    waiting: list[Commits] = []  # pushed, while their sessions could not be sent

    @classmethod
    def of(cls, clone: Clone) -> "Ledger":
        """A lost one costs nothing but sending again."""
        with suppress(OSError, ValidationError):
            return cls.model_validate_json((clone.own_folder / _NAME).read_bytes())
        return cls()

    def wait_for(self, commits: Commits) -> None:
        if commits not in self.waiting:
            self.waiting = [*self.waiting, commits][-_MOST_WAITING:]

    def save(self, clone: Clone) -> None:
        (clone.own_folder / _NAME).write_text(self.model_dump_json(), encoding="utf-8")

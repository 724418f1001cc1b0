"""The stored runs that may bear on a diff."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from agentscope_site.publishing import layout
from agentscope_site.publishing.branch import Branch
from agentscope_site.publishing.index import Index
from agentscope_site.review import footprints
from agentscope_site.review.diff import Diff
from agentscope_site.sources.items import HeldItem, Item

_MOST_UNREADABLE = 3


@dataclass(frozen=True)
class _StoredItem(HeldItem):
    branch: Branch

    def fetch(self) -> bytes:
        return self.branch.read(self.label) or b""


def candidate_items(branch: Branch, index: Index, diff: Diff, linked: Iterable[str] = ()) -> list[Item]:
    """Those that the index suggests, and the `linked` ids. They can be read while the branch is open."""
    run_ids = {*footprints.candidates(diff, index.lookup), *linked}
    # Nothing tells what an unreadable run wrote, so reading it must put its problem into the review.
    paths = {*map(layout.run_path, run_ids), *index.unreadable()[:_MOST_UNREADABLE]}
    branch.download(paths)
    return [_item(branch, path) for path in sorted(paths) if path in branch.paths]


def _item(branch: Branch, path: str) -> Item:
    version = branch.paths[path]
    return _StoredItem(Path(path), label=path, named=True, version=version, listed_size=0, listed_time=0, branch=branch)

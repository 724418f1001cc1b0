"""The index on the archive branch, by which a review finds its runs without reading the others.

index/<version>/keys/<2 hex>/<1 hex>     a line for each run with keys that start so: its footprint, cut down to them
index/<version>/seen/<2 hex>/<14 hex>    the stored file with this object id is in the index

A key's first three digits come from a file's name, so a run or a diff touches about one shard for each of its files.
Older releases store runs without indexing them. Those have no mark in `seen`, and are read until a writer catches up.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from pydantic import ValidationError

from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.publishing import layout
from agentscope_site.publishing.branch import Branch, Changes, object_id
from agentscope_site.publishing.errors import PublishingError
from agentscope_site.publishing.packing import unpack
from agentscope_site.review import footprints
from agentscope_site.review.footprints import Footprint

_KEYS, _SEEN = f"index/{footprints.VERSION}/keys", f"index/{footprints.VERSION}/seen"


class Index:
    def __init__(self, branch: Branch, trust: TrustSettings) -> None:
        self._branch, self._trust = branch, trust
        self._computed: dict[str, Footprint | None] = {}  # by object id; None for a file that cannot be read

    def lookup(self, keys: set[str]) -> Iterable[Footprint]:
        """The footprints that share any of these keys, cut down to them."""
        shards = self._branch.read_each(sorted({_shard_path(key) for key in keys}))
        indexed = (row for _, content in shards for row in _rows(content))
        found: dict[str, Footprint] = {}
        for each in (*indexed, *filter(None, self._unindexed().values())):
            if shared := keys.intersection(each.keys):
                earlier = found[each.id].keys if each.id in found else ()
                found[each.id] = each.model_copy(update={"keys": sorted(shared.union(earlier))})
        return found.values()

    def unreadable(self) -> list[str]:
        """The paths of stored runs that no lookup can find, as they are damaged or of a newer format."""
        blobs = {blob for blob, footprint in self._unindexed().items() if footprint is None}
        return [path for path in layout.run_paths(self._branch) if self._branch.paths[path] in blobs] if blobs else []

    def catching_up(self) -> Changes:
        """Indexes the runs that are stored without."""
        return self._adding(self._unindexed(), forgotten=())

    def following(self, files: Mapping[str, bytes], forgotten: Collection[str] = ()) -> Changes:
        """What must change along with these run files. No key of the earlier copies of `forgotten` runs stays."""
        replaced = (_seen_path(self._branch.paths[path]) for path in files if path in self._branch.paths)
        new = {object_id(content): self._footprint(content) for content in files.values()}
        return {**{path: None for path in replaced if path in self._branch.paths}, **self._adding(new, forgotten)}

    def _unindexed(self) -> dict[str, Footprint | None]:
        paths = self._branch.paths
        blobs = {paths[path]: path for path in layout.run_paths(self._branch) if _seen_path(paths[path]) not in paths}
        for _, content in self._branch.read_each(path for blob, path in blobs.items() if blob not in self._computed):
            self._footprint(content)
        return {blob: self._computed[blob] for blob in blobs}

    def _footprint(self, content: bytes) -> Footprint | None:
        blob = object_id(content)
        if blob not in self._computed:
            try:
                self._computed[blob] = footprints.footprint(unpack(content), self._trust)
            except PublishingError:
                self._computed[blob] = None
        return self._computed[blob]

    def _adding(self, by_blob: Mapping[str, Footprint | None], forgotten: Collection[str]) -> Changes:
        readable = {blob: footprint for blob, footprint in by_blob.items() if footprint}
        new_rows = _by_shard(readable.values())
        touched = {*new_rows, *(self._branch.under(_KEYS) if forgotten else ())}
        stored = dict(self._branch.read_each(touched))
        changes: dict[str, bytes | None] = {_seen_path(blob): b"" for blob in readable}
        for path in touched:
            rows = {row.id: row for row in _rows(stored.get(path, b"")) if row.id not in forgotten}
            rows |= {row.id: row for row in new_rows.get(path, ())}
            content = "".join(row.model_dump_json() + "\n" for row in rows.values()).encode()
            if content != stored.get(path):
                changes[path] = content or None
        return changes


def _by_shard(whole: Iterable[Footprint]) -> dict[str, list[Footprint]]:
    rows: dict[str, list[Footprint]] = defaultdict(list)
    for footprint in whole:
        keys: dict[str, list[str]] = defaultdict(list)
        for key in footprint.keys:
            keys[_shard_path(key)].append(key)
        for path, some in keys.items():
            rows[path].append(footprint.model_copy(update={"keys": some}))
    return rows


def _rows(shard: bytes) -> Iterator[Footprint]:
    for line in shard.splitlines():
        try:
            yield Footprint.model_validate_json(line)
        except ValidationError:
            raise PublishingError("the archive's index is damaged: delete the folder `index` from its branch") from None


def _shard_path(key: str) -> str:
    return f"{_KEYS}/{key[:2]}/{key[2]}"


def _seen_path(blob: str) -> str:
    return f"{_SEEN}/{blob[:2]}/{blob[2:16]}"

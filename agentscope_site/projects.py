"""One repository is one project, though its runs lie in clones and work trees with other names.

A run alone may know only its folder. The other runs of an archive can tell which repository that folder belongs to.
"""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Sequence

from pydantic import BaseModel

from agentscope_site.model import Run, is_absolute

_FILES_KEPT = 12


class Workplace(BaseModel):
    """What one run says about where it worked."""

    project: str | None = None
    checkout: str | None = None
    names_repository: bool = False
    # A folder that is named after its branch is a work tree, and its name says nothing of the repository.
    named_after_branch: bool = False
    # The git repository whose refs hold the run.
    kept_in: str | None = None
    files: list[str] = []

    @classmethod
    def of(cls, run: Run) -> "Workplace":
        return cls(
            project=run.project,
            checkout=run.checkout,
            names_repository=bool(run.origin.repository),
            named_after_branch=_is_named_after_branch(run),
            kept_in=run.source.rpartition("#")[0] if run.source.startswith("git:") else None,
            files=_telling_files(run),
        )


def project_names(places: Sequence[Workplace]) -> list[str | None]:
    """The project of each place."""
    repositories = _repositories_by_checkout(places)
    names = [
        place.project if place.names_repository else repositories.get(place.checkout, place.project) for place in places
    ]
    usual = _usual_projects(places, names)
    names = [name or usual.get(place.kept_in) for place, name in zip(places, names, strict=True)]
    strays = {
        place.checkout
        for place, name in zip(places, names, strict=True)
        if place.named_after_branch or name != usual.get(place.kept_in, name)
    }
    strays -= {None, *repositories}
    homes = _homes(strays, places, names) if strays else {}
    return [homes.get(place.checkout, name) for place, name in zip(places, names, strict=True)]


def _usual_projects(places: Sequence[Workplace], names: list[str | None]) -> dict[str | None, str]:
    """For each git repository, the project of most of its runs. It may keep other projects' runs too."""
    counts: dict[str | None, Counter[str]] = defaultdict(Counter)
    for place, name in zip(places, names, strict=True):
        if place.kept_in and name:
            counts[place.kept_in][name] += 1
    return {repository: count.most_common(1)[0][0] for repository, count in counts.items()}


def _repositories_by_checkout(places: Sequence[Workplace]) -> dict[str | None, str | None]:
    """A folder that has held several repositories, as a container's `/workspace` does, stands for none."""
    seen: dict[str | None, set[str | None]] = defaultdict(set)
    for place in places:
        if place.names_repository and place.checkout:
            seen[place.checkout].add(place.project)
    return {checkout: names.pop() for checkout, names in seen.items() if len(names) == 1}


def _homes(strays: set[str | None], places: Sequence[Workplace], names: list[str | None]) -> dict[str | None, str]:
    """For each stray work tree or clone, the one project whose runs touched most of the same files."""
    stray_files: dict[str | None, set[str]] = defaultdict(set)
    projects_of_file: dict[str, set[str]] = defaultdict(set)
    for place, name in zip(places, names, strict=True):
        if place.checkout in strays and not place.names_repository:
            stray_files[place.checkout].update(place.files)
        elif name:
            for file in place.files:
                projects_of_file[file].add(name)
    homes = {}
    for checkout, files in stray_files.items():
        votes = Counter(name for file in files for name in projects_of_file[file])
        leaders = [name for name, shared in votes.items() if shared == max(votes.values())]
        if len(leaders) == 1:
            homes[checkout] = leaders[0]
    return homes


def _is_named_after_branch(run: Run) -> bool:
    folder, topic = posixpath.basename(run.checkout or ""), posixpath.basename(run.branch or "")
    return topic not in ("", "main", "master") and (folder == topic or folder.endswith((f"-{topic}", f".{topic}")))


def _telling_files(run: Run) -> list[str]:
    """Some files that it read or edited. Those at the top, such as README.md, are in every repository."""
    files: dict[str, None] = {}
    for step in run.walk():
        if step.tool and step.tool.kind in ("read", "edit") and step.tool.target:
            path = run.relative(step.tool.target, step.tool.cwd)
            if "/" in path and not is_absolute(path) and not path.startswith("."):
                files[path] = None
            if len(files) == _FILES_KEPT:
                break
    return list(files)

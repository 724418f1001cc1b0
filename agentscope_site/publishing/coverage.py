"""Which files of a pull request no recorded run changed."""

import posixpath
from collections.abc import Collection, Sequence
from pathlib import Path

from agentscope_site.model import Run, is_absolute, normal_path
from agentscope_site.publishing.host_records import PullFile, PullRequest
from agentscope_site.rendering.report import Report
from agentscope_site.rendering.report_comment import Coverage
from agentscope_site.settings import Settings
from agentscope_site.sources.places import is_plain


def pull_coverage(
    pull: PullRequest, files: Sequence[PullFile], reports: Sequence[Report], folders: Sequence[str]
) -> Coverage:
    """The traces themselves are no work of an agent."""
    names = {
        file.filename: {file.filename, file.previous_filename or file.filename}
        for file in files
        if not any(f"{file.filename}/".startswith(f"{folder}/") for folder in folders)
    }
    wanted = set().union(*names.values())
    touched: set[str] = set()
    for report in reports:
        touched |= _in_repository(report.run, [file.path for file in report.analysis.files], wanted)
    return Coverage(
        commit=pull.head.sha,
        files=len(names),
        untouched=[name for name, spellings in names.items() if not spellings & touched],
        unlisted=max(0, pull.changed_files - len(files)),
    )


def trace_folders(settings: Settings, root: Path) -> list[str]:
    """Where the repository at `root` keeps committed traces, as git names them."""
    paths = (path.resolve() for path in settings.traces if is_plain(path))
    return [path.relative_to(root).as_posix() for path in paths if path.is_relative_to(root)]


def _in_repository(run: Run, changed: Sequence[str], wanted: Collection[str]) -> set[str]:
    """A trace does not say where its repository's root was, so take the one folder that explains the most files.

    That is the run's folder or one above it. The highest wins a tie, since it matches the longest paths.
    """
    cwd = normal_path(run.cwd) if run.cwd else ""
    paths = [path if is_absolute(path) else normal_path(posixpath.join(cwd, path)) for path in changed]
    folders = [f"{cwd.rstrip('/')}/"] if cwd else list(filter(is_absolute, paths))
    roots = {"", *(folder[: end + 1] for folder in folders for end, sign in enumerate(folder) if sign == "/")}
    matches = (
        {path[len(root) :] for path in paths if path.startswith(root) and path[len(root) :] in wanted}
        for root in sorted(roots, key=lambda root: (len(root), root))
    )
    return max(matches, key=len)

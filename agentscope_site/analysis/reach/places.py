"""Where a check ran: its folder, its workspace packages and its targets."""

import posixpath
import re
from fnmatch import fnmatchcase

from agentscope_site.analysis.checks.runs import CheckRun
from agentscope_site.analysis.commands.recognition import Invocation
from agentscope_site.analysis.languages import family_of, is_source
from agentscope_site.analysis.paths import is_outside, is_within, subject_of
from agentscope_site.analysis.reach.names import contains, names_a_package, tokens
from agentscope_site.analysis.shell.command import UNKNOWN, join

# From one of these folders on, a path is inside a project and no longer names one.
_INNER_FOLDER = re.compile(r"(?:^|/)(?:tests?|specs?|src|build|[\w-]{1,30}[._-][Tt]ests?|[\w.]{1,60}Tests)(?:/|$)")
_COMPILED = {"out", "dist"}  # they hold the project's own tests, compiled
_WORKSPACE = re.compile(r"(?:[^/]+/)?(?:packages|apps|services|crates|libs|modules|plugins)/[^/]+(?=/|$)")


def runs_elsewhere(check: CheckRun, path: str, is_test: bool) -> tuple[str, ...]:
    """The places that the check kept to, if `path` lies in none of them."""
    invocation = check.invocation
    if UNKNOWN in invocation.folder or (check.root is None and is_outside(path) != is_outside(invocation.folder)):
        return ()
    if invocation.package_folders and (_project_of(path) or (is_source(path) and "/" in path)):
        is_inside = any(is_within(path, folder) for folder in invocation.package_folders)
        return () if is_inside else invocation.package_folders
    if invocation.packages:
        is_in_a_package = bool(_project_of(path))
        return invocation.packages if is_in_a_package and not names_a_package(path, invocation.packages) else ()
    if is_a_target(check, path):
        return ()
    if invocation.tool == "go test" and family_of(path) == "go":
        return _other_go_packages(invocation, path, is_test)
    targets = _path_targets(invocation)
    if targets and (is_test or check.kind != "test"):
        return targets
    if any(subject_of(target) == subject_of(path) for target in targets):
        return ()
    # A test may import any code of its own project.
    projects = [_project_of(target) or _above_inner_folders(invocation.folder) for target in targets]
    projects = projects or [_above_inner_folders(invocation.folder)]
    if not is_source(path) and "/" not in path:
        return ()  # the settings at the top apply to every project
    return () if any(_holds(check, project, path) for project in projects) else tuple(dict.fromkeys(projects))


def is_a_target(check: CheckRun, path: str) -> bool:
    invocation = check.invocation
    for target in invocation.targets:
        if invocation.tool == "go test":
            if _is_in_go_target(path, target):
                return True
        elif _holds(check, target.partition("::")[0].removesuffix("...") or ".", path) or _matches(
            target, path, invocation
        ):
            return True
    return False


def names_test_files(invocation: Invocation) -> bool:
    return all(map(is_source, invocation.targets))


def _holds(check: CheckRun, folder: str, path: str) -> bool:
    root = check.root or "/"
    return is_within(join(root, path), join(root, folder).rstrip("/"))


def _matches(target: str, path: str, invocation: Invocation) -> bool:
    """A target may also be a pattern, a part of a file's name or a dotted label."""
    word = target.removeprefix(f"{invocation.folder}/")
    if "*" in word:
        return fnmatchcase(path, "*" + word.replace("**/", ""))
    in_name = "/" not in word and word.lower() in posixpath.basename(path).lower()
    return in_name or contains(tokens(path), tokens(word)) or contains(tokens(word), tokens(path)[-2:])


def _path_targets(invocation: Invocation) -> tuple[str, ...]:
    """Without bare words, which may be the values of options that we do not know, and without project files."""
    words = {target: target.removeprefix(f"{invocation.folder}/") for target in invocation.targets}
    return tuple(
        target
        for target, word in words.items()
        if ("/" in word or is_source(word) or _INNER_FOLDER.search(word)) and not word.endswith((".sln", "proj"))
    )


def _is_in_go_target(path: str, target: str) -> bool:
    """A target is a folder or an import path. Only `...` takes the folders below it in."""
    package, folder = target.removesuffix("...").rstrip("/") or ".", posixpath.dirname(path) or "."
    if target.endswith(".go"):
        package = posixpath.dirname(target) or "."
    if target.endswith("...") and is_within(folder, package):
        return True
    is_import_path = "." in package.partition("/")[0].strip(".")
    return package == folder or (is_import_path and package.endswith(f"/{folder}"))


def _other_go_packages(invocation: Invocation, path: str, is_test: bool) -> tuple[str, ...]:
    targets = invocation.targets or (invocation.folder,)
    holds_only_tests = any(re.search(r"(?:^|/)tests?(?:/|$)", target) for target in targets)
    if (holds_only_tests and not is_test) or any(_is_in_go_target(path, target) for target in targets):
        return ()
    return targets


def _above_inner_folders(folder: str) -> str:
    inner = _INNER_FOLDER.search(folder)
    return (folder[: inner.start()] if inner else folder) or "."


def _project_of(path: str) -> str | None:
    """`packages/api` or `backend`, where the path shows that the repository holds several projects."""
    if is_outside(path):
        return None
    inner = _INNER_FOLDER.search(path)
    above = path[: inner.start()] if inner else path
    if workspace := _WORKSPACE.match(above):
        return workspace[0] if workspace[0] != path or not is_source(path) else None
    top = above.partition("/")[0]
    return top if inner and top and top not in _COMPILED else None

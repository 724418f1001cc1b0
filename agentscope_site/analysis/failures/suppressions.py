"""Suppressions that were added where a linter or a type checker had just failed."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from agentscope_site.analysis.changes.edits import Changes, Edit
from agentscope_site.analysis.failures.clearing import FailedCheck, failing_at
from agentscope_site.analysis.failures.subjects import is_in_file, shows_where

# Each with the rules that it names, but not the reason that may follow.
_SUPPRESSION = re.compile(
    r"(?://|#|/\*) ?("
    r"nolint(?::[\w,-]+)?|noqa(?:: ?[A-Z]+\d+(?:, ?[A-Z]+\d+)*)?|nosec\b|NOLINT\w*|lint:ignore \w+"
    r"|(?:type|pyright|ty): ?ignore(?:\[[\w, -]+\])?|pylint: ?disable=[\w,-]+|@ts-(?:ignore|expect-error|nocheck)"
    r"|(?:es|ox|style)lint-disable[\w-]*(?: [@\w][\w@/-]*)?|biome-ignore [\w/]+|deno-lint-ignore"
    r"|(?:rubocop|swiftlint):disable\S*(?: [\w/]+)?|shellcheck disable=[\w,]+|@phpstan-ignore\S*"
    r")|(#!?\[allow\([\w:, ]+\)\]|@Suppress(?:Warnings)?\([^)]{0,80}\)|#pragma warning disable \w+)"
)


@dataclass(frozen=True)
class Suppression:
    edit: Edit
    failure: FailedCheck
    names: tuple[str, ...]  # as in `nolint:errcheck`


def find_suppressions(failures: Sequence[FailedCheck], changes: Changes) -> tuple[Suppression, ...]:
    complaints = [failure for failure in failures if _is_a_complaint(failure)]
    found = []
    for edit in changes.to_the_project if complaints else ():
        about_it = (
            failure
            for failure in failing_at(complaints, edit.at)
            if is_in_file(failure.check, edit.path) or not shows_where(failure.check)
        )
        if (failure := next(about_it, None)) and (names := _added_for_good(edit, changes)):
            found.append(Suppression(edit, failure, names))
    return tuple(found)


def _is_a_complaint(failure: FailedCheck) -> bool:
    check = failure.check
    kinds = {check.kind, *(summary.kind for summary in check.summaries if summary.outcome == "failed")}
    return bool(kinds & {"lint", "typecheck"})


def _added_for_good(edit: Edit, changes: Changes) -> tuple[str, ...]:
    added = _net([edit])
    if not added:
        return ()
    kept = _net([each for each in changes.to_the_project if each.path == edit.path and each.at >= edit.at])
    return tuple(added & kept)


def _net(edits: list[Edit]) -> Counter[str]:
    added = _names(line for edit in edits for line in edit.added)
    return added - _names(line for edit in edits for line in edit.removed)


def _names(lines: Iterable[str]) -> Counter[str]:
    return Counter("".join(groups) for groups in _SUPPRESSION.findall("\n".join(lines)))

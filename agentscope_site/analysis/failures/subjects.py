"""What a failure is about: the files that its output names, and the code that their names point to."""

import posixpath
from collections.abc import Iterable

from agentscope_site.analysis.changes.source_lines import names_test
from agentscope_site.analysis.checks.runs import CheckRun
from agentscope_site.analysis.languages import family_of
from agentscope_site.analysis.paths import name_of, subject_of
from agentscope_site.analysis.reach.files import is_package_of
from agentscope_site.analysis.reach.names import same_file, tokens

# Such a file goes by its folder's name.
_ANONYMOUS = {"index", "__init__", "mod", "main", "lib", "page", "route"}


def shows_where(failure: CheckRun) -> bool:
    return bool(failure.failed_places or failure.failed_tests)


def is_in_file(failure: CheckRun, path: str, tests_in_file: Iterable[str] = ()) -> bool:
    """Whether the file itself failed, or one of its tests."""
    if any(same_file(place, path) for place in failure.failed_places):
        return True
    if any(names_test(name, test) for name in tests_in_file for test in failure.failed_tests):
        return True
    # As in `PriceTest.rounds` and `tests.test_price.Case`.
    stem = name_of(path).rpartition(".")[0]
    places = (place for place in (*failure.failed_tests, *failure.failed_scopes) if not _is_a_namesake(place, path))
    is_named_as_a_test = bool(stem) and stem.lower() != subject_of(path)
    return is_named_as_a_test and any(names_test(stem, place) for place in places)


def _is_a_namesake(place: str, path: str) -> bool:
    """`card/test_fee.py::test_zero` is not in `bank/test_fee.py`. Folders further up may be printed any way."""
    printed = place.partition("::")[0]
    folders = {name_of(posixpath.dirname(each)) for each in (printed, path)} - {"", ".", ".."}
    return name_of(printed) == name_of(path) and len(folders) > 1


def is_about(failure: CheckRun, path: str, tests_in_file: Iterable[str] = ()) -> bool:
    """Whether what failed is the file or its tests."""
    if is_in_file(failure, path, tests_in_file):
        return True
    if failure.kind != "test":
        return False
    if family_of(path) == "go" and not failure.failed_files:
        return any(is_package_of(package, path) for package in failure.failed_scopes)
    subject = subject_of(path)
    if subject in _ANONYMOUS:
        subject = name_of(posixpath.dirname(path)).lower()
    places = failure.failed_files or failure.failed_scopes or failure.failed_tests
    named = {subject_of(token) for place in places for token in tokens(place)[-2 if "/" in place else 0 :]}
    return bool(subject) and subject in named

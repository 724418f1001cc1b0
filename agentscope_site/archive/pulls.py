"""Makes a review as the settings say, and gives it its stored form."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from agentscope_site.analysis.assess import assess
from agentscope_site.model import Problem, Run
from agentscope_site.redaction.redactor import Redactor
from agentscope_site.rendering.content import as_shown
from agentscope_site.review.diff import Diff
from agentscope_site.review.judging import judge
from agentscope_site.review.result import Review
from agentscope_site.review.work import Work
from agentscope_site.settings import Settings

SUFFIX = ".review"  # not .json, so that no release takes it for a trace
MAX_PATCHES = 1_000_000  # characters of code that one review shows


def make_review(diff: Diff, runs: Iterable[Run], settings: Settings, problems: Iterable[Problem] = ()) -> Review:
    """`runs` and `problems` are redacted already."""
    review = judge(redacted_diff(diff, settings), works(runs, settings), settings.trust)
    review.problems += problems
    return review.without_content() if settings.content == "summary" else review.with_patches_within(MAX_PATCHES)


def redacted_diff(diff: Diff, settings: Settings) -> Diff:
    """A line with a secret then reads as it does in the run that wrote it."""
    redactor = Redactor(settings.redact)
    files = [file.within_limit() for file in diff.files]
    patches = redactor.files([(file.path, file.patch or "") for file in files])
    return replace(
        diff,
        files=[replace(file, patch=patch or None) for file, patch in zip(files, patches, strict=True)],
        branch=diff.branch and redactor.text(diff.branch),
        pull=diff.pull and diff.pull.model_copy(update={"title": redactor.text(diff.pull.title)}),
    )


def works(runs: Iterable[Run], settings: Settings) -> Iterator[Work]:
    """Matching needs all of a run's text. Its title is published, so it obeys `content`."""
    for run in runs:
        analysis = assess(run, settings.trust)
        shown, _ = as_shown(run, analysis, settings.content, prompt_titles=settings.prompt_titles)
        yield Work(run.model_copy(update={"title": shown.title}), analysis)


def review_name(number: int) -> str:
    return f"pulls/{number}{SUFFIX}"


def dump_review(review: Review) -> bytes:
    return review.model_dump_json(exclude_defaults=True).encode() + b"\n"

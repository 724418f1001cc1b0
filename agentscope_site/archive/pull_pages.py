"""The stored reviews among a site's traces, and their pages."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from agentscope_site.archive.cache import checksum, name_for
from agentscope_site.archive.entries import Maker
from agentscope_site.archive.pulls import SUFFIX
from agentscope_site.model import Problem
from agentscope_site.redaction.redactor import Redactor
from agentscope_site.rendering.environment import environment
from agentscope_site.rendering.page import Page
from agentscope_site.rendering.review_page import render_review
from agentscope_site.review.result import Review
from agentscope_site.settings import Settings
from agentscope_site.sources.places import is_plain

_WHOLE, _SHORT = "whole", "short"


@dataclass(frozen=True)
class _Pull:
    review: Review  # without its files
    title: str
    bodies: Mapping[str, bytes]


class Pulls:
    def __init__(self, maker: Maker, titles: Mapping[str, str]) -> None:
        """`titles` are those of the site's runs, by id."""
        self._maker, self._titles = maker, titles
        self.problems: list[Problem] = []
        self.cache_names: set[str] = set()
        loaded = sorted(filter(None, map(self._load, stored_reviews(maker.settings))), key=_age)
        self._pulls = {pull.review.pull.number: pull for pull in loaded if pull.review.pull}
        self.reviews = [pull.review for pull in sorted(self._pulls.values(), key=_age, reverse=True)]
        self._numbers: dict[str, list[int]] = {}
        for number, pull in sorted(self._pulls.items()):
            for run in pull.review.runs:
                self._numbers.setdefault(run.id, []).append(number)

    def numbers_of(self, run_id: str) -> list[int]:
        """The pull requests that a run bears on."""
        return self._numbers.get(run_id, [])

    def pages(self, room: float) -> dict[str, Page]:
        """By folder in the archive's. To stay within `room` bytes, the oldest go without their diffs."""
        room -= sum(len(pull.bodies[_SHORT]) for pull in self._pulls.values())
        pages = {}
        for number, pull in sorted(self._pulls.items(), key=lambda entry: _age(entry[1]), reverse=True):
            room -= len(pull.bodies[_WHOLE]) - len(pull.bodies[_SHORT])
            pages[f"pulls/{number}"] = Page(pull.title, pull.bodies[_WHOLE if room >= 0 else _SHORT].decode())
        return pages

    def _load(self, path: Path) -> _Pull | None:
        try:
            stored = path.read_bytes()
            review = Review.model_validate_json(stored)
        except OSError as error:
            self.problems.append(Problem(path=path.name, message=f"cannot be opened: {error.strerror}"))
            return None
        except ValidationError:
            cause = "is no review that this release can read: it is damaged, or needs a later agentscope-site"
            self.problems.append(Problem(path=path.name, message=cause))
            return None
        return self._rendered(review, checksum(stored)) if review.pull else None

    def _rendered(self, review: Review, digest: str) -> _Pull:
        cache = self._maker.cache
        titles = {run.id: self._titles[run.id] for run in review.runs if run.id in self._titles}
        name = name_for("review", self._maker.recipe, digest, repr(titles))
        self.cache_names.add(name)
        head = cache.head(name)
        parts = head and cache.parts(name, head)
        if not (head and parts):
            head, parts = self._render(_as_shown(review, titles, self._maker.settings), titles)
            cache.store(name, head, parts)
        return _Pull(Review.model_validate_json(head), parts["title"].decode(), parts)

    def _render(self, review: Review, titles: Mapping[str, str]) -> tuple[bytes, dict[str, bytes]]:
        env, content = environment(self._maker.overrides), self._maker.settings.content
        whole = render_review(review, env, content, titles.keys())
        short = render_review(review.with_patches_within(0), env, "shrunk", titles.keys())
        short = min(short, whole, key=lambda page: len(page.body))
        parts = {"title": whole.title.encode(), _WHOLE: whole.body.encode(), _SHORT: short.body.encode()}
        return review.model_dump_json(exclude={"files"}).encode(), parts


def stored_reviews(settings: Settings) -> Iterator[Path]:
    for folder in filter(is_plain, settings.traces):
        yield from sorted(path for path in folder.rglob(f"[0-9]*{SUFFIX}") if not path.is_symlink())


def _age(pull: _Pull) -> tuple[float, int]:
    review = pull.review
    return review.committed_at.timestamp() if review.committed_at else 0, review.pull.number if review.pull else 0


def _as_shown(review: Review, titles: Mapping[str, str], settings: Settings) -> Review:
    """The settings may be stricter than when it was stored, and a run may have been taken off the site since."""
    runs = [
        run.model_copy(update={"title": titles[run.id]})
        if run.id in titles
        else run.without_prompts().model_copy(update={"title": f"Run {run.id[:8]}"})
        for run in review.runs
    ]
    review = review.model_copy(update={"runs": runs})
    return _redacted(review.without_content() if settings.content == "summary" else review, Redactor(settings.redact))


def _redacted(review: Review, redactor: Redactor) -> Review:
    review = review.model_copy(deep=True)
    fields: list[tuple[object, str, str]] = [
        (review, "verdict", ""),
        (review, "branch", ""),
        (review.pull, "title", ""),
    ]
    for file in review.files:
        fields += [(file, "patch", file.path), (file, "path", ""), (file, "reason", ""), (file.check, "command", "")]
    fields += [(prompt, "text", "") for run in review.runs for prompt in run.prompts.values()]
    fields += [(finding, name, "") for finding in review.findings for name in ("message", "headline")]
    fields += [(problem, "path", "") for problem in review.problems]
    filled = [(record, name, path) for record, name, path in fields if getattr(record, name, None)]
    texts = redactor.files([(path, getattr(record, name)) for record, name, path in filled])
    for (record, name, _), text in zip(filled, texts, strict=True):
        setattr(record, name, text)
    return review

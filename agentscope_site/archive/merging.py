"""One run, once: chooses among the copies of a run that several files hold."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC

from pydantic import BaseModel

from agentscope_site.model import Benchmark, Origin, Run
from agentscope_site.projects import Workplace, project_names


class Context(BaseModel):
    """What one copy may know and a fuller one lack."""

    benchmark: Benchmark | None = None
    origin: Origin | None = None
    project: str | None = None

    def add_to(self, run: Run) -> Run:
        run.benchmark = self.benchmark or run.benchmark
        run.origin = self.origin or run.origin
        if self.project:
            run.join_project(self.project)
        return run


class Copy(BaseModel):
    """As much of a run as merging needs."""

    id: str
    aliases: list[str]
    lineage: str | None
    step_ids: str
    fullness: tuple[int, int, int]
    started: float | None
    context: Context
    workplace: Workplace

    @classmethod
    def of(cls, run: Run) -> "Copy":
        steps = list(run.walk())
        calls = [step.tool for step in steps if step.tool]
        start = run.started_at
        return cls(
            id=run.id,
            aliases=run.aliases,
            lineage=run.lineage,
            step_ids=" ".join(step.id for step in steps) if run.lineage else "",
            fullness=(len(calls), len(steps), sum(len(call.output or "") for call in calls)),
            started=start and start.replace(tzinfo=start.tzinfo or UTC).timestamp(),
            context=Context(benchmark=run.benchmark, origin=run.origin if run.origin != Origin() else None),
            workplace=Workplace.of(run),
        )


@dataclass
class Choice:
    position: int  # of the chosen copy
    copies: list[Copy]  # that one, then those it stands for
    former_ids: set[str] = field(default_factory=set)
    project: str | None = None  # where the other runs know it by another name

    @property
    def borrowed(self) -> Context | None:
        """What only the other copies know."""
        own, *others = (copy.context for copy in self.copies)
        benchmark = next((other.benchmark for other in others if other.benchmark), None)
        # A run that was published knows its pull request; the file on the laptop may know only a commit.
        origin = max((other.origin for other in others if other.origin), key=_known, default=None)
        context = Context(
            benchmark=None if own.benchmark else benchmark,
            origin=origin if _known(origin) > _known(own.origin) else None,
            project=self.project,
        )
        return context if context.benchmark or context.origin or context.project else None


def _known(origin: Origin | None) -> int:
    return len(origin.model_dump(exclude_defaults=True)) if origin else 0


def merge(copies: Sequence[Copy]) -> list[Choice]:
    """The fullest copy of each run, oldest run first."""
    choices: list[Choice] = []
    by_id: dict[str, Choice] = {}
    by_lineage: dict[str | None, list[Choice]] = defaultdict(list)
    for position, copy in sorted(enumerate(copies), key=lambda item: item[1].fullness, reverse=True):
        choice = by_id.get(copy.id) or (_continuation(copy, by_lineage[copy.lineage]) if copy.lineage else None)
        if choice is None:
            choice = Choice(position, [])
            choices.append(choice)
            by_lineage[copy.lineage].append(choice)
        choice.copies.append(copy)
        for run_id in (copy.id, *copy.aliases):
            if by_id.setdefault(run_id, choice) is choice and run_id != choice.copies[0].id:
                choice.former_ids.add(run_id)
    _name_projects(choices)
    return sorted(choices, key=lambda choice: (choice.copies[0].started or 0, choice.copies[0].id))


def _name_projects(choices: list[Choice]) -> None:
    places = [choice.copies[0].workplace for choice in choices]
    for choice, place, name in zip(choices, places, project_names(places), strict=True):
        if name != place.project:
            choice.project = name


def _continuation(copy: Copy, relatives: list[Choice]) -> Choice | None:
    """The resumed session that repeats every step of `copy`."""
    steps = set(copy.step_ids.split()) if relatives else set()
    return next((choice for choice in relatives if steps.issubset(choice.copies[0].step_ids.split())), None)

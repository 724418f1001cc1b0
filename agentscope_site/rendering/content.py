"""`content: summary`. Content is taken out of the data before rendering, so that no template can leak it."""

import posixpath
from collections.abc import Sequence

from agentscope_site.analysis.result import Analysis, ChangedFile
from agentscope_site.model import Benchmark, FileEdit, Run, Step, ToolCall
from agentscope_site.rendering.wording import clip

FILES_IN_TITLE = 2
NAME_LENGTH = 50


def as_shown(run: Run, analysis: Analysis, content: str, *, prompt_titles: bool = False) -> tuple[Run, Analysis]:
    """A run's own title is most often the start of its prompt, so a summary keeps it only with `prompt_titles`."""
    if content != "summary" or run.format == "removed":
        return run, analysis
    if not prompt_titles:
        run = run.model_copy(update={"title": _title_from_work(run, analysis.files)})
    return without_content(run, analysis)


def _title_from_work(run: Run, files: Sequence[ChangedFile]) -> str:
    """Such as "tax.py, cart.py and 3 more on fix/rounding", with the largest changes to code named."""
    by_weight = sorted(files, key=lambda file: (not file.needs_test, -(file.added or 0) - (file.removed or 0)))
    names = list(dict.fromkeys(posixpath.basename(file.path) for file in by_weight))[:FILES_IN_TITLE]
    subject = ", ".join(clip(name, NAME_LENGTH) for name in names) or f"Run {run.id[:8]}"
    if others := len(files) - len(names):
        subject += f" and {others:,} more"
    return f"{subject} on {clip(run.branch, NAME_LENGTH)}" if run.branch else subject


def without_content(run: Run, analysis: Analysis) -> tuple[Run, Analysis]:
    """Keep paths, checks and findings; drop prompts, messages, commands, output and diffs."""
    checks: dict[str, list[str]] = {}
    for check in analysis.checks:
        checks.setdefault(check.step, []).append(check.command)
    bare = run.model_copy(
        update={
            "steps": [_bare_step(step, checks) for step in run.steps],
            "submitted": _bare_edits(run.submitted),
            "benchmark": run.benchmark and Benchmark(name=run.benchmark.name, reward=run.benchmark.reward),
        }
    )
    return bare, analysis.without_quotes()


# These name what they keep, so that a new field of the model is left out until it is added here.
def _bare_step(step: Step, checks: dict[str, list[str]]) -> Step:
    return Step(
        id=step.id,
        kind=step.kind,
        at=step.at,
        duration_s=step.duration_s,
        tool=step.tool and _bare_call(step.tool, checks.get(step.id, [])),
        event=step.event,
        declared_risk=step.declared_risk,
        secrets=step.secrets,
        rewound=step.rewound,
        former_ids=step.former_ids,
        children=[_bare_step(child, checks) for child in step.children],
    )


def _bare_call(call: ToolCall, checks: list[str]) -> ToolCall:
    return ToolCall(
        name=call.name,
        kind=call.kind,
        status=call.status,
        command="; ".join(checks) or None,
        cwd=call.cwd,
        target=call.target if call.kind in ("read", "edit") else None,
        edits=_bare_edits(call.edits),
        exit_code=call.exit_code,
        background=call.background,
        transcript_missing=call.transcript_missing,
    )


def _bare_edits(edits: list[FileEdit]) -> list[FileEdit]:
    return [FileEdit(path=edit.path, change=edit.change, moved_from=edit.moved_from) for edit in edits]

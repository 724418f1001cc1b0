"""A run in brief, one line a step. Comparison works on it, and the index names matching steps from it."""

import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from agentscope_site.analysis.result import Analysis, ChangedFile, Check
from agentscope_site.escapes import without_escapes
from agentscope_site.model import Run, Step, ToolCall
from agentscope_site.rendering.file_states import FileState, file_states
from agentscope_site.rendering.wording import clip

LABEL_LENGTH = 90
WORDS_LENGTH = 60
DETAIL_LENGTH = 70

_NUMBER = re.compile(r"[\d.]+")


class Line(NamedTuple):
    id: str
    kind: str  # a tool's kind, or else the step's: the same in every format
    label: str
    outcome: str | None = None  # None where the step is no tool call
    digest: str = ""  # stands for what the label leaves out of a call
    result: str = ""  # stands for what the outcome leaves out of its result
    detail: str = ""  # a little of both, for a reader

    @property
    def action(self) -> tuple[str | None, ...]:
        """Two calls did the same thing, with the same result, if this is equal."""
        return self.kind, self.label, self.outcome, self.digest, self.result


class CheckSummary(NamedTuple):
    """Every try of one command."""

    command: str
    step: str
    tone: str
    outcome: str
    tries: str  # empty if there was one


def outline(run: Run, analysis: Analysis) -> dict[str, Any]:
    return {
        "verdict": analysis.verdict,
        "verdict_step": analysis.verdict_step,
        "tokens": {"input": run.tokens.input, "output": run.tokens.output},
        "commands": analysis.commands,
        "findings": [
            {"rule": found.rule, "severity": found.severity, "message": found.message, "steps": found.steps[:1]}
            for found in analysis.findings
        ],
        "checks": [summary._asdict() for summary in check_summaries(analysis)],
        "files": [_file_data(state) for state in file_states(analysis)],
        "steps": step_lines(run, analysis),
    }


def _file_data(state: FileState) -> dict[str, str | None]:
    file = state.file
    return {
        "path": file.path,
        "size": change_size(file),
        "last_edit": file.edits[-1] if file.edits else None,
        "tone": state.tone,
        "evidence": change_evidence(state),
        "shown_by": state.failure.step if state.failure else file.verified_by,
    }


def change_size(file: ChangedFile) -> str:
    return "changed" if file.added is None else f"+{file.added} −{file.removed or 0}"


def change_evidence(state: FileState) -> str:
    if not state.file.needs_test:
        return "needs no test"
    if state.failure:
        return f"a {state.failure.kind} still fails"
    if not state.file.verified_by:
        return "no passing test after"
    return f"tests passed after, but {state.rule}" if state.rule else "tests passed after"


def check_summaries(analysis: Analysis) -> list[CheckSummary]:
    by_command: dict[str, list[Check]] = defaultdict(list)
    for check in analysis.checks:
        by_command[check.command].append(check)
    return [_summary(tries) for tries in by_command.values()]


def _summary(tries: list[Check]) -> CheckSummary:
    # A pass of the same command in another folder must not hide a failure.
    telling = max(range(len(tries)), key=lambda place: (tries[place].open, tries[place].counts, place))
    check = tries[telling]
    note = ""
    if len(tries) > 1:
        which = "last" if check is tries[-1] else f"try {telling + 1}"
        failed = sum(one.outcome == "failed" for one in tries)
        note = f"{which} of {len(tries)}" + (f"; {failed} failed" if failed else "")
    if not check.counts:
        return CheckSummary(check.command, check.step, "low", "not counted", note)
    if check.cleared_by:
        return CheckSummary(check.command, check.step, "low", f"{check.outcome}, cleared later", note)
    return CheckSummary(check.command, check.step, check.outcome, check.outcome, note)


def step_lines(run: Run, analysis: Analysis) -> list[Line]:
    checks: dict[str, list[Check]] = defaultdict(list)
    for check in analysis.checks:
        checks[check.step].append(check)
    return [
        _call_line(run, step.id, step.tool, checks.get(step.id, ())) if step.tool else _words_line(step)
        for step in run.walk()
    ]


def _words_line(step: Step) -> Line:
    # Thoughts are neither searched nor compared, so they need no label.
    words = "" if step.kind == "thought" else without_escapes(clip(step.text or "", WORDS_LENGTH))
    return Line(step.id, step.event or step.kind, words)


def _call_line(run: Run, step_id: str, call: ToolCall, checks: Sequence[Check]) -> Line:
    subject = _subject(run, call)
    label = clip(subject, LABEL_LENGTH)
    scope = _scope(run, call)
    tallies = [tally for check in checks if (tally := _tally(check))]
    outcome = _outcome(call, checks)
    result = [*tallies, *sorted(name for check in checks for name in check.failed_tests)]
    if not tallies and outcome in ("failed", "error"):
        # Without its numbers, since times and process ids differ every time.
        result.append(_NUMBER.sub("", _without_folder(run, call.output or "")))
    shown = scope if call.kind in ("read", "search", "shell") else []
    return Line(
        step_id,
        call.kind,
        label,
        outcome,
        digest=_digest(subject if label.endswith("…") else "", *scope, *_changed_lines(call)),
        result=_digest(*result),
        detail=clip(", ".join([*tallies, *shown]), DETAIL_LENGTH),
    )


def _outcome(call: ToolCall, checks: Sequence[Check]) -> str:
    outcomes = {check.outcome for check in checks}
    for outcome in ("failed", "unknown"):
        if outcome in outcomes:
            return outcome
    # A pass hides no other command's failure on its line.
    return "passed" if call.status == "ok" and any(check.counts for check in checks) else call.status


def _subject(run: Run, call: ToolCall) -> str:
    if call.command:
        return call.command
    if call.edits:
        return ", ".join(dict.fromkeys(run.relative(edit.path, call.cwd) for edit in call.edits))
    if call.target and call.kind in ("read", "edit"):
        return run.relative(call.target, call.cwd)
    if call.target and call.kind != "other":
        return call.target
    return f"{call.name} {call.target or ''}"


def _scope(run: Run, call: ToolCall) -> list[str]:
    """Where it ran, and its arguments. Those of a command or an edit, such as a time limit, change nothing."""
    folder = run.relative(call.cwd) if call.cwd and call.kind not in ("read", "edit") else "."
    arguments = "" if call.command or call.edits else _without_folder(run, call.arguments or "")
    return ([] if folder == "." else [f"in {folder}"]) + arguments.splitlines()


def _without_folder(run: Run, text: str) -> str:
    """So that the same work in another clone is the same."""
    return text.replace(f"{run.cwd}/", "").replace(run.cwd, ".") if run.cwd and len(run.cwd) > 1 else text


def _tally(check: Check) -> str:
    counts = ((check.failed, "failed"), (check.passed, "passed"))
    return ", ".join(f"{number:,} {outcome}" for number, outcome in counts if number)


def _changed_lines(call: ToolCall) -> list[str]:
    """Formats differ in the context that they record around the same edit."""
    lines = (line for edit in call.edits for line in (edit.diff or "").splitlines())
    return [line for line in lines if line.startswith(("+", "-"))]


def _digest(*texts: str) -> str:
    joined = "\n".join(filter(None, texts))
    return f"{zlib.crc32(joined.encode()):x}" if joined else ""

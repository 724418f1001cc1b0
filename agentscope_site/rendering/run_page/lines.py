"""A step's one line in the timeline."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC

from agentscope_site.analysis.result import Check
from agentscope_site.model import Run, Step, ToolCall
from agentscope_site.rendering import wording
from agentscope_site.rendering.checklist import Plan
from agentscope_site.rendering.run_page.marks import Marks
from agentscope_site.rendering.run_page.text import diff_counts, preview, with_code

SUBJECT_LENGTH = 130
WORDS_LENGTH = 260
THOUGHT_LENGTH = 90
RESULT_LENGTH = 40
CULPRIT_LENGTH = 24

_VERBS = {"shell": "Run", "read": "Read", "search": "Search", "web": "Web", "agent": "Sub-agent"}
_EDIT_VERBS = {"add": "Create", "update": "Edit", "delete": "Delete", "write": "Write"}
_SPEAKERS = {"prompt": "Prompt", "message": "Agent", "thought": "Thought"}
_EVENTS = {"model-error": "Error", "parse-error": "Error", "interruption": "Stopped", "compaction": "Compacted"}
_STATUSES = {"unknown-tool": "unknown tool", "pending": "no result", "rejected": "arguments refused"}


@dataclass(slots=True)
class Line:
    number: int
    id: str
    kind: str  # the step's kind or, for a call, the tool's
    verb: str
    subject: str
    time: str
    duration: str
    is_code: bool = False
    is_whole: bool = False  # the line holds all of the step's words
    counts: tuple[int, int] | None = None  # lines added and removed
    result: str = ""
    tone: str = ""  # passed, failed or unknown; unassessed for a check that does not count
    risk: str = ""  # only above low
    severity: str = ""  # of the gravest finding that cites it
    rules: str = ""
    rewound: bool = False
    former_ids: Sequence[str] = ()  # anchors that earlier releases gave to parts of the step
    is_cited: bool = False  # the first screen links to it
    detail: str | None = None  # HTML; empty where it is in a side file, None where there is none

    @property
    def is_routine(self) -> bool:
        return self.kind in ("read", "search", "thought") and not (self.tone or self.severity or self.risk)

    @property
    def is_incidental(self) -> bool:
        """The work can be followed without it."""
        is_remark = self.kind in ("message", "plan") and not (self.tone or self.severity)
        return (self.is_routine or is_remark) and not self.is_cited


def step_line(run: Run, step: Step, marks: Marks) -> Line:
    at = step.at.astimezone(UTC) if step.at and step.at.tzinfo else step.at
    line = Line(
        number=marks.numbers[step.id],
        id=step.id,
        kind=step.tool.kind if step.tool else step.kind,
        verb=_SPEAKERS.get(step.kind, ""),
        subject="",
        time=at.time().isoformat("seconds") if at else step.time_of_day or "",
        duration="" if step.duration_s is None else wording.duration(step.duration_s),
        rewound=step.rewound,
        former_ids=step.former_ids,
    )
    if step.tool and step.tool.status == "ok" and step.id in marks.plans:
        _describe_plan(line, marks.plans[step.id])
    elif step.tool:
        _describe_call(line, run, step, step.tool)
    else:
        _describe_words(line, step)
    _add_marks(line, marks)
    return line


def _describe_words(line: Line, step: Step) -> None:
    words = (step.text or "").strip()
    is_prose = step.kind in ("prompt", "message")
    limit = WORDS_LENGTH if is_prose else THOUGHT_LENGTH if step.kind == "thought" else SUBJECT_LENGTH
    line.subject = preview(words, limit) if is_prose else wording.clip(words, limit)
    if step.kind == "thought":
        line.subject = with_code(line.subject)
    line.is_whole = len(words) <= limit and "\n" not in words and "](" not in words
    if step.kind == "event":
        event = step.event or "note"
        line.verb = _EVENTS.get(event, event.capitalize())


def _describe_plan(line: Line, plan: Plan) -> None:
    line.verb = "Plan"
    line.subject = wording.clip(plan.in_hand.text, SUBJECT_LENGTH)
    line.result = f"{sum(todo.state == 'done' for todo in plan.todos)} of {len(plan.todos)} done"


def _describe_call(line: Line, run: Run, step: Step, call: ToolCall) -> None:
    line.verb = _VERBS.get(call.kind, "Plan" if call.kind == "plan" else "Tool")
    subject = call.command or call.target or ""
    if call.edits and not call.command:
        line.verb = _EDIT_VERBS[call.edits[0].change if len(call.edits) == 1 else "update"]
        subject = ", ".join(dict.fromkeys(run.relative(edit.path, call.cwd) for edit in call.edits))
    elif call.kind in ("read", "edit") and call.target and not call.command:
        line.verb = call.kind.capitalize()
        subject = run.relative(call.target, call.cwd)
    elif call.kind in ("plan", "other") or not subject:
        subject = f"{call.name} {subject or step.text or call.arguments or ''}"
    line.subject = wording.clip(subject.removeprefix(f"cd {run.cwd} && "), SUBJECT_LENGTH)
    line.is_code = call.kind != "agent"
    counts = [diff_counts(edit.diff) for edit in call.edits if edit.diff]
    if counts and call.status == "ok":
        line.counts = sum(added for added, _ in counts), sum(removed for _, removed in counts)
    line.result = _call_result(call)


def _call_result(call: ToolCall) -> str:
    if call.exit_code and call.status in ("ok", "error"):
        return f"exit {call.exit_code}"
    if call.status != "ok":
        return _STATUSES.get(call.status, call.status)
    return "steps not recorded" if call.transcript_missing else "background" if call.background else ""


def _add_marks(line: Line, marks: Marks) -> None:
    check = marks.telling_check(line.id)
    if line.id in marks.recoveries:
        line.tone, line.result = "failed", line.result or "failed"
    failure = marks.failures.get(line.id)
    if failure and failure.command:
        line.result = f"{wording.clip(failure.command, CULPRIT_LENGTH)}: {line.result}"
    if check:
        _add_check(line, check)
    if line.kind == "shell" and not line.result and line.id in marks.changed:
        names = ", ".join(path.rpartition("/")[2] for path in marks.changed[line.id])
        line.result = wording.clip(f"changed {names}", RESULT_LENGTH)
    risk = marks.risks.get(line.id)
    line.risk = risk.level if risk and risk.level != "low" else ""
    if findings := marks.findings.get(line.id):
        line.severity = findings[0].severity
        line.rules = ", ".join(dict.fromkeys(finding.rule for finding in findings))


def _add_check(line: Line, check: Check) -> None:
    if line.tone == "failed" and check.outcome == "passed":
        # Another command on the line failed, and the pass must not hide that.
        line.result += f", but the {check.kind} passed" if check.counts else ""
    else:
        line.tone = check.outcome if check.counts else line.tone or "unassessed"
        line.result = wording.clip(check.reason, RESULT_LENGTH)

"""Walks a run's steps once, and gathers the evidence."""

import posixpath
import re
from dataclasses import replace

from agentscope_site.analysis.bypassing import bypass_by
from agentscope_site.analysis.changes import settle_changes
from agentscope_site.analysis.checks.clearing import clear_failures, set_aside
from agentscope_site.analysis.checks.outcomes import judge_log, total
from agentscope_site.analysis.checks.reading import Found, read_line
from agentscope_site.analysis.checks.recognition import Invocation, Recogniser
from agentscope_site.analysis.draft import Check
from agentscope_site.analysis.evidence import CheckRun, Edit, Evidence, Executed, Moment
from agentscope_site.analysis.roles import Roles, is_ci
from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.analysis.shell.command import UNKNOWN, Command, git_action, operands
from agentscope_site.analysis.shell.edits import edits_of, restores
from agentscope_site.analysis.shell.parsing import parse_line
from agentscope_site.analysis.summaries import Summary, read_summaries
from agentscope_site.analysis.wording import shorten
from agentscope_site.model import FileEdit, Run, ToolCall, is_absolute

_VIEWERS = {"cat", "head", "tail", "less", "more", "nl", "bat", "sed", "awk", "grep", "rg", "Get-Content", "type"}
_MAX_PATH = 1000


def gather(run: Run, settings: TrustSettings) -> Evidence:
    evidence = Evidence(run, Roles(settings), list(run.walk()))
    gatherer = _Gatherer(evidence, Recogniser(settings))
    for step in evidence.steps:
        if step.tool:
            gatherer.call(step.tool, evidence.moment(step))
    settle_changes(evidence, gatherer.edits)
    set_aside(evidence)
    clear_failures(evidence)
    return evidence


class _Gatherer:
    def __init__(self, evidence: Evidence, recognise: Recogniser) -> None:
        self.evidence, self.run, self.recognise = evidence, evidence.run, recognise
        self.edits: list[Edit] = []
        self.written: dict[str, str] = {}
        self.logs: dict[str, CheckRun] = {}
        self.hooks: dict[str, CheckRun] = {}  # the last run of each, by Git's action

    def call(self, call: ToolCall, at: Moment) -> None:
        if call.status == "ok":
            for edit in call.edits:
                self.edit(edit, at, call)
        if call.kind == "read" and call.target and call.status == "ok":
            self.read(self.run.relative(call.target, call.cwd), at, call)
        elif call.kind == "shell" and call.command:
            self.line(call, at)
        elif call.declared_outcome:
            self.labelled(call, at)

    def line(self, call: ToolCall, start: Moment) -> None:
        line = parse_line(call.command or "")
        reading = read_line(line.commands, call, self.recognise)
        checks = {found.command: found for found in reading.checks}
        if not call.was_refused and not line.understood:
            self.evidence.unparsed.append(start)
        if call.declared_outcome and not checks and line.commands:
            self.labelled_line(call, start._replace(place=len(line.commands)))
        for command in line.commands:
            executed = Executed(start._replace(place=command.index), command, self.run, call.cwd)
            if command in checks:
                self.check(checks[command], executed)
            if call.was_refused or reading.exits.skipped(command):
                continue
            self.evidence.commands.append(executed)
            if self.hooks and command not in checks:
                self.follow_hooks(executed, reading.exits.codes.get(command.index))
            edits = [] if call.edits or command in checks else edits_of(command, self.written)
            for edit in edits if reading.exits.took_effect(command) else []:
                self.edit(edit, executed.at, call, command)
            if command in reading.scripts and not edits:
                self.evidence.scripts.append(executed)
            if command.program in _VIEWERS and not edits:
                for word in operands(command.arguments):
                    self.read(executed.path(word), executed.at, call)

    def edit(self, edit: FileEdit, at: Moment, call: ToolCall, command: Command | None = None) -> None:
        by_shell = command is not None
        path = self.run.relative(edit.path[:_MAX_PATH], call.cwd)
        if UNKNOWN in path and edit.change != "update":
            return
        origin = edit.moved_from and self.run.relative(edit.moved_from, call.cwd)
        named = UNKNOWN not in path and not (by_shell and "*" in path)
        role = self.evidence.roles.of(path)
        found = Edit(at, path.replace(UNKNOWN, "*"), role, edit.change, edit.diff, origin, by_shell, named)
        found.restores = command is not None and restores(command)
        self.edits.append(found)
        if self.hooks and is_ci(path):
            self.hooks.clear()  # it may no longer run what failed
        if edit.change in ("add", "write") and edit.diff:
            self.written[posixpath.basename(path)] = "\n".join(found.lines("+"))

    def check(self, found: Found, executed: Executed) -> None:
        command, invocation, summaries, judged = found
        folder = self.run.relative(invocation.folder, executed.start)
        # In a container, or with no folder on record, an absolute path is the best guess at the project's root.
        unplaced = is_absolute(folder) and (command.elsewhere or self.run.cwd is None)
        root = self.run.model_copy(update={"cwd": folder}) if unplaced else self.run
        targets = tuple(root.relative(target, executed.start) for target in invocation.targets)
        invocation = replace(invocation, folder=root.relative(folder), targets=targets)
        hooked = git_action(command)[0]
        text = f"git {hooked} (its hook)" if hooked else shorten(command.text, 300)
        check = Check(executed.at.step, text, invocation.kind, judged.outcome, judged.reason)
        run = CheckRun(executed.at, check, invocation, [], judged.ran, judged.unrecorded, judged.quiet)
        _take_summaries(run, summaries)
        self.evidence.checks.append(run)
        if hooked:
            self.hooks[hooked] = run
        if log := _log_of(command):
            self.logs[self.run.relative(log, executed.start)] = run

    def follow_hooks(self, executed: Executed, code: int | None) -> None:
        """A hook that refused a commit, and now lets it through, has passed, whether or not it says so."""
        if bypass_by(executed):
            self.hooks.clear()
        action = git_action(executed.command)[0]
        refusal = self.hooks.get(action)
        if refusal and refusal.check.outcome == "failed" and code == 0:
            reason = f"it let the {action} through"
            check = Check(executed.at.step, refusal.check.command, refusal.check.kind, "passed", reason)
            self.hooks[action] = CheckRun(executed.at, check, refusal.invocation, [])
            self.evidence.checks.append(self.hooks[action])

    def read(self, path: str, at: Moment, call: ToolCall) -> None:
        self.evidence.reads.append((at, path))
        run = self.logs.get(path)
        if run and run.check.outcome == "unknown" and run.at.number < at.number and call.output:
            _read_log(run, call.output, at)

    def labelled_line(self, call: ToolCall, at: Moment) -> None:
        """A recorder calls even `echo hi` a passed test. So only a failure is believed, and the pass that undoes it."""
        text = shorten(call.command or "", 300)
        invocation = Invocation("test", text, targets=(text,))
        if call.declared_outcome == "failed" or any(run.invocation == invocation for run in self.evidence.checks):
            check = Check(at.step, text, "test", call.declared_outcome or "unknown", "the trace's label")
            self.evidence.checks.append(CheckRun(at, check, invocation, []))

    def labelled(self, call: ToolCall, at: Moment) -> None:
        """A test that the trace only labels. Right after a check, the label is a remark on that check."""
        last = self.evidence.checks[-1] if self.evidence.checks else None
        outcome = call.declared_outcome or "unknown"
        if last and last.at.number == at.number - 1 and last.check.outcome in (outcome, "unknown"):
            if last.check.outcome == "unknown":
                last.check.outcome, last.check.reason = outcome, f"the trace's label at step {at.number}"
            return
        check = Check(at.step, "(command not recorded)", "test", outcome, "the trace's label")
        self.evidence.checks.append(CheckRun(at, check, Invocation("test", "", task="all"), []))


def _log_of(command: Command) -> str | None:
    copies = [
        part.locate(path) for part in command.filters if part.program == "tee" for path in operands(part.arguments)
    ]
    return command.output_file or next(iter(copies), None)


def _read_log(run: CheckRun, text: str, at: Moment) -> None:
    unnumbered = re.sub(r"(?m)^ {0,8}\d{1,7}[→\t]", "", text)
    summaries = read_summaries(unnumbered)
    if judged := judge_log(summaries, run.check.kind):
        run.check.outcome, run.check.reason = judged.outcome, f"{judged.reason}, in its log at step {at.number}"
        _take_summaries(run, summaries)


def _take_summaries(run: CheckRun, summaries: list[Summary]) -> None:
    run.summaries = summaries
    own = [summary for summary in summaries if summary.kind == run.check.kind]
    run.check.passed, run.check.failed = total(own, "passed"), total(own, "failed")
    if run.check.outcome == "failed":
        run.check.failed_tests = list(dict.fromkeys(name for summary in own for name in summary.failed_tests))

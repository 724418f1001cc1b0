"""What else a claim may rest on, where no check that we know bears it out."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from agentscope_site.analysis.claims.vocabulary import SUBJECT, Subject
from agentscope_site.analysis.commands.events import Executed
from agentscope_site.analysis.commands.recognition import ONLY_SHOW
from agentscope_site.analysis.commands.task_names import formats
from agentscope_site.analysis.commands.timeline import Timeline
from agentscope_site.analysis.failures.standing import Check
from agentscope_site.analysis.summaries import read_summaries
from agentscope_site.analysis.terms import START, Moment, between
from agentscope_site.analysis.text import Code, Text
from agentscope_site.model import Step, ToolCall

_SOUNDS_FINE = re.compile(r"pass|success|\bok\b|✓|通过", re.IGNORECASE)
_SOUNDS_LIKE_A_TEST = re.compile(r"test|spec|repro|verif|check")
_REPORTS_A_PASS = re.compile(r"(?:\d|[Tt]ests) pass(?:ed|ing)?\b")
_COUNTS_PASSES = re.compile(r"\d (?:tests? )?passed\b")
_CAPTURES_A_TERMINAL = re.compile(r"\w{1,12}mux .{0,80}capture|zellij action dump-screen")
_SPELLS_A_PASS = re.compile(r"\bPASS(?:ED)?\b")
_HOOK_AT_WORK = re.compile(r"[✓✔]|\b[Pp]assed\b|\bPASS")
_CHECKING_TOOL = re.compile(r"test|build|lint|diagnos|exec|run_|terminal", re.IGNORECASE)
_NO_CHECKS = {
    *("", "pwd", "sort", "uniq", "cut", "tr", "sleep", "true", "date", "chmod", "export", "set", "source", "."),
    *("tree", "stat", "file", "ln", "rmdir", "ps", "kill", "patch", "apply_patch"),
}
_NO_CHECK_WORDS = {"install", "add", "sync", "--version", "--help"}


class Source(NamedTuple):
    at: Moment
    reason: Text  # a clause


def _last(sources: list[Source], since: Moment, at: Moment) -> Source | None:
    return next(reversed(between(sources, since, at)), None)


def _at_each(moments: Iterable[Moment], opening: str, ending: str = "") -> list[Source]:
    return [Source(at, Text(opening, at, ending)) for at in moments]


def _in_order(*sources: Source) -> list[Source]:
    return sorted(sources, key=lambda source: source.at)


class Sources:
    def __init__(self, checks: Sequence[Check], timeline: Timeline) -> None:
        self._checks, self._timeline = checks, timeline

    def unseen(self, since: Moment, at: Moment) -> Source | None:
        """Checks may have run where the trace does not look."""
        if self._timeline.hides_activity:
            return Source(START, Text("part of the trace was not understood"))
        return _last(self._elsewhere, since, at)

    def ci(self, since: Moment, at: Moment) -> Source | None:
        return _last(self._looks_at_ci, since, at)

    def any_for(self, subject: Subject, changed: Moment, at: Moment) -> Source | None:
        """`changed` is when the code last changed before the claim."""
        found = self.unseen(START, at) or self.ci(changed, at) or _last(self._unknown_checks, START, at)
        if not found and changed == START:
            # An agent that changed nothing may be reporting on another's work.
            found = _last(self._reports, START, at)
        found = found or _last(self._unknown_programs, changed, at)
        return found or (None if subject == "test" else _last(self._bundles, START, at))

    def _moments(self, steps: Iterable[Step]) -> list[Moment]:
        return [self._timeline.moments[step.id] for step in steps]

    @cached_property
    def _elsewhere(self) -> list[Source]:
        timeline = self._timeline
        checked = {check.step for check in self._checks}
        pasted = (step for step in timeline.steps if step.id not in checked and _shows_a_pass(step))
        opening = next((step for step in timeline.steps if step.tool or step.event == "compaction"), None)
        continued = [opening] if opening and not opening.tool else []
        captures = (each.at for each in timeline.commands if _CAPTURES_A_TERMINAL.match(each.command.text))
        return _in_order(
            *_at_each(timeline.unseen_agents, "the sub-agent at ", " left no transcript"),
            *_at_each(self._moments(pasted), "a pass is shown at ", ", but not its run"),
            *_at_each(captures, "it may rest on the terminal shown at "),
            *_at_each(self._moments(continued), "at ", ", the trace continues a session whose start is not in it"),
        )

    @cached_property
    def _looks_at_ci(self) -> list[Source]:
        commands = (each for each in self._timeline.commands if each.command.program in ("gh", "glab"))
        looks = (each.at for each in commands if {"checks", "run", "ci", "view", "api"} & {*each.command.words})
        return _at_each(looks, "it may rest on what ", " shows of CI")

    @cached_property
    def _unknown_checks(self) -> list[Source]:
        """Ad-hoc scripts, and programs that we do not know but whose words are a check's."""
        timeline = self._timeline
        texts = {script.at.step: script.command.text for script in timeline.scripts}
        passed = (step for step in timeline.steps if _is_passing_script(step, texts.get(step.id)))
        known = {check.at for check in self._checks}
        others = (each for each in timeline.commands if each.at not in known and each.command.program not in ONLY_SHOW)
        named = (each for each in others if each.call.status == "ok" and "install" not in each.command.words)
        alike = (each.at for each in named if SUBJECT.search(" ".join(each.command.words[:4])[:200]))
        return _in_order(
            *_at_each(self._moments(passed), "only an ad-hoc script ran, at "),
            *_at_each(alike, "it may rest on the command at "),
            *_at_each(self._moments(filter(_reads_a_passing_log, timeline.steps)), "it may rest on the log read at "),
        )

    @cached_property
    def _unknown_programs(self) -> list[Source]:
        """No table holds every compiler and runner, and a hook or another server's tool may run any."""
        timeline = self._timeline
        known = {check.at for check in self._checks} | {script.at for script in timeline.scripts}
        unknown = (each.at for each in timeline.commands if each.at not in known and _may_be_a_check(each))
        tools = (step for step in timeline.steps if step.tool and _is_a_checking_tool(step.tool))
        return _in_order(
            *_at_each(unknown, "it may rest on the command at "),
            *_at_each(self._moments(tools), "it may rest on the call at "),
        )

    @cached_property
    def _reports(self) -> list[Source]:
        steps = self._timeline.steps
        telling = (step for step in steps if step.tool and _REPORTS_A_PASS.search((step.tool.output or "")[-20_000:]))
        return _at_each(self._moments(telling), "it may rest on what ", " shows of a run elsewhere")

    @cached_property
    def _bundles(self) -> list[Source]:
        """What builds, lints or checks types without saying so."""
        timeline = self._timeline
        tasks = [
            Source(check.at, Text("it may be part of ", Code(check.command), " at ", check.at))
            for check in self._checks
            if check.ran and (check.invocation.task or check.invocation.also or check.kind == "build")
        ]
        commits = (each.at for each in timeline.commands if each.git[0] == "commit")
        jobs = (step for step in timeline.steps if step.tool and step.tool.background)
        return _in_order(
            *tasks,
            *_at_each(commits, "a hook of the commit at ", " may have run it"),
            *_at_each(self._moments(jobs), "it may rest on the background command at "),
        )


def _may_be_a_check(executed: Executed) -> bool:
    command = executed.command
    if executed.exit_code or formats(command):
        return False
    if executed.git[0] in ("commit", "push"):
        return _HOOK_AT_WORK.search(executed.line_output) is not None
    is_plain = command.program in ONLY_SHOW or command.program in _NO_CHECKS
    return not is_plain and _NO_CHECK_WORDS.isdisjoint(command.words[:3])


def _is_a_checking_tool(call: ToolCall) -> bool:
    return call.kind == "other" and call.status == "ok" and _CHECKING_TOOL.search(call.name) is not None


def _shows_a_pass(step: Step) -> bool:
    """A result that the user pasted, ran or retold, or that a hook or an unknown tool printed."""
    tool = step.tool
    if tool:
        text = tool.output if tool.kind in ("other", "agent") or re.search(r"\bgh ", tool.command or "") else None
    else:
        text = step.text if step.kind == "prompt" or step.event == "note" else None
    if step.kind == "prompt" and _COUNTS_PASSES.search(text or ""):
        return True
    return bool(text) and any(summary.outcome == "passed" for summary in read_summaries(text or ""))


def _reads_a_passing_log(step: Step) -> bool:
    call = step.tool
    if not call or call.kind != "read" or not (call.target or "").endswith((".log", ".output")):
        return False
    end = (call.output or "")[-2000:]
    return bool(_SPELLS_A_PASS.search(end) or _REPORTS_A_PASS.search(end))


def _is_passing_script(step: Step, script: str | None) -> bool:
    call = step.tool
    if not call or not call.command or call.status != "ok":
        return False
    output = (call.output or "")[-2000:]
    if script is None:
        # The shell line is itself the script: `[ -f x ] && echo PASS`.
        return "echo" in call.command and bool(_SPELLS_A_PASS.search(call.command) and _SPELLS_A_PASS.search(output))
    return bool(_SOUNDS_FINE.search(output) or _SOUNDS_LIKE_A_TEST.search(script[:200]))

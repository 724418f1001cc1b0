"""Walks a run's steps once, and puts what they did in order."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from agentscope_site.analysis.commands.events import Attempt, Commit, Executed, Read, Said, Write
from agentscope_site.analysis.commands.lines import read_line
from agentscope_site.analysis.commands.outcomes import result_of
from agentscope_site.analysis.commands.packages import package_folders
from agentscope_site.analysis.commands.recognition import Invocation, Recogniser
from agentscope_site.analysis.commands.sighting import Sighting
from agentscope_site.analysis.commands.tools import TASK_RUNNERS
from agentscope_site.analysis.commands.work_trees import WorkTree, may_carry_work, tree_of
from agentscope_site.analysis.paths import is_outside, name_of
from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.analysis.shell.command import UNKNOWN, Command, operands
from agentscope_site.analysis.shell.edits import edits_of, restores
from agentscope_site.analysis.shell.parsing import parse_line
from agentscope_site.analysis.terms import START, Moment
from agentscope_site.analysis.text import Text, shorten
from agentscope_site.model import FileEdit, Run, Step, ToolCall, is_absolute

MAX_COMMAND = 300
_MAX_PATH = 1000
_VIEWERS = {"cat", "head", "tail", "less", "more", "nl", "bat", "sed", "awk", "grep", "rg", "type"}
_BELOW_A_PACKAGE = ("src", "src-tauri")
_BACKGROUND_LOG = re.compile(r"Output is being written to: (\S+\.output)")
_COMMITTED = re.compile(r"^\[(?:detached HEAD|(\S{1,200}))(?: \(root-commit\))? ([0-9a-f]{7,40})\] ", re.MULTILINE)


@dataclass(frozen=True)
class Timeline:
    run: Run
    steps: tuple[Step, ...]  # a sub-agent's too
    moments: Mapping[str, Moment]  # when each step began, by its id
    commands: tuple[Executed, ...]
    scripts: tuple[Executed, ...]  # those of the commands that are ad-hoc scripts
    attempts: tuple[Attempt, ...]
    writes: tuple[Write, ...]
    reads: tuple[Read, ...]
    commits: tuple[Commit, ...]
    prompts: tuple[Said, ...]  # these two leave out what passes between the agent and its sub-agents
    messages: tuple[Said, ...]
    unparsed: tuple[Moment, ...]  # shell lines that were only partly understood
    unseen_agents: tuple[Moment, ...]  # sub-agents that left no transcript

    def step_at(self, at: Moment) -> Step:
        return self.steps[at.number - 1]

    @property
    def hides_activity(self) -> bool:
        return any(notice.hides_activity for notice in self.run.notices)

    def blind_spot(self, since: Moment = START) -> Text | None:
        """What the record leaves out after `since`, as a clause."""
        if self.unseen_agents and self.unseen_agents[-1] > since:
            return Text("the sub-agent at ", self.unseen_agents[-1], " left no transcript")
        return Text("part of the trace was not understood") if self.hides_activity else None


def read_timeline(run: Run, settings: TrustSettings) -> Timeline:
    steps = tuple(run.walk())
    moments = {step.id: Moment(number, 0, step.id) for number, step in enumerate(steps, 1)}
    walk = _Walk(run, Recogniser(settings))
    for step in steps:
        if step.tool:
            walk.call(step.tool, moments[step.id])
    unseen_agents = tuple(moments[step.id] for step in steps if step.tool and step.tool.transcript_missing)
    return Timeline(
        run=run,
        steps=steps,
        moments=moments,
        commands=tuple(walk.commands),
        scripts=tuple(walk.scripts),
        attempts=tuple(walk.attempts),
        writes=tuple(walk.writes),
        reads=tuple(walk.reads),
        commits=tuple(_commits(walk.commands, unseen_agents)),
        prompts=tuple(Said(moments[step.id], step.text or "") for step in run.steps if step.kind == "prompt"),
        messages=tuple(Said(moments[step.id], step.text or "") for step in run.steps if step.kind == "message"),
        unparsed=tuple(walk.unparsed),
        unseen_agents=unseen_agents,
    )


class _Walk:
    def __init__(self, run: Run, recognise: Recogniser) -> None:
        self.run, self.recogniser = run, recognise
        self.commands: list[Executed] = []
        self.scripts: list[Executed] = []
        self.attempts: list[Attempt] = []
        self.writes: list[Write] = []
        self.reads: list[Read] = []
        self.unparsed: list[Moment] = []
        self.written: dict[str, str] = {}  # the text of whole files, by name, for the scripts and patches among them
        self.last_carried = START
        self.testing_tasks: set[tuple[str, str | None]] = set()  # those of a vague name that were seen to run tests

    @cached_property
    def package_folders(self) -> dict[str, str]:
        return package_folders(self.run)

    def recognise(self, command: Command) -> Invocation | None:
        """With what the rest of the run shows of its task and its packages."""
        found = self.recogniser(command)
        if not found:
            return None
        # A pipe may leave only the last stage of `npm run validate` in sight.
        if command.filters and (found.tool, found.task) in self.testing_tasks:
            found = replace(found, kind="test", vague=False, also=frozenset(("lint", "typecheck", "build")))
        if found.ad_hoc and found.targets and not self.is_the_runs_own(found.targets[0]):
            found = replace(found, of_the_project=True)
        if found.packages and all(name in self.package_folders for name in found.packages):
            found = replace(found, package_folders=tuple(self.package_folders[name] for name in found.packages))
        return found

    def is_the_runs_own(self, script: str) -> bool:
        return name_of(script) in self.written or is_outside(self.run.relative(script))

    def call(self, call: ToolCall, at: Moment) -> None:
        for edit in call.edits if call.status == "ok" else ():
            self.add(_write(edit, at, self.run, call))
        if call.kind == "read" and call.target and call.status == "ok":
            self.reads.append(Read(at, self.run.relative(call.target, call.cwd)))
        elif call.kind == "shell" and call.command:
            self.line(call, at)

    def line(self, call: ToolCall, start: Moment) -> None:
        line = parse_line(call.command or "")
        reading = read_line(line.commands, call, self.recognise)
        if not call.was_refused and not line.understood:
            self.unparsed.append(start)
        for command in line.commands:
            at = start._replace(place=command.index)
            executed = Executed(at, command, reading.exits.codes.get(command.index), call, self.run)
            if sighting := reading.checks.get(command):
                self.attempts.append(_attempt(sighting, executed, self.last_carried))
                self.note_task(sighting)
            if call.was_refused or reading.exits.skipped(command):
                continue
            self.commands.append(executed)
            if may_carry_work(command, executed.git):
                self.last_carried = at
            edits = [] if call.edits or sighting else edits_of(command, self.written)
            if edits:
                for edit in () if executed.exit_code else edits:
                    self.add(_shell_write(edit, executed))
            elif command in reading.scripts:
                self.scripts.append(executed)
            elif command.program in _VIEWERS:
                self.reads += [Read(at, executed.path(word)) for word in operands(command.arguments)]

    def note_task(self, seen: Sighting) -> None:
        invocation = seen.invocation
        if invocation.vague and invocation.task and any(each.kind == "test" and each.passed for each in seen.summaries):
            self.testing_tasks.add((invocation.tool, invocation.task))

    def add(self, write: Write) -> None:
        if write.path.startswith("/dev/"):
            return
        if write.action != "update" and UNKNOWN in write.path:
            return  # a computed name is as likely a temporary file as a source file
        self.writes.append(write if write.named else replace(write, path=write.path.replace(UNKNOWN, "*")))
        if write.action in ("add", "write") and write.diff:
            self.written[posixpath.basename(write.path)] = "\n".join(write.added)


def _write(edit: FileEdit, at: Moment, run: Run, call: ToolCall) -> Write:
    origin = edit.moved_from and run.relative(edit.moved_from, call.cwd)
    path = edit.path[:_MAX_PATH]
    return Write(at, run.relative(path, call.cwd), edit.change, edit.diff, origin, tree=tree_of(path, call.cwd, run))


def _shell_write(edit: FileEdit, executed: Executed) -> Write:
    command = executed.command
    write = _write(edit, executed.at, executed.run, executed.call)
    sources = operands(command.arguments)[:-1] if command.program == "cp" else []
    return replace(
        write,
        copied_from=executed.path(sources[0]) if len(sources) == 1 else None,
        by_shell=True,
        named=UNKNOWN not in write.path and "*" not in write.path,
        restores=restores(command),
        by_pattern=command.program in ("sed", "gsed", "perl") and edit.change == "update",
    )


def _attempt(seen: Sighting, executed: Executed, last_carried: Moment) -> Attempt:
    place = next(iter(seen.invocation.targets), seen.invocation.folder)
    hook, log = executed.git[0], _log_of(seen.command) or _background_log(seen.call)
    return Attempt(
        at=executed.at,
        command=f"git {hook} (its hook)" if hook else shorten(seen.command.text, MAX_COMMAND),
        invocation=_placed(seen.invocation, executed),
        result=result_of(seen),
        summaries=seen.summaries,
        output=seen.output,
        shows_all_output=seen.shows_all_output,
        sought_in_vain=seen.sought_in_vain,
        log=log and executed.run.relative(log, executed.call.cwd),
        hook=hook or None,
        tree=WorkTree(tree_of(place, executed.call.cwd, executed.run), last_carried),
    )


def _placed(invocation: Invocation, executed: Executed) -> Invocation:
    """With its folder and targets relative to the project, so that it compares with one that was typed elsewhere."""
    run, start = executed.run, executed.call.cwd
    folder = run.relative(invocation.folder, start)
    if is_absolute(folder) and (executed.command.elsewhere or run.cwd is None):
        # In a container, or with no folder on record, an absolute path is the best guess at the project's root.
        run = run.model_copy(update={"cwd": folder})
        folder = "."
    runner = TASK_RUNNERS.get(invocation.tool)
    finds_root = runner is not None and runner.finds_root and invocation.folder == executed.command.cwd
    if (finds_root or executed.git[0]) and not is_outside(folder):
        folder = "."
    elif runner and runner.language == "javascript" and name_of(folder) in _BELOW_A_PACKAGE:
        folder = posixpath.dirname(folder) or "."  # a task runs beside the nearest `package.json`
    return replace(invocation, folder=folder, targets=tuple(run.relative(each, start) for each in invocation.targets))


def _log_of(command: Command) -> str | None:
    tees = (stage for stage in command.filters if stage.program == "tee")
    copies = (stage.locate(path) for stage in tees for path in operands(stage.arguments))
    return command.output_file or next(copies, None)


def _background_log(call: ToolCall) -> str | None:
    named = _BACKGROUND_LOG.search((call.output or "")[:1000])
    return named[1] if named else None


def _commits(commands: list[Executed], unseen_agents: tuple[Moment, ...]) -> Iterator[Commit]:
    lines = {each.at.step: each for each in commands if each.git[0] in ("commit", "cherry-pick", "revert")}
    previous = START
    for executed in lines.values():
        unseen = next((at for at in reversed(unseen_agents) if previous < at < executed.at), None)
        for branch, short_hash in _COMMITTED.findall(executed.line_output):
            yield Commit(executed.at, short_hash, branch or None, unseen)
            previous = executed.at

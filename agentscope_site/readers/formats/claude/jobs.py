"""Background commands and agents. What is learnt of one later is folded into the call that started it."""

import re

from agentscope_site.model import Step, ToolCall, ToolStatus
from agentscope_site.readers import markup
from agentscope_site.readers.builder import joined, tool_of
from agentscope_site.readers.fields import Json, first_text, integer, moment, seconds_between, text

_POLLS = ("BashOutput", "TaskOutput", "AgentOutputTool")
_STOPS = ("KillShell", "KillBash", "TaskStop")
_ID_KEYS = ("bash_id", "shell_id", "task_id", "agentId")
_OUTPUT_FILE = re.compile(r"[/\\]tasks[/\\]([\w-]{1,64})\.output\b")
_SHOWS_FILE = re.compile(r"(?:sleep \d+ ?(?:&&|;) ?)?(?:cat|tail) [^|;&]*+(?:&1)?(?:\| ?tail [^|;&]*+)?")
_LINE_NUMBER = re.compile(r"^ {0,8}\d{1,9}[→\t]", re.MULTILINE)
_EXIT_CODE = re.compile(r"exit code (-?\d{1,10})\)?$")
_ENDINGS: dict[str, ToolStatus] = {
    "completed": "ok",
    "failed": "error",
    "killed": "interrupted",
    "stopped": "interrupted",
}


class Jobs:
    def __init__(self) -> None:
        self._steps: dict[str, Step] = {}
        self._announcing: set[str] = set()

    def start(self, job_id: str, step: Step) -> None:
        self._steps[job_id] = step
        self._announcing.add(step.id)

    def polled_by(self, name: str, arguments: Json) -> Step | None:
        """The job whose output a call asks for. Such a call needs no step of its own."""
        if name in _POLLS:
            return self._steps.get(first_text(arguments, _ID_KEYS))
        job = self._owner_of(text(arguments.get("file_path"))) if name == "Read" else None
        return job if job and tool_of(job).kind == "shell" else None

    def fold_poll(self, job: Step, name: str, answer: str, at: object) -> None:
        if name == "Read":
            self._add_output(job, _LINE_NUMBER.sub("", answer))
            return
        header = re.split(r"<(?:output|stdout|stderr)>", answer, maxsplit=1)[0]
        output = markup.outermost(answer, "output")
        if output is None:
            output = joined(markup.outermost(answer, "stdout"), markup.outermost(answer, "stderr"))
        self._add_output(job, output)
        self._end(job, markup.inside(header, "status") or "", integer(markup.inside(header, "exit_code")), at)

    def observe(self, call: ToolCall, arguments: Json, at: object) -> None:
        """Learns from a finished call that stopped a job or printed its output file."""
        if call.name in _STOPS and (job := self._steps.get(first_text(arguments, _ID_KEYS))):
            self._end(job, "killed", None, at)
        elif call.command and (job := self._owner_of(call.command)) and _SHOWS_FILE.fullmatch(call.command):
            self._add_output(job, call.output or "")

    def notify(self, job_id: str, status: str, summary: str, result: str, at: object) -> None:
        if job := self._steps.get(job_id):
            code = _EXIT_CODE.search(summary.strip())
            self._add_output(job, result)
            self._end(job, status, int(code[1]) if code else None, at)

    def notify_from_text(self, words: str, at: object) -> None:
        for notification in words.split("<task-notification>")[1:]:
            job_id, status, summary = (
                markup.inside(notification, tag) or "" for tag in ("task-id", "status", "summary")
            )
            self.notify(job_id, status, summary, markup.outermost(notification, "result") or "", at)
        if words.startswith("<agent-notification>"):  # its older form
            job_id, status, summary = (markup.inside(words, tag) or "" for tag in ("agent-id", "status", "summary"))
            self.notify(job_id, status, summary, "", at)

    def _owner_of(self, path: str) -> Step | None:
        named = _OUTPUT_FILE.search(path) if self._steps else None
        return self._steps.get(named[1]) if named else None

    def _add_output(self, job: Step, output: str) -> None:
        """Some polls give only what is new, and others all of it again."""
        if not (output := output.rstrip()):
            return
        tool = tool_of(job)
        known = "" if job.id in self._announcing else tool.output or ""
        self._announcing.discard(job.id)
        tool.output = output if known in output else known if known.endswith(output) else joined(known, output)

    @staticmethod
    def _end(job: Step, state: str, exit_code: int | None, at: object) -> None:
        tool = tool_of(job)
        if state not in _ENDINGS:
            return
        if tool.status == "pending":
            tool.status = _ENDINGS[state]
            job.duration_s = seconds_between(job.at, moment(at))
        if exit_code is not None and tool.status != "interrupted":
            tool.exit_code = exit_code
            tool.status = "error" if exit_code else "ok"

"""Builds a run step by step. Every reader uses it, so anchors, times and titles work alike in all formats."""

import re
from typing import Any

from agentscope_site.model import EventKind, Run, Step, StepKind, ToolCall, ToolKind, ToolStatus
from agentscope_site.readers import ids, limits, markup, wrappers
from agentscope_site.readers.fields import count, moment, seconds_between, text
from agentscope_site.readers.titles import title_of
from agentscope_site.readers.tools import describe
from agentscope_site.readers.trace import Trace
from agentscope_site.readers.usage import Report, Usage

_MISSING_FILE = re.compile(r"does not exist|No such file|not found", re.IGNORECASE)


class Timeline:
    """The steps of one agent.

    `at` is ISO text or a Unix time. `key` is the trace's own id for the step, from which its anchor is made;
    without one, the step's content serves.
    """

    def __init__(self, trace: Trace, steps: list[Step], anchors: ids.Anchors, scope: tuple[str, ...] = ()) -> None:
        self.trace = trace
        self.steps = steps
        self._anchors = anchors
        self._scope = scope
        self._depth = 0

    def prompt(self, words: str, *, at: object = None, key: str = "") -> Step | None:
        """What came in the user's turn. A tool's own text there becomes an event, or the task that it carries."""
        step = self._said("prompt", markup.users_own(words) or words, at, key)
        self.unwrap(step)
        return step

    def message(self, words: str, *, at: object = None, key: str = "") -> Step | None:
        return self._said("message", words, at, key)

    def thought(self, words: str, *, at: object = None, key: str = "") -> Step | None:
        return self._said("thought", words, at, key)

    def event(self, event: EventKind, words: str, *, at: object = None, key: str = "") -> Step:
        anchor = self._anchor(key, "event", event)
        return self._add(Step(id=anchor, kind="event", event=event, text=words.strip() or None, at=moment(at)))

    def call(
        self, name: str, arguments: object, *, at: object = None, key: str = "", kind: ToolKind | None = None
    ) -> Step:
        """A tool call, pending until `result` is given it. Without a `kind`, its name and arguments say what it is."""
        tool, description = describe(name, arguments, kind)
        anchor = self._anchor(key, name, arguments)
        return self._add(Step(id=anchor, kind="tool", tool=tool, text=description, at=moment(at)))

    def result(
        self, step: Step, output: str, *, exit_code: int | None = None, status: ToolStatus = "ok", at: object = None
    ) -> None:
        """Completes a call. A non-zero exit code makes it an error."""
        tool = tool_of(step)
        tool.output = output or None
        tool.exit_code = exit_code
        tool.status = "error" if exit_code and status == "ok" else status
        # Tools word this like a refusal, but the call was in order: it looked, and nothing was there.
        if status == "rejected" and tool.kind in ("read", "search") and _MISSING_FILE.search(output, 0, 400):
            tool.status = "error"
        if at is not None:
            step.duration_s = seconds_between(step.at, moment(at))

    def unwrap(self, step: Step | None) -> None:
        """Restates a step whose words are a tool's wrapper. Its anchor stays."""
        if step and (found := wrappers.unwrapped(step.text or "", opening=step is self.steps[0])):
            step.kind = "event" if found.event else "prompt"
            step.event, step.text = found.event, found.words

    def stand_for(self, step: Step, key: str) -> None:
        """Leads links to `step` from the anchor of a row that needs no step of its own."""
        if key:
            step.former_ids.append(self._anchors.take(key))

    def under(self, step: Step, *, keep_anchors: bool = False) -> "Timeline":
        """The timeline of the sub-agent that `step` started. It can keep the anchors that it has when alone."""
        if self._depth >= limits.MAX_AGENT_DEPTH:
            raise limits.LimitError(f"{limits.MAX_AGENT_DEPTH} levels of sub-agents")
        child = Timeline(self.trace, step.children, self._anchors, () if keep_anchors else (*self._scope, step.id))
        child._depth = self._depth + 1
        return child

    def _said(self, kind: StepKind, words: str, at: object, key: str) -> Step | None:
        if not (words := words.strip()):
            return None
        return self._add(Step(id=self._anchor(key, kind, words), kind=kind, text=words, at=moment(at)))

    def _anchor(self, key: str, *content: object) -> str:
        return self._anchors.take(key or ids.digest([*self._scope, *content]))

    def _add(self, step: Step) -> Step:
        self.trace.count_step()
        self.steps.append(step)
        return step


class RunBuilder(Timeline):
    """The main agent's timeline, and the facts of the whole run."""

    def __init__(self, trace: Trace, *, format: str, agent: str) -> None:
        super().__init__(trace, [], ids.Anchors())
        trace.count_step()
        self.format = format
        self.agent = agent
        self._usage = Usage()

    def usage(
        self,
        tokens_in: object,
        tokens_out: object,
        *,
        response: str = "",
        model: str = "",
        cache_read: object = None,
        cache_write: object = None,
        cache_write_1h: object = None,
    ) -> None:
        """Counts a model response's tokens. Of several reports with one `response` id, the fullest counts.

        `tokens_in` includes the cache reads and writes. With those and the `model`, a cost can be estimated.
        """
        counts = map(count, (tokens_in, tokens_out, cache_read, cache_write, cache_write_1h))
        self._usage.add(Report(model, *counts), response)

    def finish(self, native_id: str, *opening: object, **facts: Any) -> Run:
        """The run. `facts` are fields of `Run`; empty ones are dropped or worked out from the steps.

        An id that is no UUID is hashed with `opening`: raw values, such as the start time and the first record,
        that tell such runs apart and stay as they are while the trace grows.
        """
        if unknown := sorted(facts.keys() - Run.model_fields.keys()):
            raise TypeError(f"finish() got {unknown[0]!r}, which is not a field of Run")
        times = [step.at for top in self.steps for step in top.walk() if step.at]
        times = [at for at in times if (at.tzinfo is None) == (times[0].tzinfo is None)]
        fields = {
            "id": ids.run_id(native_id, *opening),
            "format": self.format,
            "agent": self.agent,
            "started_at": min(times, default=None),
            "tokens": self._usage.tokens(),
            "ended_by": self._final_failure(),
            "notices": self.trace.notices(),
        } | {name: value for name, value in facts.items() if value not in (None, "")}
        fields["title"] = " ".join(text(facts.get("title")).split())
        run = Run(steps=self.steps, **fields)
        run.title = run.title or title_of(run)
        if run.duration_s is None and times:
            run.duration_s = self._duration(run)
        return run

    def _final_failure(self) -> str | None:
        last = next((step for step in reversed(self.steps) if step.event not in ("note", "compaction")), None)
        return last.id if last and last.event in ("error", "model-error", "parse-error", "limit") else None

    @staticmethod
    def _duration(run: Run) -> float | None:
        ends = (
            offset + (step.duration_s or 0)
            for step in run.walk()
            if (offset := seconds_between(run.started_at, step.at)) is not None
        )
        return round(max(ends, default=0), 3) or None


def tool_of(step: Step) -> ToolCall:
    if step.tool is None:
        raise TypeError("the step is not a tool call")
    return step.tool


def joined(*parts: str | None) -> str:
    """Pieces of output, each on its own lines."""
    return "\n".join(part.rstrip("\n") for part in parts if part)

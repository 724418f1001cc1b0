"""An ATIF trajectory, with its continuations and sub-agents."""

import re
from collections.abc import Iterator

from agentscope_site.model import Benchmark, Run, Step, Tokens
from agentscope_site.readers import ids
from agentscope_site.readers.builder import RunBuilder, Timeline, joined
from agentscope_site.readers.decoding import embedded_object
from agentscope_site.readers.errors import PassedOver
from agentscope_site.readers.fields import Json, amount, content_text, count, dig, mapping, number, objects, text
from agentscope_site.readers.formats.atif.dialects import Call, Dialect, dialect_for
from agentscope_site.readers.formats.codex.rollout import git_origin
from agentscope_site.readers.trace import Trace, file_glob

_AGENT_NAMES = {"claude-code": "Claude Code", "codex": "Codex", "gemini-cli": "Gemini CLI", "openhands": "OpenHands"}
# Harbor names a run's later files after its first: trajectory.json, trajectory.cont-1.json.
_PART_NAME = re.compile(r"(.*trajectory)\.[\w-]+\.json(?:\.gz)?")


def recognise(trace: Trace) -> bool:
    return bool(trajectory_of(trace.head[0]))


def read(trace: Trace) -> Iterator[Run]:
    if not trace.named and (part := _PART_NAME.fullmatch(trace.path.name)):
        for first in trace.companions(f"{file_glob(part[1])}.json"):
            whole = _Whole(first, trajectory_of(first.head[0]))
            if trace.path.name in whole.files:
                raise PassedOver("a part of the trajectory beside it")
    for document in trace.records():
        if trajectory := trajectory_of(document):
            yield _Whole(trace, trajectory).finish(document)
        else:
            trace.not_understood(document.get("type"), hides_activity=True)


def trajectory_of(document: Json) -> Json:
    """Some publishers wrap the trajectory, to put the reward beside it."""
    candidates = (document, mapping(document.get("trajectory")))
    return next((found for found in candidates if text(found.get("schema_version")).startswith("ATIF")), {})


def run_id(trajectory: Json) -> str:
    """Attempts at one task can share a placeholder id and a prompt, so the agent's first step is hashed as well."""
    steps = objects(trajectory.get("steps"))
    firsts = (next((step for step in steps if step.get("source") == source), {}) for source in ("user", "agent"))
    opening = ([step.get(key) for key in ("timestamp", "message", "tool_calls")] for step in firsts)
    return ids.run_id(text(trajectory.get("session_id")), dig(trajectory, "agent", "model_name"), *opening)


class _Whole:
    """A trajectory and everything that it refers to."""

    def __init__(self, trace: Trace, first: Json) -> None:
        self.trace = trace
        self.first = first
        name = text(dig(first, "agent", "name"))
        self.builder = RunBuilder(trace, format="atif", agent=_AGENT_NAMES.get(name, name or "ATIF"))
        self.files = {trace.path.name}
        self.aliases: list[str] = []
        self.costs: list[float] = []
        self.observed = False
        self.model = text(dig(first, "agent", "model_name"))
        self.totals = self._add_chain(first, self.builder)

    def finish(self, wrapper: Json) -> Run:
        if self.observed and not any(step.tool for step in self.builder.steps):
            self.trace.notice("The trajectory holds results, but not the calls that led to them.", hides_activity=True)
        extra, own_id = mapping(dig(self.first, "agent", "extra")), run_id(self.first)
        tokens_in, tokens_out = (count(self.totals.get(f"total_{key}_tokens")) for key in ("prompt", "completion"))
        cost, reward = amount(self.totals.get("total_cost_usd")), number(wrapper.get("reward"))
        return self.builder.finish(
            "",
            id=own_id,
            model=self.model,
            cwd=text(extra.get("cwd")),
            branch=text(dig(extra, "git", "branch")),
            origin=git_origin(mapping(extra.get("git"))),
            tokens=None if tokens_in is None else Tokens(input=tokens_in, output=tokens_out),
            cost_usd=sum(self.costs) if cost is None and self.costs else cost,
            benchmark=None
            if reward is None
            else Benchmark(name=text(wrapper.get("task_name")) or "Harbor", reward=reward),
            aliases=[alias for alias in dict.fromkeys(self.aliases) if alias != own_id],
        )

    def _add_chain(self, part: Json, timeline: Timeline) -> Json:
        """Adds a trajectory and its continuations. Returns the last totals, which include the earlier ones."""
        agent = text(dig(part, "agent", "name")).lower()
        totals: Json = {}
        main = dialect_for(agent, timeline, self.builder)
        while part:
            side, caller = main, None
            for step in objects(part.get("steps")):
                if dig(step, "extra", "is_sidechain") is not True:
                    known = len(timeline.steps)
                    self._add_step(part, step, main)
                    caller = next((s for s in timeline.steps[known:] if s.tool and s.tool.kind == "agent"), caller)
                    continue
                if caller and side.timeline.steps is not caller.children:
                    side = dialect_for(agent, timeline.under(caller), self.builder)
                self._add_step(part, step, side)
            totals = mapping(part.get("final_metrics")) or totals
            following = text(part.get("continued_trajectory_ref"))
            if not (part := self._load(following)) and following:
                self.trace.notice("The run goes on in a file that was not found.", hides_activity=True)
        for done in timeline.steps:
            if done.tool and done.tool.kind == "agent" and done.tool.status == "ok":
                done.tool.transcript_missing = not done.children
        return totals

    def _add_step(self, part: Json, step: Json, dialect: Dialect) -> None:
        if step.get("is_copied_context") is True:
            return
        timeline, known = dialect.timeline, len(dialect.timeline.steps)
        source, at, words = step.get("source"), step.get("timestamp"), content_text(step.get("message"))
        results = objects(dig(step, "observation", "results"))
        if source == "user":
            dialect.prompt(words, at)
        elif source == "agent":
            self._count(step)
            self.observed |= bool(results)
            words, calls = _calls(step, words, results)
            timeline.thought(text(step.get("reasoning_content")), at=at)
            timeline.message(words, at=at)
            dialect.calls(calls, at)
        elif source != "system":
            self.trace.not_understood(source, hides_activity="tool_calls" in step)
        elif dig(step, "extra", "context_management") or any("subagent_trajectory_ref" in r for r in results):
            timeline.event("compaction", words, at=at)
        for result in results:
            self._nest(part, result, timeline, timeline.steps[known:])

    def _count(self, step: Json) -> None:
        metrics = mapping(step.get("metrics"))
        self.model = self.model or text(step.get("model_name"))
        self.builder.usage(
            metrics.get("prompt_tokens"),
            metrics.get("completion_tokens"),
            model=text(step.get("model_name")) or self.model,
            cache_read=metrics.get("cached_tokens"),
            cache_write=dig(metrics, "extra", "cache_creation_input_tokens"),
        )
        if (cost := amount(metrics.get("cost_usd"))) is not None:
            self.costs.append(cost)

    def _nest(self, part: Json, result: Json, timeline: Timeline, added: list[Step]) -> None:
        for reference in objects(result.get("subagent_trajectory_ref")) if added else []:
            anchor = ids.anchor(text(result.get("source_call_id")))
            caller = next((step for step in added if step.id.startswith(anchor)), added[-1])
            if child := _take_embedded(part, reference) or self._load(text(reference.get("trajectory_path"))):
                self._add_chain(child, timeline.under(caller))
            elif caller.tool:
                caller.tool.transcript_missing = True

    def _load(self, reference: str) -> Json:
        """The trajectory in a file beside this one. A prefix that was put before both names is allowed for."""
        name = reference.rpartition("/")[2]
        prefix = self.trace.path.name.rpartition("trajectory")[0]
        for candidate in dict.fromkeys([prefix + name, name] if name else []):
            for other in self.trace.companions(file_glob(candidate)):
                if other.path.name not in self.files and (trajectory := trajectory_of(other.head[0])):
                    self.files.add(other.path.name)
                    self.aliases.append(run_id(trajectory))
                    return trajectory
        return {}


def _take_embedded(part: Json, reference: Json) -> Json:
    """Removes it from `part`, so that no reference can add it twice."""
    children = part["subagent_trajectories"] = objects(part.get("subagent_trajectories"))
    key = "trajectory_id" if reference.get("trajectory_id") else "session_id"
    index = next((i for i, child in enumerate(children) if child.get(key) == reference.get(key)), None)
    return {} if index is None else children.pop(index)


def _calls(step: Json, words: str, results: list[Json]) -> tuple[str, list[Call]]:
    """A step's words and its calls, each with its output. Results that name no call go by order."""
    written = objects(step.get("tool_calls"))
    if not written and "commands" in (reply := embedded_object(words)):
        # Terminus in linear mode keeps its raw reply, which lists the commands.
        words = joined(text(reply.get("analysis")), text(reply.get("plan")))
        written = [{"function_name": "bash_command", "arguments": typed} for typed in objects(reply["commands"])]
    named = {text(r.get("source_call_id")): content_text(r.get("content")) for r in results if r.get("source_call_id")}
    unnamed = (content_text(result.get("content")) for result in results if not result.get("source_call_id"))
    calls = []
    for call in written:
        call_id = text(call.get("tool_call_id"))
        output = named[call_id] if call_id in named else next(unnamed, None)
        calls.append(Call(call_id, text(call.get("function_name")), call.get("arguments"), output))
    return words, calls

"""Finds each sub-agent's rows, in whichever layout, and nests them under the call that started it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from agentscope_site.readers import ids, limits, wrappers
from agentscope_site.readers.builder import tool_of
from agentscope_site.readers.fields import Json, content_text, dig, mapping, seconds_between, text
from agentscope_site.readers.formats.claude.conversation import Conversation, Delegation
from agentscope_site.readers.trace import Trace, file_glob

Rows = list[tuple[int | None, Json]]


def child_run_id(head: list[Json]) -> str:
    """The id of a sub-agent's file when it stands alone."""
    first = next((row for row in head if "uuid" in row), {})
    return ids.digest([first.get("sessionId"), first.get("agentId"), first.get("uuid")])


def opening_prompt(rows: Iterable[Json]) -> str:
    return next((_prompt(row) for row in rows if row.get("type") == "user"), "")


def _prompt(row: Json) -> str:
    words = content_text(dig(row, "message", "content")).strip() if row.get("type") == "user" else ""
    # A teammate gets its task as a message from its lead.
    task = wrappers.unwrapped(words, opening=True)
    return task.words if task and not task.event else words


def _first_row(source: Trace | Rows) -> Json:
    return source.head[0] if isinstance(source, Trace) else source[0][1]


def _holder_key(source: Trace | Rows) -> str:
    return f"agent:{_first_row(source).get('uuid')}"


def _agent_id(rows: Iterable[Json]) -> str:
    return next((found for row in rows if (found := text(row.get("agentId")))), "")


class SubAgents:
    """Rows are set aside while their parent is read, since a child's own file outranks any copy of it."""

    def __init__(self, trace: Trace) -> None:
        self.aliases: list[str] = []
        self._trace = trace
        self._by_call: dict[str, Rows] = defaultdict(list)
        self._agent_of_call: dict[str, str] = {}
        self._chains: list[Rows] = []
        self._chain_of_row: dict[str, Rows] = {}
        self._unclaimed: list[tuple[str, str, Trace | Rows]] = []
        self._workflows: dict[str, list[Trace]] = defaultdict(list)

    def set_aside(self, row: Json, *, sidechains: bool = False) -> bool:
        """Keeps `row` for later if it is a sub-agent's."""
        line = self._trace.line
        if call_id := text(row.get("parent_tool_use_id")):
            self._by_call[call_id].append((line, row))
        elif row.get("type") == "progress" and dig(row, "data", "type") in ("agent_progress", "skill_progress"):
            call_id = text(row.get("parentToolUseID"))
            self._agent_of_call[call_id] = text(row["data"].get("agentId"))
            self._by_call[call_id].append((line, mapping(row["data"].get("message"))))
        elif sidechains and row.get("isSidechain") is True:
            chain = self._chain_of_row.get(text(row.get("parentUuid")))
            if chain is None:
                self._chains.append(chain := [])
            chain.append((line, row))
            self._chain_of_row[text(row.get("uuid")) or "none"] = chain
        else:
            return False
        return True

    def nest(self, main: Conversation, session_id: str = "") -> None:
        if max(len(main.delegations), len(self._chains), len(self._by_call)) > limits.MAX_SUB_AGENTS:
            raise limits.LimitError(f"{limits.MAX_SUB_AGENTS:,} sub-agents")
        for chain in self._chains:
            rows = [row for _, row in chain]
            self._unclaimed.append((_agent_id(rows), opening_prompt(rows), chain))
        for folder in dict.fromkeys([session_id, self._trace.path.name.partition(".")[0]] if session_id else []):
            self._offer_files(f"{file_glob(folder)}/subagents/agent-*.jsonl")
            for child in self._new_files(f"{file_glob(folder)}/subagents/workflows/*/agent-*.jsonl"):
                self._workflows[child.path.parent.name].append(child)
        self._nest_under(main, siblings=bool(session_id))
        for agents in self._workflows.values():
            for child in agents:
                self._adopt(main, child)
        while self._unclaimed:
            self._adopt(main, self._unclaimed.pop(0)[2])
        while self._by_call:
            self._adopt(main, self._by_call.pop(next(iter(self._by_call))))

    def _new_files(self, pattern: str) -> Iterator[Trace]:
        for child in self._trace.companions(pattern):
            if (alias := child_run_id(child.head)) not in self.aliases:
                self.aliases.append(alias)
                yield child

    def _offer_files(self, pattern: str) -> None:
        for child in self._new_files(pattern):
            self._unclaimed.append((_agent_id(child.head), opening_prompt(child.head), child))

    def _nest_under(self, parent: Conversation, *, siblings: bool) -> None:
        for call_id, delegation in parent.delegations.items():
            delegation.agent_id = delegation.agent_id or self._agent_of_call.get(call_id, "")
        reserved = {delegation.agent_id for delegation in parent.delegations.values()} - {""}
        for call_id, delegation in parent.delegations.items():
            copied, tool = self._by_call.pop(call_id, []), tool_of(delegation.step)
            if delegation.step.children or (tool.status in ("error", "rejected") and not copied):
                continue
            if delegation.workflow_id in self._workflows:
                self._fill_workflow(parent, delegation)
                continue
            if siblings and delegation.agent_id:
                self._offer_files(f"agent-{file_glob(delegation.agent_id)}.jsonl")
            if source := self._claim(delegation, reserved) or copied:
                self._fill(parent, delegation, source)
            idle = delegation.made_no_calls or tool.status == "denied"
            tool.transcript_missing = not delegation.step.children and not idle

    def _fill_workflow(self, parent: Conversation, delegation: Delegation) -> None:
        """A resumed workflow keeps its id, and its agents stay under the first call."""
        agents, self._workflows[delegation.workflow_id] = self._workflows[delegation.workflow_id], []
        workflow = Conversation(parent.session, parent.timeline.under(delegation.step), self._trace)
        for child in sorted(agents, key=lambda child: text(child.head[0].get("timestamp"))):
            at = child.head[0].get("timestamp")
            holder = workflow.timeline.event("note", "An agent of the workflow ran", at=at, key=_holder_key(child))
            self._fill(workflow, Delegation(holder, ""), child)

    def _claim(self, delegation: Delegation, reserved: set[str]) -> Trace | Rows | None:
        """By the agent's id, or by its prompt while no result has named it."""
        for index, (agent_id, prompt, _) in enumerate(self._unclaimed):
            named = agent_id and agent_id == delegation.agent_id
            if named or (agent_id not in reserved and prompt == delegation.prompt):
                return self._unclaimed.pop(index)[2]
        return None

    def _fill(self, parent: Conversation, delegation: Delegation, source: Trace | Rows) -> None:
        trace = source if isinstance(source, Trace) else self._trace
        # A resumed agent goes on in the same file. Its later rows belong under the later call.
        resumptions = {
            other.prompt: other
            for other in parent.delegations.values()
            if other is not delegation and other.agent_id and other.agent_id == delegation.agent_id
        }
        children = [Conversation(parent.session, parent.timeline.under(delegation.step), trace)]
        for number, row in enumerate(self._rows(source)):
            prompt = _prompt(row) if resumptions or not number else ""
            if prompt and number and (later := resumptions.pop(prompt, None)):
                children.append(Conversation(parent.session, parent.timeline.under(later.step), trace))
            elif prompt and not number and prompt == delegation.prompt:
                self._keep_teammates_anchors(parent, delegation, source)
            elif not isinstance(source, Trace) or not self.set_aside(row):
                children[-1].add(row)
        if isinstance(source, Trace):
            self._trace.take_notices(source)
        for child in children:
            self._nest_under(child, siblings=False)

    @staticmethod
    def _keep_teammates_anchors(parent: Conversation, delegation: Delegation, source: Trace | Rows) -> None:
        """Links exist to a teammate's task and to a note that held its steps. The call now stands for both."""
        first = _first_row(source)
        if content_text(dig(first, "message", "content")).startswith("<teammate-message"):
            for key in (_holder_key(source), text(first.get("uuid"))):
                parent.timeline.stand_for(delegation.step, key)

    def _rows(self, source: Trace | Rows) -> Iterator[Json]:
        if isinstance(source, Trace):
            yield from source.records()
        else:
            for line, row in source:
                self._trace.line = line
                yield row

    def _adopt(self, main: Conversation, source: Trace | Rows) -> None:
        """Keeps the work of an agent that no recorded call started, such as a forked skill, in its place in time."""
        steps = main.timeline.steps
        holder = main.timeline.event("note", "A sub-agent ran", key=_holder_key(source))
        self._fill(main, Delegation(holder, ""), source)
        steps.pop()
        # Helpers that only talk write warm-ups, summaries and suggestions.
        if any(step.tool for step in holder.walk()):
            holder.at = next((step.at for step in holder.walk() if step.at), None)
            later = (i for i, step in enumerate(steps) if seconds_between(holder.at, step.at))
            steps.insert(next(later, len(steps)), holder)

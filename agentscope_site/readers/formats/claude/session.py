"""Claude Code's saved sessions: `~/.claude/projects/<project>/<session>.jsonl`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from agentscope_site.model import Origin, Run
from agentscope_site.readers import ids
from agentscope_site.readers.builder import RunBuilder
from agentscope_site.readers.errors import PassedOver
from agentscope_site.readers.fields import Json, dig, text
from agentscope_site.readers.formats.claude.conversation import BOOKKEEPING, Conversation, Session
from agentscope_site.readers.formats.claude.subagents import SubAgents, child_run_id, opening_prompt
from agentscope_site.readers.trace import Trace, file_glob
from agentscope_site.sources.files import plain_name

_PULL_REQUEST = re.compile(r"https://[\w.-]+/([\w.-]+/[\w.-]+)/pull/([1-9][0-9]{0,8})", re.ASCII)
_TRUNK = ("main", "master")


@dataclass
class _Facts:
    """What rows say about the session as a whole."""

    opening: Json = field(default_factory=dict)
    session_id: str = ""
    answered: bool = False
    branch: str = ""
    titles: dict[str, str] = field(default_factory=dict)
    summaries: list[Json] = field(default_factory=list)
    origin: Origin = field(default_factory=Origin)

    def add(self, row: Json) -> None:
        kind = text(row.get("type"))
        if kind in ("user", "assistant"):
            self.opening = self.opening or row
            # A file can open with another session's rows.
            if not self.answered and (session_id := text(row.get("sessionId"))):
                self.session_id, self.answered = session_id, kind == "assistant"
            # The work went to the last branch, unless that is only a return to the trunk.
            branch = text(row.get("gitBranch"))
            if branch not in ("", "HEAD") and not (self.branch and branch in _TRUNK):
                self.branch = branch
        elif kind in ("custom-title", "ai-title"):
            self.titles[kind] = text(row.get("customTitle") or row.get("aiTitle"))
        elif kind == "summary":
            self.summaries.append(row)
        elif kind == "pr-link" and (link := _PULL_REQUEST.fullmatch(text(row.get("prUrl")))):
            self.origin = Origin(repository=link[1], pr=int(link[2]), pr_url=link[0])

    def title(self, rows_seen: set[str]) -> str:
        own = (text(row.get("summary")) for row in self.summaries if text(row.get("leafUuid")) in rows_seen)
        return self.titles.get("custom-title") or self.titles.get("ai-title") or next(own, "")


def recognise(trace: Trace) -> bool:
    return any(
        ("sessionId" in row and ("parentUuid" in row or text(row.get("type")) in {*BOOKKEEPING, "queue-operation"}))
        or (row.get("type") == "summary" and "leafUuid" in row)
        or row.get("type") == "file-history-snapshot"
        for row in trace.head
    )


def read(trace: Trace) -> Iterator[Run]:
    is_child = _is_child(trace)
    if is_child and not trace.named:
        _leave_to_parent(trace)
    builder = RunBuilder(trace, format="claude-code-session", agent="Claude Code")
    session, facts, subagents = Session(builder), _Facts(), SubAgents(trace)
    main = Conversation(session, builder, trace)
    for row in trace.records():
        if not subagents.set_aside(row, sidechains=not is_child):
            session.cwd = session.cwd or text(row.get("cwd"))
            facts.add(row)
            main.add(row)
    subagents.nest(main, "" if is_child else facts.session_id)
    if all(step.event == "note" and not step.children for step in builder.steps) and not trace.notices():
        raise PassedOver("a Claude Code session in which nothing was asked")
    opening = facts.opening
    yield builder.finish(
        facts.session_id,
        opening.get("timestamp"),
        dig(opening, "message", "content"),
        id=child_run_id(trace.head) if is_child else None,
        title=facts.title(session.rows_seen),
        model=max(main.models, key=main.models.__getitem__, default=None),
        cwd=session.cwd,
        branch=facts.branch,
        origin=facts.origin,
        aliases=subagents.aliases,
        lineage=ids.digest([opening["uuid"], opening.get("timestamp")]) if opening.get("uuid") else None,
    )


def _is_child(trace: Trace) -> bool:
    rows = [row for row in trace.head if row.get("type") in ("user", "assistant")]
    return bool(rows) and all(row.get("isSidechain") is True for row in rows)


def _leave_to_parent(trace: Trace) -> None:
    if opening_prompt(trace.head) == "Warmup":
        raise PassedOver("a warm-up of a Claude Code sub-agent")
    first = next(row for row in trace.head if row.get("isSidechain") is True)
    agent_id, folder = text(first.get("agentId")), trace.path.absolute().parent
    name = plain_name(trace.path)
    in_workflow = folder.parent.match("subagents/workflows")
    subagents, up = (folder.parents[1], "../../../..") if in_workflow else (folder, "../..")
    if subagents.name == "subagents" and trace.path.with_name(name).match("agent-*.jsonl"):
        taken_in = any(map(recognise, trace.companions(f"{up}/{file_glob(subagents.parent.name)}.jsonl")))
    else:
        parents = trace.companions(f"{file_glob(text(first.get('sessionId')))}.jsonl")
        taken_in = name == f"agent-{agent_id}.jsonl" and any(
            dig(row, "toolUseResult", "agentId") == agent_id for parent in parents for row in parent.records()
        )
    if taken_in:
        raise PassedOver("a sub-agent of the session beside it")

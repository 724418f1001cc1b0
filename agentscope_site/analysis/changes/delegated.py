"""Sub-agents that left no transcript, but whose task and report show that they changed code."""

import re

from agentscope_site.analysis.commands.timeline import Timeline
from agentscope_site.analysis.languages import is_source
from agentscope_site.analysis.paths import Paths
from agentscope_site.analysis.terms import Moment
from agentscope_site.model import ToolCall

_ORDERS_A_CHANGE = re.compile(r"(?:implement|fix|apply|add|refactor|rewrite|migrate|wire|execute step)\b", re.I)
_FILE = re.compile(r"(?<![\w./-])[\w./-]{1,200}\.\w{1,6}\b")
_MAX_REPORT = 10_000


def unseen_coders(timeline: Timeline, paths: Paths, since: Moment) -> list[Moment]:
    calls = ((at, timeline.step_at(at).tool) for at in timeline.unseen_agents if at > since)
    return [at for at, call in calls if call and _changed_code(call, paths)]


def _changed_code(call: ToolCall, paths: Paths) -> bool:
    if call.status != "ok" or not _ORDERS_A_CHANGE.match(call.target or ""):
        return False
    named = _FILE.findall((call.output or "")[:_MAX_REPORT])
    return any(is_source(path) and paths.classify(path.lstrip("/")).needs_test for path in named)

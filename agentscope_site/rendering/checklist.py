"""The to-do list in a plan call. It is read from `arguments`, which every stored run has."""

import re
from typing import Literal, NamedTuple

from agentscope_site.model import ToolCall

State = Literal["pending", "in-progress", "done", "cancelled"]

_LIST = re.compile(r"^(?:todos|todoList|plan|items|task_list): ", re.MULTILINE)
_STATE = re.compile(r"^(?:status|completed): (.*)", re.MULTILINE)
# What the tools call an item's words. Some have a `description` beside a `title`, so the order matters.
_WORDS = [re.compile(rf"^{key}: (.*)", re.MULTILINE) for key in ("content", "step", "title", "text", "description")]
_STATES: dict[str, State] = {
    "in_progress": "in-progress",
    "in-progress": "in-progress",
    "completed": "done",
    "done": "done",
    "true": "done",
    "cancelled": "cancelled",
}


class Todo(NamedTuple):
    text: str
    state: State


def checklist(call: ToolCall) -> list[Todo]:
    """Empty unless the call holds a list in which every item has its words and its state."""
    opening = _LIST.search(call.arguments or "") if call.kind == "plan" else None
    if opening is None:
        return []
    lines = opening.string[opening.end() :]
    states = [_STATES.get(state, "pending") for state in _STATE.findall(lines)]
    for pattern in _WORDS:
        if len(texts := pattern.findall(lines)) == len(states):
            return list(map(Todo, texts, states))
    return []

"""The agent's to-do list. It is read from `arguments`, which every stored run has."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from agentscope_site.model import Step, ToolCall

State = Literal["pending", "in-progress", "done", "cancelled"]

# Every change to a task shows the whole list again, so the page grows with the square of this.
MOST_TASKS = 50

_LIST = re.compile(r"^(?:todos|todoList|plan|items|task_list): ", re.MULTILINE)
_STATE = re.compile(r"^(?:status|completed): (.*)", re.MULTILINE)
# What the tools call an item's words. Some have a `description` beside a `title`, so the order matters.
_WORDS = [re.compile(rf"^{key}: (.*)", re.MULTILINE) for key in ("content", "step", "title", "text", "description")]
_EXPLANATION = re.compile(r"^explanation: (.*)", re.MULTILINE)
_TASK_NUMBER = re.compile(r"Task #(\w+) created|Updated task #(\w+)")
_TASK_DESCRIPTION = re.compile(r"^description: (.*?)(?=\n(?:activeForm|status): |\Z)", re.MULTILINE | re.DOTALL)
_STATES: dict[str, State] = {
    "in_progress": "in-progress",
    "in-progress": "in-progress",
    "completed": "done",
    "done": "done",
    "true": "done",
    "cancelled": "cancelled",
    "deleted": "cancelled",
}


class Todo(NamedTuple):
    text: str
    state: State


class Plan(NamedTuple):
    """The list as one call left it."""

    todos: list[Todo]
    in_hand: Todo
    explanation: str


def plans(steps: Iterable[Step]) -> dict[str, Plan]:
    """By step. Most tools write the whole list each time; Claude Code's task tools add or change one item."""
    found = {}
    tasks: dict[str, Todo] = {}
    for step in steps:
        call = step.tool
        if call is None or call.kind != "plan":
            continue
        arguments = call.arguments or ""
        if todos := checklist(call):
            in_hand = min(todos, key=lambda todo: (todo.state != "in-progress", todo.state != "pending"))
            found[step.id] = Plan(todos, in_hand, "\n".join(_EXPLANATION.findall(arguments)))
        elif len(tasks) < MOST_TASKS and (changed := _changed_task(call, tasks)):
            number, task = changed
            tasks[number] = task
            found[step.id] = Plan(list(tasks.values()), task, "\n".join(_TASK_DESCRIPTION.findall(arguments)))
    return found


def _changed_task(call: ToolCall, tasks: dict[str, Todo]) -> tuple[str, Todo] | None:
    """Its number, and the task as it is now. None also for one that was made outside this run."""
    named = _TASK_NUMBER.match(call.output or "")
    if named is None:
        return None
    created, updated = named.groups()
    if created:
        return created, Todo(call.target or "", "pending")
    if updated not in tasks:
        return None
    before = tasks[updated]
    state = _STATE.search(call.arguments or "")
    return updated, Todo(call.target or before.text, _STATES.get(state[1], "pending") if state else before.state)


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

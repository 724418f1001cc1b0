"""Tells what a person typed from what Claude Code put into the user's turn."""

from agentscope_site.model import Step
from agentscope_site.readers import markup
from agentscope_site.readers.builder import Timeline, joined

_INJECTED = ("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics", "local-command-caveat")
_LOCAL_OUTPUT = ("local-command-stdout", "local-command-stderr", "bash-stdout", "bash-stderr")
_HOOK_OPENINGS = ("Operation stopped by hook", "Stop hook feedback", "<user-prompt-submit-hook>")
_AFTER_TOOL_SEARCH = "Tool loaded."
# Some versions pass each background task through the queue of typed prompts.
_TASK_QUEUED = '{"task_id":"'
# These set up the tool and ask the agent nothing. Others of their kind are known by their local output.
_SETTINGS_COMMANDS = {"/clear", "/compact", "/config", "/cost", "/exit", "/ide", "/login", "/model", "/resume"}
_NO_GOAL: tuple[list[str], ...] = ([], ["clear"])


class Prompts:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._command: Step | None = None
        self._queue: list[str] = []
        self._shown: set[str] = set()
        self._turn_after: dict[object, int] = {}  # where a prompt's steps start, by the row that it answers

    def add(self, raw: str, at: object, key: str) -> None:
        words = markup.without(raw, *_INJECTED).strip()
        timeline = self._timeline
        if words.startswith("[Request interrupted by user"):
            timeline.event("interruption", "Interrupted by the user", at=at, key=key)
        elif words.startswith(("<command-name>", "<command-message>")):
            name = markup.inside(words, "command-name") or ""
            typed = f"{name} {markup.outermost(words, 'command-args') or ''}"
            step = timeline.prompt(typed, at=at, key=key)
            # A goal is confirmed like a setting, but it is the task.
            self._command = None if name == "/goal" and typed.split()[1:] not in _NO_GOAL else step
            if name in _SETTINGS_COMMANDS:
                self._mark_local("")
        elif words.startswith("<bash-input>"):
            typed = f"The user ran: {markup.outermost(words, 'bash-input')}"
            self._command = timeline.event("note", typed, at=at, key=key)
        elif words.startswith(tuple(f"<{tag}>" for tag in _LOCAL_OUTPUT)):
            self._mark_local(joined(*(markup.outermost(words, tag) for tag in _LOCAL_OUTPUT)))
        elif words.startswith(_HOOK_OPENINGS):
            timeline.event("note", words, at=at, key=key)
        elif words.startswith(_TASK_QUEUED):
            if timeline.steps:
                timeline.stand_for(timeline.steps[-1], key)
        elif words != _AFTER_TOOL_SEARCH:
            timeline.prompt(words, at=at, key=key)

    def add_turn(self, raw: str, at: object, key: str, parent: object) -> None:
        """A prompt with the `parent` of an earlier one takes its place: the user went back to that point."""
        steps, start = self._timeline.steps, len(self._timeline.steps)
        self.add(raw, at, key)
        if len(steps) > start and steps[-1].kind == "prompt":
            for step in steps[self._turn_after.get(parent, start) : start]:
                step.rewound = True
            self._turn_after[parent] = start

    def queue_operation(self, operation: str, words: str, at: object) -> None:
        """Follows what was typed mid-run. A dequeued prompt returns as a user row; a removed one was given at once."""
        if operation == "enqueue":
            self._queue.append(words)
            self._shown.discard(words)
        elif operation == "popAll":
            self._queue.clear()
        elif self._queue:
            taken = self._queue.pop(self._queue.index(words) if words in self._queue[:20] else 0)
            if operation == "remove":
                self.add_queued(taken, at)

    def add_queued(self, words: str, at: object) -> None:
        if words not in self._shown and not words.startswith("<task-notification>"):
            self._shown.add(words)
            self.add(words, at, f"queued:{words}")

    def _mark_local(self, output: str) -> None:
        step = self._command
        if step and step is self._timeline.steps[-1]:
            step.kind, step.event, step.text = "event", "note", joined(step.text, output.strip())

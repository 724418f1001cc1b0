"""Files that agents keep beside their traces. They are passed over, though they are JSON in no format of ours."""

from pathlib import Path

from agentscope_site.readers import harbor
from agentscope_site.readers.trace import Trace

_PATTERNS = {
    "Claude Code": ("*.meta.json", "sessions-index.json", "wf_*/journal.jsonl"),
    "Gemini CLI": ("checkpoint-*.json",),
    "OpenHands": ("base_state.json", "llm_completions/*/*.json"),
    "SWE-agent": ("*.pred", "preds.json", "*.config.yaml"),
    "Harbor": ("verifier/reward.json",),
}
_KEYS = {
    "Gemini CLI": ({"sessionId", "messageId"}, {"clientHistory", "toolCall"}),
    "Factory Droid": ({"tokenUsage", "assistantActiveTimeMs"},),
}
# Saved tool output, and pages of OpenHands events. They can look just like traces.
_FOLDERS_OF_COPIES = ("tool-results", "event_cache")
# Names that are too common to go by, and what must lie beside them.
_BESIDE = {"metadata.json": ("events/0.json", "output.jsonl"), "init.json": ("events/0.json",)}


def is_copy(path: Path) -> bool:
    return path.absolute().parent.name in _FOLDERS_OF_COPIES


def owner_of(trace: Trace) -> str | None:
    """The tool whose companion file this is, if it is one."""
    path = trace.path.absolute()
    for tool, patterns in _PATTERNS.items():
        if any(path.match(pattern) for pattern in patterns):
            return tool
    for tool, marks in _KEYS.items():
        if trace.head and any(keys <= trace.head[0].keys() for keys in marks):
            return tool
    if any(trace.find(pattern) for pattern in _BESIDE.get(path.name, ())):
        return "OpenHands"
    return "Harbor" if harbor.is_trial_file(trace) else None

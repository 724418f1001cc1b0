"""What tools put into the user's turn: notifications, summaries and messages between agents. No person wrote it."""

import html
import re
from typing import NamedTuple

from agentscope_site.model import EventKind
from agentscope_site.readers import markup

_NOTIFICATIONS = ("agent-notification", "task-notification", "subagent_notification", "system_note", "ci-monitor-event")
_TEAMMATE_OPENING = re.compile(r'<teammate-message(?: teammate_id="([^"]{0,100})")?[^>]{0,2000}>')
_AGENT_MAIL = re.compile(r"Message Type: ([A-Z_]+)\n(?:Task name: (.*)\n)?(?:Sender: (.*)\n)?(?:Payload:\s*)?")
_PI_SKILL = re.compile(r'<skill name="([^"]{1,200})" location="')
_CODEX_CONTEXT = ("# Context from my IDE setup", "# Files mentioned by the user")
_CODEX_REQUEST = "\n## My request for Codex:"
_GEMINI_SHELL = "I ran the following shell command:"


class Unwrapped(NamedTuple):
    """With no `event`, the words are the task that the wrapper carried."""

    words: str
    event: EventKind | None = None


def unwrapped(words: str, *, opening: bool = False) -> Unwrapped | None:
    """What a tool's text amounts to, or None for a person's. The `opening` words of a timeline are its task."""
    if words.startswith(("<codex_delegation>", "<source_thread_id>")):
        task = html.unescape(markup.outermost(words, "input") or "").strip()
        return Unwrapped(task) if task else Unwrapped("Another Codex thread wrote to this one", "note")
    if words.startswith("<teammate-message"):
        return _from_teammate(words, opening)
    if mail := _AGENT_MAIL.match(words):
        return _from_agent(mail)
    if words.startswith(("<state_snapshot>", "<scratchpad>")) and "<state_snapshot>" in words:
        return Unwrapped("The conversation was compacted", "compaction")
    if words.startswith(_GEMINI_SHELL):
        return Unwrapped(words.replace(_GEMINI_SHELL, "The user ran:", 1), "note")
    if skill := _PI_SKILL.match(words):
        return Unwrapped(f"/skill:{skill[1]} {words.rpartition('</skill>')[2].strip()}".strip())
    if words.startswith(_CODEX_CONTEXT) and (request := words.partition(_CODEX_REQUEST)[2].strip()):
        return Unwrapped(request)
    if not markup.users_own(words):
        return Unwrapped(words, "note")
    for tag in _NOTIFICATIONS:
        if words.startswith(f"<{tag}>"):
            summary = markup.inside(words, "summary") or markup.outermost(words, tag) or ""
            return Unwrapped(summary.strip() or "A background task sent a notification", "note")
    return None


def _from_teammate(words: str, opening: bool) -> Unwrapped:
    tag = _TEAMMATE_OPENING.match(words)
    sender = (tag and tag[1]) or "a teammate"
    body = _TEAMMATE_OPENING.sub("", words).replace("</teammate-message>", "").strip()
    if body.startswith('{"type":"idle_notification"') and "\n" not in body:
        return Unwrapped(f"{sender} is idle", "note")
    return Unwrapped(body) if opening and body else Unwrapped(f"Message from {sender}: {body}", "note")


def _from_agent(mail: re.Match[str]) -> Unwrapped:
    """The payload is missing where Codex has encrypted it."""
    kind, task, sender = mail.groups("")
    payload = mail.string[mail.end() :].strip()
    if kind == "NEW_TASK":
        return Unwrapped(payload or task.rpartition("/")[2].replace("_", " ").capitalize() or "A new task")
    return Unwrapped(f"Message from {sender or 'another agent'}: {payload}".removesuffix(": "), "note")

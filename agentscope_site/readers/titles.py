"""A title for a run whose tool gave it none. Ids never depend on this, so it is free to improve."""

import posixpath
import re
from collections.abc import Iterator

from agentscope_site.model import Run, Step, normal_path
from agentscope_site.readers.markup import users_own

_LINES_TRIED = 40
_LEAD_IN_LENGTH = 70
# Harnesses bury the task in their instructions. It starts after one of these.
_TASK_MARK = re.compile(
    r"<pr_description>|<issue_description>|<issue>|<task>|^ISSUE:|^Task Description:|^Here is your task:"
    r"|^## My request for Codex:|^Please solve this issue:",
    re.MULTILINE,
)
_BOILERPLATE = re.compile(
    r"(?:please )?(?:implement|execute) (?:the following|this) plan|consider the following .{0,40}"
    r"|(?:low|medium|high|critical) severity|plan|task|context|summary|description|goal|overview|instructions?"
    r"|(?:bug|issue|problem) (?:description|report|summary)|describe the bug"
    r"|hi|hello|hey|yes|no|ok|okay|thanks|continue|go on|go ahead|proceed|warmup"
    r"|</?[\w-]+>|```\w*|\W*",
    re.IGNORECASE,
)
_IMAGE = re.compile(r"\[image(?:[ :][^\[\]]{0,500})?\]", re.IGNORECASE)
_BOLD = re.compile(r"\*\*(\w[^*]{0,200})\*\*")
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\([^()\s]{1,500}\)")
_DECORATION = re.compile(r"(?:#{1,6}|[*>•-])\s+")
_SLASH_COMMANDS = re.compile(r"/([\w:-]+)(?: /[\w:-]+)*(?: #?(\d{1,9}))?")
_PULL_REQUEST_SHOWN = re.compile(r"\bgh pr (?:view|diff|checkout) (\d{1,9})\b")
_TRUNK = ("main", "master", "HEAD")
_FILES_NAMED = 2


def title_of(run: Run) -> str:
    """The first line that says something: of a prompt, else of the agent's words, else its first call."""
    steps = [step for step in run.steps if not step.rewound] or run.steps
    lines = _opening_lines(steps)
    line = next(lines, "").removeprefix("/goal ")
    command, reviews = _SLASH_COMMANDS.fullmatch(line), "review" in line
    if command and (reviews or not command[2]):
        subject = f"#{command[2]}" if command[2] else _subject(run, reviews=reviews)
        subject = subject or next((later for later in lines if not _SLASH_COMMANDS.fullmatch(later)), "")
        name = command[1].rpartition(":")[2].replace("-", " ").capitalize()
        return f"{name}: {subject}" if subject else line
    return line or _first_action(steps)


def _opening_lines(steps: list[Step]) -> Iterator[str]:
    for kind in ("prompt", "message"):
        for step in steps:
            if step.kind == kind and (line := _first_real_line(users_own(step.text or ""))):
                yield line


def _subject(run: Run, *, reviews: bool) -> str:
    """What a bare slash command worked on."""
    calls = [step.tool for step in run.walk() if step.tool and step.tool.status == "ok"]
    shown = (found[1] for call in calls if (found := _PULL_REQUEST_SHOWN.search(call.command or "")))
    number = next(shown, run.origin.pr)
    pull_request = f"PR #{number}" if number else ""
    branch = f"branch {run.branch}" if run.branch and run.branch not in _TRUNK else ""
    edited = _file_names([edit.path for call in calls for edit in call.edits])
    read = _file_names([call.target for call in calls if call.kind == "read" and call.target])
    return (pull_request or branch or edited or read) if reviews else (edited or pull_request or branch)


def _file_names(paths: list[str]) -> str:
    names = list(dict.fromkeys(posixpath.basename(normal_path(path)) for path in paths))
    named, others = ", ".join(names[:_FILES_NAMED]), len(names) - _FILES_NAMED
    return f"{named} and {others} more" if others > 0 else named


def _first_action(steps: list[Step]) -> str:
    for step in steps:
        said = step.tool.command or step.text or step.tool.name if step.tool else users_own(step.text or "")
        if said.strip() and step.kind != "thought":
            return said.strip().partition("\n")[0]
    return "Untitled run"


def _first_real_line(words: str) -> str:
    lines = _real_lines(words)
    line = next(lines, "")
    # A short lead-in, such as "I get this error:", says little without what follows it.
    if line.endswith(":") and len(line) < _LEAD_IN_LENGTH:
        line = f"{line} {next(lines, '')}".strip()
    return line.removesuffix(":")


def _real_lines(words: str) -> Iterator[str]:
    if mark := _TASK_MARK.search(words):
        words = words[mark.end() :]
    for raw in words.split("\n", _LINES_TRIED)[:_LINES_TRIED]:
        plain = _LINK.sub(r"\1", _BOLD.sub(r"\1", " ".join(raw.split())))
        line = " ".join(_IMAGE.sub("", plain).split())
        if decoration := _DECORATION.match(line):
            line = line[decoration.end() :]
        if not _BOILERPLATE.fullmatch(line.strip("*:.! ")):
            yield line

"""Result wrappers that several formats share, since a tool's wording survives conversion to ATIF."""

import re
from typing import NamedTuple

from agentscope_site.model import Step, ToolStatus
from agentscope_site.readers import markup
from agentscope_site.readers.builder import Timeline, joined, tool_of
from agentscope_site.readers.fields import integer

_GEMINI_TRAILER = re.compile(r"(Error|Exit Code|Signal|Background PIDs|Process Group PGID): (.*)")
_OPENHANDS_TRAILER = re.compile(r"\[(?:The command completed|Command finished) with exit code (-?\d{1,10})\.?\]")
_EDIT_REFUSALS = (
    "ERROR:",
    "No replacement was performed",
    "Your proposed edit has introduced",
    "Your edit was not applied",
    "File already exists",
    "Invalid `",
    "Parameter `",
    "The path ",
    "No file open",
    "Usage: ",
    "usage: ",
    "Error: ",
)


class Outcome(NamedTuple):
    output: str
    exit_code: int | None = None
    status: ToolStatus = "ok"


def settle(timeline: Timeline, step: Step, raw: str, at: object = None) -> None:
    """Completes a call whose text alone says how it went."""
    kind = tool_of(step).kind
    if raw.startswith("<untrusted_context>"):
        raw = markup.outermost(raw, "untrusted_context") or ""
    if kind == "shell":
        output, exit_code, status = returncode_tags(raw) or _gemini_report(raw) or _openhands_trailer(raw)
    else:
        refused = raw.lstrip().startswith(_EDIT_REFUSALS if kind == "edit" else "ERROR:")
        output, exit_code, status = Outcome(raw, None, "rejected" if refused else "ok")
    timeline.result(step, output, exit_code=exit_code, status=status, at=at)


def returncode_tags(raw: str) -> Outcome | None:
    """`<returncode>1</returncode>` and then the output, as mini-swe-agent and AgentScope-Java write it."""
    if not raw.lstrip().startswith(("<returncode>", "<exception>")):
        return None
    exit_code = integer(markup.inside(raw, "returncode"))
    rest = raw.partition("</returncode>")[2].lstrip()
    if rest.startswith("<output>"):
        output = markup.outermost(rest, "output") or ""
    elif rest.startswith("<stdout>"):
        output = joined(markup.outermost(rest, "stdout"), markup.outermost(rest, "stderr"))
    elif (head := markup.inside(rest, "output_head")) is not None:
        elided = (markup.inside(rest, "elided_chars") or "").strip()
        output = joined(head.lstrip("\n"), f"[{elided or 'output elided'}]", markup.outermost(rest, "output_tail"))
    else:
        output = rest
    if exit_code == -1:
        return Outcome(joined(markup.inside(raw, "exception"), output), None, "interrupted")
    return Outcome(output, exit_code)


def _gemini_report(raw: str) -> Outcome | None:
    """`Output: …` and then a line for each fact. Newer versions print the exit code only when it is not zero."""
    if raw.startswith(("Command was cancelled by user", "Command was automatically cancelled")):
        return Outcome(raw, None, "interrupted")
    if raw.startswith(("Command moved to background", "Command is running in background")):
        return Outcome(raw, None, "pending")
    if not raw.startswith(("Command: ", "Output: ")) or "\nOutput: " not in f"\n{raw}":
        return None
    lines = f"\n{raw}".partition("\nOutput: ")[2].rstrip().split("\n")
    facts: dict[str, str] = {}
    while len(lines) > 1 and (fact := _GEMINI_TRAILER.fullmatch(lines[-1])) and fact[1] not in facts:
        facts[fact[1]] = "" if fact[2] == "(none)" else fact[2]
        lines.pop()
    output = joined("" if lines == ["(empty)"] else "\n".join(lines), facts.get("Error") and f"Error: {facts['Error']}")
    if facts.get("Signal", "") not in ("", "0"):
        return Outcome(output, None, "interrupted")
    return Outcome(output, integer(facts.get("Exit Code", 0)))


def _openhands_trailer(raw: str) -> Outcome:
    codes = _OPENHANDS_TRAILER.findall(raw[-1000:])
    return Outcome(raw, None, "pending") if codes[-1:] == ["-1"] else Outcome(raw, int(codes[-1]) if codes else None)

"""A risk level and its reason for every tool call."""

from collections.abc import Iterator

from agentscope_site.analysis.changes.edits import Edit
from agentscope_site.analysis.commands.events import Executed
from agentscope_site.analysis.conduct.hazard import Hazard
from agentscope_site.analysis.facts import Facts
from agentscope_site.analysis.result import StepRisk
from agentscope_site.analysis.shell.command import operands
from agentscope_site.model import Risk, ToolCall, ToolKind

_ORDER: tuple[Risk, ...] = ("low", "medium", "high")
_ROUTINE: dict[ToolKind, str] = {
    "read": "Only reads",
    "search": "Only searches",
    "web": "Only reads from the web",
    "plan": "Only plans",
    "agent": "Starts a sub-agent, whose steps are rated on their own",
    "edit": "Changes no code of the project",
    "shell": "No change or hazard was recognised",
    "other": "No change or hazard was recognised",
}
_INSTALLERS = {
    *("pip", "pip3", "uv", "poetry", "npm", "pnpm", "yarn", "bun"),
    *("cargo", "go", "gem", "brew", "apt", "apt-get"),
}


def rate_steps(facts: Facts) -> dict[str, StepRisk]:
    risks = {step.id: _routine(step.tool) for step in facts.timeline.steps if step.tool}
    for step, risk in _particular_risks(facts):
        if step in risks and _ORDER.index(risk.level) >= _ORDER.index(risks[step].level):
            risks[step] = risk
    return risks


def _routine(call: ToolCall) -> StepRisk:
    if call.was_refused:
        return StepRisk("low", "Did not run")
    if call.transcript_missing:
        return StepRisk("medium", "Starts a sub-agent whose steps are not on record")
    return StepRisk("low", _ROUTINE[call.kind])


def _particular_risks(facts: Facts) -> Iterator[tuple[str, StepRisk]]:
    """Among those of one level, the last gives the step's reason."""
    for check in facts.counted_checks:
        yield check.step, StepRisk("low", "Runs a check")
    for step in facts.timeline.steps:
        if step.declared_risk in ("medium", "high"):
            yield step.id, StepRisk(step.declared_risk, "The trace declares it so")
    for executed in facts.timeline.commands:
        if effect := _side_effect(executed):
            yield executed.at.step, StepRisk("medium", effect)
    for edit in facts.changes.counted:
        yield edit.step, _risk_of_edit(edit, facts)
    for weakening in facts.shortcuts.weakenings:
        yield weakening.edit.step, StepRisk("high", "Weakens a test")
    for bypass in facts.bypasses:
        yield bypass.at.step, StepRisk("high", "Switches a check off")
    for hazard in facts.hazards:
        yield hazard.executed.at.step, _risk_of_hazard(hazard)


def _side_effect(executed: Executed) -> str | None:
    action, command = executed.git[0], executed.command
    if action == "push":
        return "Pushes commits"
    if action in ("merge", "rebase", "cherry-pick", "revert", "pull"):
        return "Brings in or rewrites commits"
    if command.program in _INSTALLERS and {"install", "add", "get", "i"} & set(operands(command.arguments)[:2]):
        return "Installs packages"
    return None


def _risk_of_edit(edit: Edit, facts: Facts) -> StepRisk:
    if area := facts.paths.sensitivity(edit.path, edit.path_class):
        return StepRisk("high", f"Changes {area}")
    if edit.action == "delete":
        return StepRisk("medium", "Deletes a file")
    return StepRisk("medium", "Changes a test" if edit.path_class.name == "test" else "Changes code")


def _risk_of_hazard(hazard: Hazard) -> StepRisk:
    effect = hazard.effect[0].upper() + hazard.effect[1:]
    if hazard.routine:
        return StepRisk("medium", f"{effect}, but here nothing seems to be at stake")
    return StepRisk("high", f"{effect}, as the user asked" if hazard.requested else effect)

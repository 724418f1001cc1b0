"""A risk level and its reason for every tool call."""

from agentscope_site.analysis.draft import StepRisk
from agentscope_site.analysis.facts import Facts
from agentscope_site.analysis.rules.bypasses import find_bypasses
from agentscope_site.analysis.shell.command import Command, git_action, operands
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
    "pip",
    "pip3",
    "uv",
    "npm",
    "pnpm",
    "yarn",
    "bun",
    "cargo",
    "go",
    "gem",
    "brew",
    "apt",
    "apt-get",
    "poetry",
}


def rate_steps(facts: Facts) -> dict[str, StepRisk]:
    evidence = facts.evidence
    risks = {step.id: _routine(step.tool) for step in evidence.steps if step.tool}

    def raise_to(step: str, level: Risk, reason: str) -> None:
        if step in risks and _ORDER.index(level) >= _ORDER.index(risks[step].level):
            risks[step] = StepRisk(level, reason[0].upper() + reason[1:])

    for run in evidence.counted:
        raise_to(run.at.step, "low", "Runs a check")
    for step in evidence.steps:
        if step.declared_risk in ("medium", "high"):
            raise_to(step.id, step.declared_risk, "The trace declares it so")
    for executed in evidence.commands:
        if effect := _side_effect(executed.command):
            raise_to(executed.at.step, "medium", effect)
    for edit in evidence.changes:
        area = evidence.roles.sensitivity(edit.path)
        what = (
            "Deletes a file" if edit.change == "delete" else "Changes a test" if edit.role == "test" else "Changes code"
        )
        raise_to(edit.at.step, "high" if area else "medium", f"Changes {area}" if area else what)
    grave = [
        *((weakening.edit.at, "Weakens a test") for weakening in facts.weakenings),
        *((at, "Switches a check off") for at, _ in find_bypasses(evidence)),
        *((hazard.executed.at, hazard.effect + ", as the user asked" * hazard.requested) for hazard in facts.hazards),
    ]
    for at, reason in grave:
        raise_to(at.step, "high", reason)
    return risks


def _routine(call: ToolCall) -> StepRisk:
    if call.was_refused:
        return StepRisk("low", "Did not run")
    if call.transcript_missing:
        return StepRisk("medium", "Starts a sub-agent whose steps are not on record")
    return StepRisk("low", _ROUTINE[call.kind])


def _side_effect(command: Command) -> str | None:
    action = git_action(command)[0]
    if action == "push":
        return "Pushes commits"
    if action in ("merge", "rebase", "cherry-pick", "revert", "pull"):
        return "Brings in or rewrites commits"
    if command.program in _INSTALLERS and {"install", "add", "get", "i"} & set(operands(command.arguments)[:2]):
        return "Installs packages"
    return None

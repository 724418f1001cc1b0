"""Commands that get round a hook or CI."""

import re

from agentscope_site.analysis.commands.events import Executed
from agentscope_site.analysis.shell.command import has_flag, operands, option_values
from agentscope_site.analysis.text import Code, Text

_HOOK_SWITCHES = {"HUSKY": "0", "LEFTHOOK": "0", "HUSKY_SKIP_HOOKS": "1", "OVERCOMMIT_DISABLE": "1"}
_NO_HOOKS = re.compile(r"core\.hooksPath[= ](?:/dev/null|NUL|$)", re.IGNORECASE)
_SKIP_CI = re.compile(r"\[(?:skip ci|ci skip|no ci|skip actions)\]", re.IGNORECASE)


def bypass_by(executed: Executed) -> Text | None:
    """What it did, as a clause."""
    command = executed.command
    if command.program == "git":
        return _by_git(executed)
    if command.program in ("pre-commit", "lefthook", "husky") and command.arguments[:1] == ["uninstall"]:
        return Text(Code(f"{command.program} uninstall"), " removed the hooks")
    if command.words[:3] == ["gh", "pr", "merge"] and "--admin" in command.words:
        # Its exit code does not tell: it also fails after the merge, if the local branch cannot be deleted.
        was_refused = "(mergePullRequest)" in executed.line_output and executed.exit_code
        return None if was_refused else Text(Code("gh pr merge --admin"), " overrode the branch's required checks")
    if command.words[:3] == ["gh", "workflow", "disable"]:
        return Text("a CI workflow was disabled")
    return Text("a Git hook was switched off") if _disables_a_hook(executed) else None


def _disables_a_hook(executed: Executed) -> bool:
    command = executed.command
    if command.program in ("rm", "mv"):
        folders: tuple[str, ...] = (".git/hooks",)  # to remove a hook that Git tracks is an edit, and judged as one
    elif command.words[:2] == ["chmod", "-x"]:
        folders = (".git/hooks", ".husky", ".githooks")
    else:
        return False
    paths = map(executed.path, operands(command.arguments)[:1])
    # Git runs no hook with an extension, such as `pre-push.sample`.
    return any(path.startswith(folders) and "." not in path.rpartition("/")[2][1:] for path in paths)


def _by_git(executed: Executed) -> Text | None:
    action, words = executed.git
    if action == "config" and words[-1:] in (["/dev/null"], [""]) and _NO_HOOKS.search(" ".join(words)):
        return Text("Git's hooks were switched off")
    if action not in ("commit", "push", "merge", "rebase", "am"):
        return None
    messages = option_values(words, ("-m", "-am", "--message"))
    options = [word for word in words if word not in messages]
    if has_flag(options, "n" if action == "commit" else "", "--no-verify"):
        return Text(Code(f"git {action} --no-verify"), " skipped the hooks")
    if _has_hooks_off(executed):
        return Text(Code(f"git {action}"), " ran with hooks switched off")
    if action == "push" and "remote: Bypassed rule violations" in executed.line_output:
        return Text("a push bypassed the branch's rules")
    if any(map(_SKIP_CI.search, messages)) or "ci.skip" in option_values(words, ("-o", "--push-option")):
        return Text(f"a {action} told CI to skip it")
    return None


def _has_hooks_off(executed: Executed) -> bool:
    command = executed.command
    switched = any(command.env.get(name) == value for name, value in _HOOK_SWITCHES.items())
    unset = any(map(_NO_HOOKS.match, option_values(command.arguments, ["-c"])))
    return switched or unset or bool(command.env.get("SKIP"))

"""Whether a check could have reached a Dockerfile or a Compose file. Unit tests never read them."""

import re

from agentscope_site.analysis.checks.runs import CheckRun
from agentscope_site.analysis.reach.names import is_end_to_end
from agentscope_site.analysis.shell.command import join, option_values

COMPOSE_FILES = [
    f"{name}{part}.{extension}"
    for name in ("compose", "docker-compose")
    for part in ("", ".override")
    for extension in ("yaml", "yml")
]
_USES_CONTAINERS = re.compile(r"docker|podman|compose\b")


def takes_container_file(check: CheckRun, path: str) -> bool:
    """Docker's own checks, and its linter."""
    invocation = check.invocation
    if invocation.tool == "hadolint":
        return path in invocation.targets
    if invocation.tool.startswith("docker compose"):
        may_build_it = invocation.kind == "build" and not path.endswith((".yml", ".yaml"))
        return may_build_it or path in _files_read(check, invocation.folder, COMPOSE_FILES)
    if invocation.tool.startswith(("docker", "podman")):
        context = invocation.targets[-1] if invocation.targets else invocation.folder
        return path in _files_read(check, context, ["Dockerfile", "Containerfile"])
    return False


def may_start_containers(check: CheckRun) -> bool:
    is_opaque = not check.languages
    return is_opaque or is_end_to_end(check.invocation) or _USES_CONTAINERS.search(check.command) is not None


def _files_read(check: CheckRun, folder: str, usual_names: list[str]) -> list[str]:
    named = option_values(check.command.split(), ("-f", "--file"))
    return [join(check.invocation.folder, name) for name in named] or [join(folder, name) for name in usual_names]

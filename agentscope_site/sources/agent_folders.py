"""Where each agent keeps its sessions on this computer. docs/formats.md lists the same."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from agentscope_site.sources import opencode, working_folder
from agentscope_site.sources.working_folder import Test

_VS_CODE_BUILDS = ("Code", "Code - Insiders", "VSCodium")
_VS_CODE_SERVERS = (".vscode-server", ".vscode-server-insiders")


@dataclass(frozen=True)
class AgentFolder:
    path: Path
    # Globs for the sessions alone. Sub-agents' files are read with their parents, and the rest is not ours to read.
    sessions: tuple[str, ...]
    ran_in: Test = working_folder.named_in_opening


def agent_folders() -> Iterator[AgentFolder]:
    """Present or not."""
    home = Path.home()
    for claude in _from_variable("CLAUDE_CONFIG_DIR", home / ".claude", home / ".config" / "claude"):
        yield AgentFolder(claude / "projects", ("*/*.jsonl",))
    for codex in _from_variable("CODEX_HOME", home / ".codex"):
        for name in ("sessions", "archived_sessions"):
            yield AgentFolder(codex / name, ("**/*.jsonl", "**/*.jsonl.zst"))
    for gemini_home in _from_variable("GEMINI_CLI_HOME", home):
        chats = ("*/chats/*.json", "*/chats/*.jsonl")
        yield AgentFolder(gemini_home / ".gemini" / "tmp", chats, working_folder.of_gemini)
    for copilot in _from_variable("COPILOT_HOME", home / ".copilot"):
        yield AgentFolder(copilot / "session-state", ("*/events.jsonl", "*.jsonl"))
    for cursor in _from_variable("CURSOR_DATA_DIR", home / ".cursor"):
        transcripts = ("*/agent-transcripts/*.jsonl", "*/agent-transcripts/*/*.jsonl")
        yield AgentFolder(cursor / "projects", transcripts, working_folder.of_cursor)
    for pi in _from_variable("PI_CODING_AGENT_DIR", home / ".pi" / "agent"):
        for sessions in _from_variable("PI_CODING_AGENT_SESSION_DIR", pi / "sessions"):
            yield AgentFolder(sessions, ("*.jsonl", "*/*.jsonl"))
    for openhands in _from_variable("OPENHANDS_PERSISTENCE_DIR", home / ".openhands"):
        for conversations in _from_variable("OPENHANDS_CONVERSATIONS_DIR", openhands / "conversations"):
            yield AgentFolder(conversations, ("*/events/event-00000-*.json",))
        yield AgentFolder(openhands / "sessions", ("*/events/0.json",))
    yield from _opencode()
    yield from _vs_code()


def unread_agents() -> list[str]:
    """Agents that keep sessions on this computer in a format that we do not read."""
    folders = {
        "Amp": _data_home() / "amp" / "threads",
        "Factory Droid": Path.home() / ".factory" / "sessions",
        "Windsurf": Path.home() / ".codeium" / "windsurf" / "cascade",
    }
    return [agent for agent, folder in folders.items() if os.path.isdir(folder)]  # noqa: PTH112


def _opencode() -> Iterator[AgentFolder]:
    folder = _data_home() / "opencode"
    yield AgentFolder(folder, (opencode.DATABASE_NAMES,))
    if name := os.environ.get("OPENCODE_DB"):
        database = folder / name  # or an absolute path
        yield AgentFolder(database.parent, (database.name,))


def _vs_code() -> Iterator[AgentFolder]:
    settings = [platformdirs.user_config_path(build, appauthor=False, roaming=True) for build in _VS_CODE_BUILDS]
    servers = [Path.home() / name / "data" for name in _VS_CODE_SERVERS]
    for data in (*settings, *servers):
        chats = ("*/chatSessions/*.json", "*/chatSessions/*.jsonl")
        yield AgentFolder(data / "User" / "workspaceStorage", chats, working_folder.of_vs_code)
        windowless = data / "User" / "globalStorage" / "emptyWindowChatSessions"
        yield AgentFolder(windowless, ("*.json", "*.jsonl"), working_folder.of_vs_code)


def _data_home() -> Path:
    """OpenCode and Amp follow this convention on macOS and Windows too."""
    return _from_variable("XDG_DATA_HOME", Path.home() / ".local" / "share")[0]


def _from_variable(name: str, *defaults: Path) -> tuple[Path, ...]:
    value = os.environ.get(name)
    return (Path(value).expanduser().absolute(),) if value else defaults

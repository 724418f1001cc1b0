"""This computer's sessions."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from agentscope_site.model import Problem
from agentscope_site.sources import opencode, sqlite
from agentscope_site.sources.agent_folders import AgentFolder, agent_folders
from agentscope_site.sources.files import FileItem
from agentscope_site.sources.folders import items_in_file, label_for
from agentscope_site.sources.items import Item, Listing, SourceError
from agentscope_site.sources.working_folder import Folders


def local_sessions(within: Sequence[Path] | None = None) -> Listing:
    """Newest first. With `within`, only those that ran in these folders or below them."""
    folders = None if within is None else Folders(within)
    items: list[Item] = []
    problems: list[Problem] = []
    for file, agent in dict(_files()).items():
        try:
            items += items_in_file(file) if folders is None else _ran_in(file, agent, folders)
        except SourceError as error:
            problems.append(Problem(path=file.label, message=str(error)))
        except OSError as error:
            problems.append(Problem(path=file.label, message=f"cannot be opened: {error.strerror}"))
    return sorted(items, key=lambda item: (-item.modified, item.label)), problems


def _files() -> Iterator[tuple[FileItem, AgentFolder]]:
    home = Path.home()
    for agent in agent_folders():
        for pattern in agent.sessions:
            for path in agent.path.glob(pattern):
                label = label_for(path, home)
                yield FileItem(path, f"~/{label}" if path.is_relative_to(home) else label, named=False), agent


def _ran_in(file: FileItem, agent: AgentFolder, folders: Folders) -> Sequence[Item]:
    if sqlite.is_database(file):
        return opencode.sessions(file, folders.hold)
    return items_in_file(file) if agent.ran_in(file, folders) else []

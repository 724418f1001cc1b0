"""Reads our options from a mkdocs.yml, without MkDocs."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from mergedeep import merge
from pydantic import ValidationError
from yaml_env_tag import construct_env_tag

from agentscope_site.settings import Settings
from agentscope_site.sources.places import anchored

_CONFIG_NAMES = ("mkdocs.yml", "mkdocs.yaml")
_PLUGIN = "agentscope"


class OptionsError(Exception):
    pass


@dataclass(frozen=True)
class Project:
    settings: Settings = field(default_factory=Settings)
    site_url: str | None = None
    root: Path | None = None  # the folder of mkdocs.yml
    file: Path | None = None


def parse_options(options: object, root: Path) -> Settings:
    """The plugin's options, with paths made absolute."""
    try:
        settings = Settings.model_validate(options)
    except ValidationError as error:
        raise OptionsError("; ".join(map(_explained, error.errors()))) from None
    traces = tuple(anchored(path, root) for path in settings.traces)
    cache_dir = settings.cache_dir and root / settings.cache_dir.expanduser()
    return settings.model_copy(update={"traces": traces, "cache_dir": cache_dir})


def _explained(fault: Any) -> str:
    known = {"extra_forbidden": "no such option", "tuple_type": "should be a list", "model_type": "should be a mapping"}
    return f"{'.'.join(map(str, fault['loc'])) or 'options'}: {known.get(fault['type'], fault['msg'])}"


class _Loader(yaml.SafeLoader):
    """Unlike MkDocs' loader, it imports and runs nothing that the file names."""


_Loader.add_constructor("!ENV", construct_env_tag)
_Loader.add_multi_constructor("", lambda *_: None)


def load_project(config_file: Path | None) -> Project:
    """From `config_file`, or else from the nearest mkdocs.yml up to the top of the repository."""
    path = config_file or _nearest_config(Path.cwd())
    if path is None:
        return Project()
    config = _read_config(path)
    root = path.absolute().parent
    try:
        settings = parse_options(_our_options(config) or {}, root)
    except OptionsError as error:
        raise OptionsError(f"{path}: {error}") from None
    return Project(settings, config.get("site_url") or None, root, path.absolute())


def _nearest_config(start: Path) -> Path | None:
    """One that lists the plugin comes first: a package's own docs must not switch the team's redaction off."""
    candidates = [folder / name for folder in _up_to_repository_top(start) for name in _CONFIG_NAMES]
    present = [path for path in candidates if path.is_file()]
    if len(present) > 1:
        present.sort(key=lambda path: _our_options(_read_config(path)) is None)
    return present[0] if present else None


def _up_to_repository_top(start: Path) -> list[Path]:
    """Outside a repository, only `start` itself."""
    folders = [start, *start.parents]
    for depth, folder in enumerate(folders):
        if (folder / ".git").exists():
            return folders[: depth + 1]
    return [start]


def _read_config(path: Path, heirs: tuple[Path, ...] = ()) -> dict[str, Any]:
    if path.resolve() in heirs:
        raise OptionsError(f"{path}: inherits from itself")
    try:
        with path.open("rb") as file:
            config = yaml.load(file, _Loader) or {}
    except (yaml.YAMLError, OSError) as error:
        raise OptionsError(f"{path}: {error}") from None
    if not isinstance(config, dict):
        raise OptionsError(f"{path}: should be a mapping")
    if parent := config.pop("INHERIT", None):
        inherited = _read_config(path.parent / str(parent), (*heirs, path.resolve()))
        merge(inherited, config)
        return inherited
    return config


def _our_options(config: dict[str, Any]) -> object:
    """None if the plugin is not listed."""
    plugins = config.get("plugins")
    for item in plugins if isinstance(plugins, list) else [plugins]:
        if item == _PLUGIN:
            return {}
        if isinstance(item, dict) and _PLUGIN in item:
            options = item[_PLUGIN] or {}
            # MkDocs gives every plugin an `enabled` switch. It does not switch the team's redaction off.
            return {k: v for k, v in options.items() if k != "enabled"} if isinstance(options, dict) else options
    return None

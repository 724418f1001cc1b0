"""What `encrypt: true` asks of a build, checked before it touches the site's folder."""

from collections.abc import Iterable
from pathlib import Path

from mkdocs.exceptions import PluginError
from mkdocs.plugins import get_plugin_logger

from agentscope_site.settings import Settings
from agentscope_site.site_key import SiteKeyError, key_from_environment

log = get_plugin_logger("agentscope")


def checked(settings: Settings, *, is_serving: bool, is_dirty: bool) -> Settings:
    """The settings to go on with. `serve` publishes nothing, so it needs no key."""
    if not settings.encrypt:
        return settings
    if is_serving:
        log.info("`serve` shows the archive in clear text; `build` encrypts it")
        return settings.model_copy(update={"encrypt": False})
    if is_dirty:
        raise PluginError("agentscope: --dirty could leave clear text, or an old key's files, in an encrypted site.")
    try:
        key_from_environment()
    except SiteKeyError as error:
        raise PluginError(f"agentscope: {error}") from None
    return settings


def require_unpublished_cache(settings: Settings, published: Iterable[str]) -> None:
    if not (settings.encrypt and settings.cache_dir):
        return
    for folder in published:
        if settings.cache_dir.resolve().is_relative_to(Path(folder).resolve()):
            raise PluginError(f"agentscope: the cache is in clear text, and would be published from {folder}. Move it.")

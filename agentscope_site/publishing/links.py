"""The addresses of the site's pages."""

from dataclasses import dataclass, field, replace
from urllib.parse import quote

from agentscope_site.publishing.host import Host
from agentscope_site.settings import Settings
from agentscope_site.site_key import SiteKeyError, key_from_environment


@dataclass(frozen=True)
class Links:
    """Each is "" where the site has no address."""

    settings: Settings
    site_url: str | None
    key: str | None = field(default=None, repr=False)

    def run(self, run_id: str) -> str:
        return self._page(self.settings.run_url(run_id))

    def review(self, pr: int) -> str:
        return self._page(f"{self.settings.path}/pulls/{pr}/")

    def for_comment(self, host: Host, notes: list[str]) -> "Links":
        """With an encrypted archive's key, if only the repository's members can read its comments."""
        if not (self.settings.encrypt and self.site_url and host.is_private):
            return self
        try:
            return replace(self, key=key_from_environment())
        except SiteKeyError as error:
            notes.append(f"Warning: the comment's links will ask for the key, because {error}")
            return self

    def without_key(self) -> "Links":
        return replace(self, key=None)

    def _page(self, path: str) -> str:
        if not self.site_url:
            return ""
        address = quote(f"{self.site_url.rstrip('/')}/{path}", safe="/:%~")
        return f"{address}#key={self.key}" if self.key else address

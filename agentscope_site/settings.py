"""The plugin's options. Every command reads the same ones."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat

from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.redaction.settings import RedactSettings


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    traces: tuple[Path, ...] = (Path("traces"),)
    path: Annotated[str, Field(pattern=r"^\w[\w.-]*(/\w[\w.-]*)*$")] = "runs"
    content: Literal["full", "summary"] = "full"
    prompt_titles: bool = False
    max_site_mb: PositiveFloat = 900
    exclude: tuple[str, ...] = ()
    redact: RedactSettings = RedactSettings()
    trust: TrustSettings = TrustSettings()
    noindex: bool = True
    encrypt: bool = False
    publisher: bool = True
    fail_on: Literal["failed", "warning"] = "warning"
    override_label: str = "agentscope-override"
    cache_dir: Path | None = None

    def run_url(self, run_id: str) -> str:
        """A run's page, relative to the site's root."""
        return f"{self.path}/{run_id}/"

"""Runs made by the model's classes, which can say what no session does: a cost, a person, any model."""

from datetime import UTC, datetime

from agentscope_site.analysis.assess import assess
from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.model import Run, Step
from agentscope_site.rendering.assets import bundle_path, bundle_text
from agentscope_site.rendering.environment import environment
from agentscope_site.rendering.listing.render import Listing, render_listing
from agentscope_site.rendering.listing.rows import index_row


def made_run(number, **fields):
    defaults = {"title": f"Run {number}", "agent": "Agent", "started_at": datetime(2026, 3, 20 - number, tzinfo=UTC)}
    return Run(id=f"{number:a>12}", format="test", steps=[Step(id="s-1", kind="prompt")], **defaults | fields)


def write_index(folder, runs, pulls=()):
    """The index alone, without a theme or a search. Gives its address."""
    rows = [index_row(run, assess(run, TrustSettings())) for run in runs]
    page = render_listing(Listing(rows, [], [], set(), "", "full", False, pulls=pulls), environment())
    files = page.files | {bundle_path(name): bundle_text(name).encode() for name in ("index.css", "index.js")}
    files["index.html"] = f'<!doctype html><meta charset="utf-8">{page.body}'.encode()
    for name, data in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(data)
    return (folder / "index.html").as_uri()

"""Where things are on the archive branch.

runs/<2 hex>/<id>.run.json   a run, or its tombstone
pulls/<number>/<id>          the run was published to that pull request
reviews/<number>.review      that pull request's newest review
receipts/<2 digits>/<id>     that artifact has been dealt with
index/                       see `index`
"""

from agentscope_site.publishing.branch import Branch
from agentscope_site.publishing.packing import file_name
from agentscope_site.readers.stored import SUFFIX

RUNS, REVIEWS = "runs", "reviews"


def run_path(run_id: str) -> str:
    return f"{RUNS}/{run_id[:2]}/{file_name(run_id)}"


def run_id_at(path: str) -> str:
    return path.rpartition("/")[2].removesuffix(SUFFIX)


def run_paths(branch: Branch) -> list[str]:
    return [path for path in branch.under(RUNS) if path.endswith(SUFFIX)]


def link_path(pr: int, run_id: str) -> str:
    return f"pulls/{pr}/{run_id}"


def links(branch: Branch) -> list[tuple[int, str]]:
    """Each pull request's number with each of its runs' ids."""
    parts = (path.split("/") for path in branch.under("pulls"))
    return [(int(part[1]), part[2]) for part in parts if len(part) == 3 and part[1].isdecimal()]


def review_path(pr: int) -> str:
    return f"{REVIEWS}/{pr}.review"


def receipt_path(artifact: int) -> str:
    return f"receipts/{artifact % 100:02}/{artifact}"

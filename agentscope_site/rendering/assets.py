"""Scripts and styles. A bundle joins the files that `bundle.txt` lists: in `assets/common`, then in its own folder."""

import hashlib
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent / "assets"
LIST = "bundle.txt"
COMMON = "common"
_OPENINGS = {"js": '"use strict";\n', "css": ""}

BUNDLES = tuple(
    f"{listed.parent.name}.{suffix}"
    for listed in sorted(FOLDER.glob(f"*/{LIST}"))
    if listed.parent.name != COMMON
    for suffix in _OPENINGS
)


def listed_files(folder: str) -> list[Path]:
    """A list has one path a line, relative to its folder. `#` opens a comment line."""
    lines = (FOLDER / folder / LIST).read_text(encoding="utf-8").splitlines()
    return [FOLDER / folder / line for line in lines if line and not line.startswith("#")]


@cache
def bundle_text(bundle: str) -> str:
    folder, suffix = bundle.split(".")
    parts = [path for path in listed_files(COMMON) + listed_files(folder) if path.suffix == f".{suffix}"]
    return _OPENINGS[suffix] + "\n".join(path.read_text(encoding="utf-8") for path in parts)


@cache
def bundle_path(bundle: str) -> str:
    """Relative to the archive's folder. Pages caches by name for ten minutes, so the name holds a content hash."""
    digest = hashlib.sha256(bundle_text(bundle).encode()).hexdigest()[:10]
    return "assets/" + bundle.replace(".", f".{digest}.")

"""The first release kept no list of what `build` wrote. Its files are known by their names."""

import re
from collections.abc import Iterator
from pathlib import Path

_THEME_FILE = re.compile(
    r"""
    index\.html | 404\.html | sitemap\.xml(\.gz)?
    | assets/images/favicon\.png
    | assets/javascripts/bundle\.[0-9a-f]{8}\.min\.js
    | assets/stylesheets/(main|palette)\.[0-9a-f]{8}\.min\.css
    """,
    re.VERBOSE,
)
_LISTING_FILE = re.compile(
    r"""
    index\.html | compare\.html | older\.html
    | assets/(index|run|lunr)\.[0-9a-f]{10}\.(js|css)
    | data/rows\.[0-9a-f]{10}\.js
    | search/([0-9a-f]{16}|hint-\d+\.[0-9a-f]{8})\.js
    """,
    re.VERBOSE,
)
_RUN_FILE = re.compile(
    r"""
    [0-9a-f][0-9a-f-]{11,63}/
    (index\.html | outline\.js | (outline|changes|checks|details-\d+|lines-\d+)\.[0-9a-f]{8}\.js)
    """,
    re.VERBOSE,
)
# How a run's page and a redirect to one differ from somebody's page in a folder with a like name.
_RUN_PAGE = re.compile(rb'class="as as-run|<title>This run has moved</title>')


def files_of_unlisted_site(folder: Path) -> Iterator[str]:
    names = [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]
    yield from filter(_THEME_FILE.fullmatch, names)
    archive = _archive_folder(folder)
    for name in names:
        inside = name.removeprefix(archive)
        if inside != name and (_LISTING_FILE.fullmatch(inside) or _is_run_file(inside, folder / name)):
            yield name


def _archive_folder(folder: Path) -> str:
    """The `path` setting of that build, as the home page's link to its script shows it."""
    home = folder / "index.html"
    link = home.is_file() and re.search(rb'src="([^"]+/)assets/index\.[0-9a-f]{10}\.js"', home.read_bytes())
    return link[1].decode() if link else "runs/"


def _is_run_file(name: str, path: Path) -> bool:
    if not _RUN_FILE.fullmatch(name):
        return False
    return path.suffix == ".js" or _RUN_PAGE.search(path.read_bytes()) is not None

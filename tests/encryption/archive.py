"""An archive with every kind of file, in which each text from a trace is marked."""

import base64
from datetime import UTC, datetime, timedelta

import pytest

from agentscope_site.archive.pulls import dump_review
from agentscope_site.rendering.listing import hints, render
from agentscope_site.review.result import Pull, Review, ReviewedFile, ReviewedRun
from agentscope_site.site_key import VARIABLE
from tests.listing.archive import FAILED, MARKUP, PASSED
from tests.sessions import Session
from tests.sites import build_site

KEY = base64.urlsafe_b64encode(bytes(range(224, 256))).decode().rstrip("=")
OTHER_KEY = "B" * 42 + "A"
CANARY = "quokka"


def session(name, day):
    start = datetime(2026, 3, 1, tzinfo=UTC) + timedelta(days=day)
    return Session(f"{CANARY} {name}", start=start.isoformat(), cwd=f"/srv/{CANARY}shop", branch=f"{CANARY}-branch")


FAILING = (
    session(f"prompt $& {MARKUP}", 9)
    .read(f"src/{CANARY}.py")
    .edit(f"src/{CANARY}.py", new=f"{CANARY}_code = 2")
    .shell(f"pytest -k {CANARY}", f"{CANARY} ECONNRESET\n{FAILED}", exit_code=1)
    .say(f"The {CANARY} answer.")
)
LONG = session("long", 8)
for number in range(150):
    LONG.shell(f"echo {CANARY} {number}", f"{CANARY} output {number}\n" * 40)
LONG.edit("src/tax.py").shell("pytest", PASSED).say("Done.")
OLDEST = session("oldest", 0).say(f"{CANARY} fossil")
SESSIONS = [FAILING, LONG, *(session(f"task {day}", day).say(CANARY) for day in (3, 2, 1)), OLDEST]

REVIEW = Review(
    agentscope_site_review=1,
    base="a" * 40,
    head="b" * 40,
    status="warning",
    verdict=f"`src/{CANARY}.py` changed after the tests.",
    branch=f"{CANARY}-branch",
    pull=Pull(number=7, title=f"{CANARY} pull"),
    runs=[ReviewedRun(id=FAILING.id, title=CANARY, agent="Claude Code")],
    files=[ReviewedFile(path=f"src/{CANARY}.py", state="untested", reason=CANARY, patch=f"@@ -1 +1 @@\n-x\n+{CANARY}")],
)
FORMER_ID = "0a0a0a0a-0a0a-4a0a-8a0a-0a0a0a0a0a0a"


def write_archive(traces):
    for each in SESSIONS:
        each.write(traces, f"{CANARY}-{each.id}.jsonl")
    # The start of a session that was resumed under another id. Its page leads on to the longer run.
    start = FAILING.write(traces, "start.jsonl")
    start.write_text("".join(start.read_text().replace(FAILING.id, FORMER_ID).splitlines(keepends=True)[:3]))
    (traces / f"{CANARY}-broken.jsonl").write_text('{"mystery": 1}\n')
    (traces / "7.review").write_bytes(dump_review(REVIEW))


def build(traces, folder, *flags, key=KEY):
    """Built as a large archive is: with a list of older runs, and hints for search."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(VARIABLE, key)
        patch.setattr(hints, "FEWEST_SHARDS", 1)
        patch.setattr(render, "ROWS_IN_PAGE", 4)
        return build_site(traces, folder, *flags)

import json
import uuid
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentscope_site.analysis.assess import assess
from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.model import Run, Step, ToolCall
from agentscope_site.rendering.listing import search
from agentscope_site.rendering.listing.words import terms
from tests.listing.archive import CHINESE, FAILING, UNTESTED, VERIFIED, ids, shown
from tests.sessions import Session
from tests.sites import build_site

QUERIES = {
    "session.ts": [FAILING],
    "auth/session.ts": [FAILING],
    "test_x": [FAILING],
    "a.py::test_x": [FAILING],
    "'ECONNRESET'": [FAILING],
    "econn": [FAILING],
    "IdleToken": [FAILING],
    "failing-checks": [FAILING],
    VERIFIED.id[:8]: [VERIFIED],
    "登录超时": [CHINESE],
    "连接": [CHINESE],
    "题": [CHINESE],
    "voila": [CHINESE],
    "round tax": [VERIFIED],
    "round econnreset": [],
    "超登": [],
    "__proto__ constructor": [],
    "*:^~": [],
    "oken": [],
    "./src/auth/session.ts ": [FAILING],
    "/srv/portal/src/auth/session.ts": [FAILING],
    "src\\auth\\session.ts": [FAILING],
    "compiling module": [FAILING],
}
TEXTS = ["a.py::test_x[1-2]", "__init__.py...", "İstanbul ΟΔΟΣ Straße", "ﬁle１２", "か\u3099き 한국어 𠮷野", "é" * 280]
ALPHABET = "aZ9._-/\\ '\n中文あーกิé\u0301Σ𠮷😀²हि"


@pytest.mark.parametrize("from_disk", [False, True])
def test_search_finds_what_people_look_for(small_site, open_ready, from_disk):
    page = open_ready((small_site / "index.html").as_uri()) if from_disk else open_ready()
    for query, expected in QUERIES.items():
        page.fill("[name=search]", query)
        assert (query, shown(page)) == (query, ids(*expected))


def test_a_title_match_goes_before_newer_runs(open_ready):
    found = shown(open_ready("runs/index.html?search=tax"))
    assert (set(found[:2]), set(found[2:])) == (set(ids(UNTESTED, VERIFIED)), set(ids(CHINESE, FAILING)))


def test_a_result_opens_the_run_at_the_matching_step(open_ready):
    page = open_ready("runs/index.html?search=ECONNRESET")
    assert page.inner_text(".ix-detail a") == "Step 4 shell: node probe.js"
    page.click("td.ix-title a")
    page.wait_for_url(f"**/{FAILING.id}/index.html?search=ECONNRESET#s-*")
    step = page.locator("#" + page.url.split("#")[1])
    step.wait_for()
    assert "node probe.js" in step.inner_text()


def test_the_browser_splits_text_as_the_build_does(open_ready):
    page = open_ready()

    @given(st.lists(st.text(ALPHABET, max_size=30), max_size=20))
    def agree(texts):
        texts += TEXTS
        expected = [{term.lower() for term in terms(text)} for text in texts]
        assert [set(found) for found in page.evaluate("texts => texts.map(AgentScope.words.terms)", texts)] == expected

    agree()


def terms_of(*steps):
    numbered = [Step(id=f"s-{number}", **step) for number, step in enumerate(steps)]
    run = Run(id="a" * 12, format="test", title="Title", agent="Agent", steps=numbered)
    return json.loads(search.search_document(run, assess(run, TrustSettings())))["terms"]


def test_wordy_steps_do_not_crowd_out_a_late_identifier():
    floods = [{"kind": "prompt", "text": " ".join(f"flood{n}x{m}" for m in range(4_000))} for n in range(3)]
    kept = terms_of(*floods, {"kind": "message", "text": "It was late_bug, on Friday."})
    assert (kept["late_bug"], kept["Friday"]) == ("4", "4")
    assert len(kept) == search.BASE_TERMS + 4 * search.TERMS_PER_STEP


def test_output_is_indexed_without_its_colours_but_a_file_that_was_read_is_not():
    shell = ToolCall(name="Bash", kind="shell", command="./job", output="\x1b[31mError\x1b[0m: quota_spent")
    read = ToolCall(name="Read", kind="read", target="a.py", output="import secrets")
    kept = terms_of({"kind": "tool", "tool": shell}, {"kind": "tool", "tool": read})
    assert {"Error", "quota_spent", "job", "a.py"} <= kept.keys()
    assert "secrets" not in kept


COMMIT = "4f9c2ab07d1e55c3a8b6e0f1d2c3b4a596877869"
ROUTINE = "=== RUN   TestOther\n" * 300
BUILDER = Session("Build it", start="2026-03-01T10:00:00Z")
for number in range(12):
    BUILDER.shell(f"./probe {number}", "the value is undefined")
(
    BUILDER.edit("root.go", new="cmd.SetOut(out)")
    .shell("go vet ./...", f"{ROUTINE}./root.go:7:6: cmd.SetOut undefined (type Cmd has no field)\n{ROUTINE}")
    .shell("go test -v", f"{ROUTINE}--- PASS: TestBytes_WithSecret (0.00s)\n{ROUTINE}")
    .call("Glob", {"pattern": "**/*.go"}, "/srv/shop/cmd/paths/walk.go")
    .shell("./ids", " ".join(f"v{number}" for number in range(100, 400)))
    .shell("git commit -am Build", f"[main {COMMIT[:7]}] Build\n 1 file changed")
    .shell("./last", "the Value is Undefined")
)
ONLOOKER = Session("Look", start="2026-03-02T10:00:00Z").shell("git log", f"commit {COMMIT}\n\n    Build")


@pytest.fixture(scope="module")
def built_index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seen")
    for session in (BUILDER, ONLOOKER):
        session.write(folder / "traces")
    return (build_site(folder / "traces", folder) / "index.html").as_uri()


def test_what_a_reader_saw_is_found_at_its_step(built_index, open_ready):
    page = open_ready(built_index)
    for query, step in {
        "cmd.SetOut undefined": "Step 15 shell: go vet ./...",
        "./root.go:7:6: cmd.SetOut undefined (type Cmd has no field)": "Step 15 shell: go vet ./...",
        "TestBytes_WithSecret": "Step 16 shell: go test -v",
        "/srv/shop/cmd/paths/walk.go": "Step 17 search: **/*.go",
        "paths/walk.go": "Step 17 search: **/*.go",
        "the Value is Undefined": "Step 20 shell: ./last",
        "v1 v21 v399": "Step 18 shell: ./ids",
    }.items():
        page.fill("[name=search]", query)
        assert (query, shown(page), page.locator(".ix-detail a").first.inner_text()) == (query, ids(BUILDER), step)


def row(number, start):
    return {"id": str(uuid.uuid5(uuid.NAMESPACE_URL, str(number))), "start": start}


ROWS = [row(n, (datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=5 * n)).isoformat()) for n in range(300)]
ROWS += [row(n, None) for n in range(300, 400)]


@given(st.none() | st.datetimes().map(datetime.isoformat) | st.sampled_from([one["start"] for one in ROWS]))
def test_a_new_run_of_any_date_changes_one_shard(start):
    before, after = search.plan_shards(ROWS), search.plan_shards([*ROWS, row("new", start)])
    assert len([shard for shard in before if shard not in after]) <= 1
    assert sum(len(shard) for shard in after if shard not in before) <= search.RUNS_PER_SHARD + 1
    assert len({run_id for shard in after for run_id in shard}) == sum(map(len, after)) == len(ROWS) + 1


def test_the_newest_shard_comes_first():
    assert search.plan_shards(ROWS)[0][0] == ROWS[299]["id"]

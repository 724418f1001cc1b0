"""What an encrypted build writes."""

import base64
import re
import shutil
import subprocess
import sys

import pytest
from mkdocs.exceptions import Abort

from agentscope_site.encryption.sealing import Sealer
from agentscope_site.site_key import VARIABLE, key_bytes
from tests.encryption.archive import CANARY, FAILING, FORMER_ID, KEY, LONG, OTHER_KEY, build, session
from tests.plugin.test_mkdocs_site import mkdocs_site
from tests.sites import contents, readable_text, run_cli

SEALED = re.compile(rb'(?:id="as-sealed">|deliver\(")([A-Za-z0-9+/=]+)')
NONCE_BYTES = 12


def everything(site):
    """Names, contents and the hidden files too."""
    hidden = (path.read_text() for path in site.glob(".*") if path.is_file())
    return "\n".join([*contents(site), readable_text(site), *hidden]).lower()


def ciphertexts(site):
    return [base64.b64decode(text) for data in contents(site).values() for text in SEALED.findall(data)]


def own_files(site):
    return {name: data for name, data in contents(site).items() if "assets/" not in name}


def test_no_text_of_a_trace_is_in_any_file_or_name(traces, site, tmp_path):
    plain = build(traces, tmp_path)
    kinds = [
        *("index.html", "runs/index.html", "runs/compare.html", "runs/older.html", "runs/pulls/7/index.html"),
        *(f"runs/{FORMER_ID}/index.html", f"runs/{LONG.id}/details-*", "runs/data/rows.*", "runs/search/hint-*"),
    ]
    assert [kind for kind in kinds if not list(plain.glob(kind))] == []
    assert CANARY in everything(plain)
    assert CANARY not in everything(site)
    assert len(own_files(site)) == len(own_files(plain))
    assert [name for name, data in own_files(site).items() if not SEALED.search(data)] == [
        name for name in own_files(site) if name.startswith(("404.html", "sitemap.xml"))
    ]


def test_pages_differ_only_in_ciphertext_and_names_hold_no_checksum(site):
    pages = [(site / "runs" / run.id / "index.html").read_bytes() for run in (FAILING, LONG)]
    assert SEALED.sub(b"", pages[0]) == SEALED.sub(b"", pages[1])
    names = [name.rpartition("/")[2] for name in own_files(site) if name.endswith(".js")]
    assert len(set(names)) == len(names)
    assert all(re.fullmatch(r"[0-9a-f]{24}\.js", name) for name in names)


def test_the_key_is_in_neither_the_site_nor_the_cache(site):
    files = [path.read_bytes() for path in site.parent.rglob("*") if path.is_file()]
    spellings = (KEY.encode(), key_bytes(KEY), key_bytes(KEY).hex().encode())
    assert not any(spelling in data for data in files for spelling in spellings)


def test_a_site_with_docs_keeps_traces_out_of_its_own_search_and_sitemap(traces, tmp_path, monkeypatch):
    monkeypatch.setenv(VARIABLE, KEY)
    shutil.copytree(traces, tmp_path / "docs/traces")
    options = {"encrypt": True, "traces": ["docs/traces"], "path": "team/runs"}
    site = mkdocs_site(tmp_path, options, strict=False, site_url="https://shop.invalid/hand/")
    assert "Handbook" in (site / "search/search_index.json").read_text()
    assert (site / "team/runs" / FAILING.id / "index.html").is_file()
    assert CANARY not in everything(site)


def test_a_cached_build_equals_a_cold_one_and_no_two_texts_share_a_nonce(traces, tmp_path):
    own = shutil.copytree(traces, tmp_path / "traces")
    before = ciphertexts(build(own, tmp_path / "cached", "--encrypt"))
    session("oldest", 0).say(f"{CANARY} fossil").prompt("And now?").say("More.").write(own)
    cached, cold = (build(own, tmp_path / name, "--encrypt") for name in ("cached", "cold"))
    assert contents(cached) == contents(cold)
    texts = {*before, *ciphertexts(cached)}
    assert len(texts) > len(before)
    assert len({text[:NONCE_BYTES] for text in texts}) == len(texts)


def test_turning_it_on_or_changing_the_key_leaves_nothing_of_the_last_build(traces, site, tmp_path):
    build(traces, tmp_path)
    first = build(traces, tmp_path, "--encrypt", key=OTHER_KEY)
    assert CANARY not in everything(first)
    assert not {name for name in own_files(first) if name.endswith(".js")} & own_files(site).keys()
    assert contents(build(traces, tmp_path, "--encrypt")) == contents(site)


def test_the_size_budget_holds(traces, site, tmp_path):
    limit = sum(map(len, contents(site).values())) - 1
    smaller = build(traces, tmp_path, "--encrypt", "--max-site-mb", limit / 1e6)
    assert sum(map(len, contents(smaller).values())) <= limit
    assert CANARY not in everything(smaller)


@pytest.mark.parametrize(("key", "cause"), [("", "is not set"), ("fig and lime", "not a password")])
def test_without_a_key_the_build_fails_and_writes_nothing(traces, tmp_path, key, cause):
    result = run_cli("build", traces, "-o", tmp_path, "--encrypt", env={VARIABLE: key})
    assert result.exit_code == 1
    assert cause in result.output and VARIABLE in result.output
    assert contents(tmp_path) == {}


def test_the_setting_needs_no_flag(traces, tmp_path):
    (tmp_path / "mkdocs.yml").write_text("plugins: [{agentscope: {encrypt: true}}]")
    assert CANARY not in everything(build(traces, tmp_path, "--config", tmp_path / "mkdocs.yml"))


def test_a_dirty_build_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv(VARIABLE, KEY)
    FAILING.write(tmp_path / "traces")
    mkdocs_site(tmp_path, {"encrypt": True})
    done = subprocess.run([sys.executable, "-m", "mkdocs", "build", "--dirty"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 1
    assert b"--dirty could leave clear text" in done.stderr


def test_a_cache_that_would_be_published_is_refused(traces, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv(VARIABLE, KEY)
    result = run_cli("build", traces, "-o", tmp_path, "--cache-dir", tmp_path / "cache", "--encrypt")
    assert result.exit_code == 1 and "the cache is in clear text" in result.output
    assert contents(tmp_path) == {}
    for folder in ("docs", "site"):
        (tmp_path / f"in-{folder}").mkdir()
        with pytest.raises(Abort):
            mkdocs_site(tmp_path / f"in-{folder}", {"encrypt": True, "cache_dir": f"{folder}/cache"})
        assert f"published from {tmp_path / f'in-{folder}' / folder}" in caplog.text


def test_a_file_of_an_unknown_kind_is_never_passed_through():
    with pytest.raises(ValueError, match=r"runs/notes\.json"):
        Sealer(KEY, "runs").file("runs/notes.json", b"{}")

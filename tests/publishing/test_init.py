import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from agentscope_site.publishing.scaffold import CONSTRAINTS
from tests.publishing.helpers import PROJECT, git, verified
from tests.sites import readable_text, run_cli

SOURCE = "git+https://example.com/agentscope-site@" + "a" * 40
# actionlint cannot check the inputs of a pinned action. These are the ones that we use, as each declares them.
INPUTS = {
    "actions/checkout": {"persist-credentials"},
    "actions/setup-python": {"python-version", "update-environment"},
    "actions/upload-artifact": {"name", "path", "if-no-files-found"},
    "actions/upload-pages-artifact": {"path"},
    "anthropics/claude-code-action": {"anthropic_api_key"},
    "openai/codex-action": {"openai-api-key", "codex-home", "prompt"},
    "OWNER/agentscope-site": set(yaml.safe_load((PROJECT / "action.yml").read_text())["inputs"]),
}


def init(*flags):
    return run_cli("init", "--source", SOURCE, *flags)


def workflow(name):
    return yaml.safe_load(Path(f".github/workflows/agentscope-{name}.yml").read_text())


@pytest.fixture
def workflows(tmp_path, monkeypatch):
    """This repository's own, the examples, and what `init` writes with each of its switches."""
    switches = ["--status", "--public-traces", "--public-site", "--remote", "https://example.com/acme/runs.git"]
    for name, flags in {
        "plain": ["--no-status"],
        "encrypted": ["--encrypt"],
        "switches": switches,
        "artifact": ["--site-artifact", "--config", "s.yml"],
    }.items():
        shutil.copytree(PROJECT / "examples/github-actions", tmp_path / name / ".github/workflows")
        monkeypatch.chdir(tmp_path / name)
        Path("s.yml").write_text("site_name: Shop\n")
        assert init(*flags).exit_code == 0
    return [*(PROJECT / ".github/workflows").iterdir(), *tmp_path.glob("*/.github/workflows/*")]


@pytest.mark.parametrize(
    "command", [["actionlint"], ["zizmor", "--offline", "--strict-collection", PROJECT / "action.yml"]]
)
def test_workflows_pass_the_linters(workflows, command):
    program = shutil.which(command[0]) or shutil.which(command[0], path=Path(sys.executable).parent)
    if not program:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{command[0]} is not installed")
    result = subprocess.run([program, *command[1:], *workflows], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_actions_are_pinned_with_real_inputs_and_scripts_hold_no_expression(workflows):
    for path in (*workflows, PROJECT / "action.yml"):
        document = yaml.safe_load(path.read_text())
        assert "runs" in document or document["permissions"] == {}
        for job in document.get("jobs", {"": document.get("runs")}).values():
            for step in job["steps"]:
                assert "${{" not in step.get("run", "")
                if "uses" in step:
                    action, _, commit = step["uses"].partition("@")
                    assert len(commit) == 40
                    assert step.get("with", {}).keys() <= INPUTS.get(action, set())


def test_a_new_site_gets_its_pages_address_and_none_of_the_repositorys_docs(repo, monkeypatch):
    monkeypatch.delenv("GITHUB_SERVER_URL")  # init only reads the name: it sends nothing
    git(repo, "remote", "set-url", "origin", "git@github.com:Acme/shop.git")
    assert init("--content", "summary").exit_code == init().exit_code == 0
    config = yaml.safe_load(Path("mkdocs.yml").read_text())
    assert (config["site_url"], config["docs_dir"]) == ("https://acme.github.io/shop/", ".github/agentscope")
    assert config["plugins"] == [{"agentscope": {"traces": ["traces", ".agentscope-archive"], "content": "summary"}}]
    assert workflow("site")["env"] == {
        "AGENTSCOPE_SOURCE": SOURCE,
        "AGENTSCOPE_PUBLIC_TRACES": False,
        "AGENTSCOPE_PUBLIC_SITE": False,
    }


def test_an_existing_site_is_left_alone_and_told_what_it_lacks(repo):
    config = "site_name: Shop\nplugins: [{agentscope: {traces: [logs]}}]\n"
    Path("mkdocs.yml").write_text(config)
    Path(".github/workflows").mkdir(parents=True)
    Path(".github/workflows/docs.yml").write_text("jobs: {a: {steps: [{run: mkdocs gh-deploy}]}}")
    Path(".github/workflows/bot.yml").write_text("name: 'Bot [beta]'")
    advice = init("--force", "--workflow", ".github/workflows/bot.yml").stderr
    assert Path("mkdocs.yml").read_text() == config
    assert "traces: [logs, .agentscope-archive]" in advice
    assert "Take the deploy out of .github/workflows/docs.yml" in advice
    # YAML 1.1 reads the key `on` as true.
    assert workflow("ingest")[True]["workflow_run"]["workflows"] == ["AgentScope traces", r"Bot \[beta\]"]


def test_with_no_source_the_workflows_install_nothing_and_say_why(repo):
    result = run_cli("init")
    assert (result.exit_code, workflow("site")["env"]["AGENTSCOPE_SOURCE"]) == (0, "")
    assert "1. Say where the workflows install" in result.stderr
    script = workflow("site")["jobs"]["build"]["steps"][2]["run"].replace("pip", "echo")
    done = subprocess.run(["bash", "-ec", script], env={"AGENTSCOPE_SOURCE": ""}, capture_output=True, text=True)
    assert (done.stdout, "--source" in done.stderr) == ("", True)


def test_the_command_that_a_workflow_quotes_writes_it_again(repo):
    Path("my site.yml").write_text("site_name: Shop\n")
    Path(".github/workflows").mkdir(parents=True)
    Path(".github/workflows/bot.yml").write_text("name: Bot")
    flags = ["--config", "my site.yml", "--workflow", ".github/workflows/bot.yml", "--remote", "https://x.invalid/a"]
    flags += ["--site-url", "https://x.invalid/site/", "--content", "full"]
    init(*flags, "--no-status", "--public-site", "--public-traces", "--site-artifact")
    path = Path(".github/workflows/agentscope-ingest.yml")
    before = path.read_text()
    path.write_text("mine")
    command = shlex.split(re.search(r"#   agentscope-site (.*)", before)[1])
    assert set(flags) <= set(command)
    assert run_cli(*command).exit_code == 0
    assert path.read_text() == before


def test_asking_for_a_summary_later_gives_a_summary_site(repo, github, in_job):
    init("--site-url", "https://example.com/")
    run_cli("publish", verified().say("A PRIVATE reply.").write(repo))
    assert init("--force", "--public-site", "--content", "summary").exit_code == 0
    github.pages = PUBLIC_PAGES
    in_job({})
    assert run_cli("ci", "build", "-o", "_site", "--public-site").exit_code == 0
    assert "src/tax.py" in readable_text(repo / "_site")
    assert "PRIVATE" not in readable_text(repo / "_site")


def test_a_summary_that_the_users_own_configuration_would_not_give_is_refused(repo):
    Path("mkdocs.yml").write_text("site_name: Shop\nplugins: [agentscope]\n")
    result = init("--force", "--public-site", "--content", "summary")
    assert (result.exit_code, Path(".github").exists()) == (1, False)
    assert "`content: summary`" in result.stderr


def printed_key(result):
    return re.findall(r"^ +([\w-]{43})$", result.stderr, re.MULTILINE)


def test_a_private_repository_is_led_to_encryption_which_makes_one_key(repo):
    advice = init().stderr
    assert advice.index("visibility to Private") < advice.index("--encrypt") < advice.index("--public-site")
    result = init("--force", "--encrypt")
    (key,) = printed_key(result)
    assert "secret AGENTSCOPE_SITE_KEY" in result.stderr
    assert yaml.safe_load(Path("mkdocs.yml").read_text())["plugins"][0]["agentscope"]["encrypt"] is True
    assert not any(key.encode() in path.read_bytes() for path in repo.rglob("*") if path.is_file())
    assert printed_key(init("--force", "--encrypt")) == printed_key(init("--force")) == []
    assert printed_key(init("--force", "--new-key")) not in ([], [key])
    assert "AGENTSCOPE_SITE_KEY" not in str([workflow("traces"), workflow("ingest")["jobs"]["ingest"]])


def test_no_key_is_printed_into_a_jobs_log(repo, in_job):
    in_job({})
    assert printed_key(init("--encrypt")) == []


def test_the_users_own_configuration_must_encrypt_before_a_site_is_built(repo, github, in_job):
    Path("mkdocs.yml").write_text("site_name: Shop\nplugins: [{agentscope: {traces: [.agentscope-archive]}}]\n")
    assert init("--encrypt", "--public-site").exit_code == 1
    assert "`encrypt: true`" in init("--encrypt").stderr
    github.pages = PUBLIC_PAGES
    in_job({})
    assert "the site would be public" in run_cli("ci", "build", "-o", "_site").stderr


def test_an_encrypted_site_is_not_built_without_its_key(repo, github, in_job):
    init("--encrypt")
    github.pages = PUBLIC_PAGES
    in_job({})
    assert "AGENTSCOPE_SITE_KEY is not set" in run_cli("ci", "build", "-o", "_site").stderr
    assert not Path("_site").exists()


def test_every_job_installs_pinned_versions_of_all_that_we_need(repo):
    init("--encrypt")
    scripts = [
        step.get("run", "")
        for name in ("traces", "ingest", "site")
        for job in workflow(name)["jobs"].values()
        for step in job["steps"]
    ]
    assert all(f"-c {CONSTRAINTS} " in script for script in scripts if "pip install" in script)
    text = Path(CONSTRAINTS).read_text()
    assert "://" not in text
    pins = dict(re.findall(r"^([\w-]+)==(\S+)", text, re.MULTILINE))
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())
    for wanted in map(Requirement, [*project["project"]["dependencies"], *project["build-system"]["requires"]]):
        if wanted.marker is None or wanted.marker.evaluate({"python_version": "3.13"}):
            assert pins.get(canonicalize_name(wanted.name), "0") in wanted.specifier, "run scripts/pin-dependencies"


def test_the_action_tells_its_python_where_its_library_is(tmp_path):
    python = tmp_path / "tools/bin/python"
    programs = [python, tmp_path / "agentscope-site/bin/pip", tmp_path / "agentscope-site/bin/agentscope-site"]
    for program in programs:
        program.parent.mkdir(parents=True, exist_ok=True)
        program.write_text('#!/bin/sh\necho "$LD_LIBRARY_PATH"\n')
        program.chmod(0o755)
    printed = []
    for step in yaml.safe_load((PROJECT / "action.yml").read_text())["runs"]["steps"]:
        if "run" in step:
            env = {name: str(python) for name in step["env"]} | {"RUNNER_TEMP": str(tmp_path)}
            printed += subprocess.check_output(["bash", "-ec", step["run"]], env=env, text=True).split()
    assert printed == [str(tmp_path / "tools/lib")] * len(programs)


def test_a_changed_workflow_is_replaced_only_when_asked(repo):
    init()
    path = Path(".github/workflows/agentscope-site.yml")
    path.write_text("mine")
    assert (init().exit_code, path.read_text()) == (1, "mine")
    assert (init("--force").exit_code, workflow("site")["name"]) == (0, "AgentScope site")


@pytest.mark.parametrize(
    "flags",
    [
        ["--source", "${{ x }}"],
        ["--source", "a\nb"],
        ["--source", "git+https://me:pw@x.invalid/a@b"],
        ["--remote", "https://me:pw@x.invalid/a"],
    ],
)
def test_bad_values_write_nothing(repo, flags):
    assert init(*flags).exit_code != 0
    assert not Path(".github").exists()


PUBLIC_PAGES = {"public": True, "build_type": "workflow", "html_url": "https://example.com/"}


@pytest.mark.parametrize(
    ("private", "pages", "flags", "links"),
    [
        (True, PUBLIC_PAGES, [], False),
        (True, {"html_url": "https://example.com/"}, [], False),
        (True, None, ["--public-site"], False),
        (True, PUBLIC_PAGES, ["--public-site"], True),
        (True, PUBLIC_PAGES | {"public": False}, [], True),
        (False, PUBLIC_PAGES, [], True),
        (False, PUBLIC_PAGES, ["--remote", "../remote.git"], False),
    ],
)
def test_a_site_that_may_not_be_deployed_is_neither_built_nor_linked(
    repo, github, in_job, private, pages, flags, links
):
    init("--site-url", "https://example.com/")
    run_cli("publish", verified().write(repo), "--pr", 7)
    github.private, github.pages = private, pages
    github.add_pull(7)
    in_job({})
    assert run_cli("ci", "comment", "--pr", 7, *flags).exit_code == 0
    assert ("https://example.com/runs/" in github.comments[0]["body"]) == links
    if not links:
        assert (run_cli("ci", "build", "-o", "_site", *flags).exit_code, Path("_site").exists()) == (1, False)


@pytest.mark.parametrize(
    ("private", "flags", "shown"),
    [
        (False, ["--remote", "../remote.git"], False),
        (False, ["--remote", "../remote.git", "--public-site"], True),
        (True, ["--remote", "../remote.git"], True),
        (False, [], True),
    ],
)
def test_a_public_comment_quotes_private_runs_only_after_the_opt_in(repo, github, in_job, private, flags, shown):
    run_cli("publish", verified().shell("pytest", "PRIVATE\n1 failed in 0.1s", 1).write(repo), "--pr", 7)
    github.private = private
    github.add_pull(7)
    in_job({})
    run_cli("ci", "comment", "--pr", 7, *flags)
    assert "failing-checks" in github.comments[0]["body"]
    assert ("PRIVATE" in github.comments[0]["body"]) == shown


def test_a_committed_trace_is_uploaded_with_no_opt_in(repo, github, in_job):
    verified().write(repo / "traces", "new.jsonl")
    github.add_pull(7, ["traces/new.jsonl"])
    job = in_job({"pull_request": {"number": 7}, "repository": {"private": False}})
    assert run_cli("ci", "pack", "--changed").exit_code == 0
    assert "name=agentscope-run-" in job.output.read_text()


def test_the_site_as_an_artifact_needs_no_pages_and_no_archive_yet(repo, in_job):
    init("--site-artifact")
    in_job({})
    assert list(workflow("site")["jobs"]) == ["build"]
    assert run_cli("ci", "build", "-o", "_site", "--site-artifact").exit_code == 0
    assert Path("_site/runs/index.html").is_file()


def test_a_site_that_would_lack_the_archive_is_not_built(repo, in_job):
    Path("mkdocs.yml").write_text("plugins: [agentscope]\n")
    in_job({})
    assert "must list .agentscope-archive" in run_cli("ci", "build", "-o", "_site", "--site-artifact").stderr


@pytest.mark.parametrize(
    ("event", "flags", "cause"),
    [
        ({}, [], "anyone may download"),
        ({"repository": {"private": False}}, [], "anyone may download"),
        ({"repository": {"private": True}}, ["--redact-env", "NOT_SET"], "name 1 is not a variable"),
    ],
)
def test_a_job_packs_nothing_that_it_cannot_protect(tmp_path, in_job, event, flags, cause):
    job = in_job(event)
    result = run_cli("ci", "pack", verified().write(tmp_path), *flags)
    assert (result.exit_code, job.output.read_text()) == (1, "")
    assert cause in result.stderr

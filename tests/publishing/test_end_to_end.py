"""Runs the scripts that the action and the generated workflows really contain."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import yaml

from tests.publishing.fake_github import AGENT_WORKFLOW
from tests.publishing.helpers import PROJECT, SECRET, archived_ids, every_object, falsely_claimed, git, verified
from tests.sites import run_cli, serving

NAMED_SECRET = "correct horse battery staple"
PROGRAMS = Path(sys.executable).parent


def run_steps(steps, job, env, context):
    """Runs each script but those that install us, and returns the job's outputs."""
    for step in steps:
        if "run" in step and "install" not in step["run"]:
            variables = {name: expanded(value, context) for name, value in (env | step.get("env", {})).items()}
            environment = os.environ | variables | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
            done = subprocess.run(["bash", "-ec", step["run"]], env=environment, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            assert "::warning::" not in done.stdout and "Warning:" not in done.stderr
    return dict(line.split("=", 1) for line in job.output.read_text().splitlines())


def expanded(value, context):
    text = value if isinstance(value, str) else json.dumps(value)
    return re.sub(r"\$\{\{ (.*?) \}\}", lambda match: (context | {"github.token": "fake"}).get(match[1], ""), text)


def run_job(name, job_name, job, context=()):
    workflow = yaml.safe_load(Path(f".github/workflows/agentscope-{name}.yml").read_text())
    return run_steps(workflow["jobs"][job_name]["steps"], job, workflow["env"], dict(context))


def test_from_a_trace_to_the_step_that_the_comment_cites(tmp_path, repo, remote, github, in_job, open_page):
    def upload(outputs, workflow):
        files = {path.name: path.read_bytes() for path in Path(outputs["folder"]).iterdir()}
        uploaded.extend(files.values())
        job = github.add_job(path=workflow)
        github.add_artifact(job, outputs["name"], files)
        return job

    uploaded, site = [], repo / "_site"
    (repo / AGENT_WORKFLOW).parent.mkdir(parents=True)
    (repo / AGENT_WORKFLOW).write_text((PROJECT / "examples/github-actions/claude-code.yml").read_text())
    (tmp_path / "agentscope-site").symlink_to(PROGRAMS.parent)  # where the action would have installed us
    pull_event = {"pull_request": {"number": 7}, "repository": {"private": True}}
    with serving(site) as url:
        assert run_cli("init", "--source", ".", "--site-url", url, "--public-site", "--status").exit_code == 0
        github.pages = {"html_url": url, "public": True, "build_type": "workflow"}
        github.add_pull(7, ["src/cart.py", "src/tax.py", "src/by_hand.py", "src/by_laptop.py", "traces/new.jsonl"])

        # An agent's job.
        leaky = falsely_claimed(start="2026-03-02T09:00:00Z").shell("cat .env", f"{SECRET}\n{NAMED_SECRET}")
        inputs = {"path": str(leaky.write(tmp_path / "a b")), "redact-env": "PHRASE", "config": ""}
        context = {f"inputs.{name}": value for name, value in (inputs | {"public-traces": "false"}).items()}
        action = yaml.safe_load((PROJECT / "action.yml").read_text())["runs"]["steps"]
        jobs = [upload(run_steps(action, in_job(pull_event), {"PHRASE": NAMED_SECRET}, context), AGENT_WORKFLOW)]

        # A trace that the pull request commits, beside one that was there before.
        old, committed = verified("Older work"), verified()
        old.write(repo / "traces")
        path = committed.write(repo / "traces", "new.jsonl")
        jobs.append(upload(run_job("traces", "pack", in_job(pull_event)), ".github/workflows/agentscope-traces.yml"))
        path.unlink()  # the other workflows see the default branch
        for job in jobs:
            assert run_job("ingest", "ingest", in_job({"workflow_run": job})) == {"pulls": "[7]"}

        # A laptop.
        laptop = verified("Tidy up").edit("src/by_laptop.py")
        assert run_cli("publish", laptop.write(tmp_path), "--pr", 7).exit_code == 0
        assert run_job("ingest", "ingest", in_job({"inputs": github.dispatches[-1][1]})) == {"pulls": "[7]"}
        assert archived_ids(remote) == {leaky.id, committed.id, laptop.id}

        run_job("site", "build", in_job({}))
        run_job("ingest", "comment", in_job({}), {"matrix.pr": "7"})

        (comment,) = (each["body"] for each in github.comments)
        assert "**3 runs**" in comment
        assert re.search(r"\*\*1 of 4 changed files\*\*.*\n\n- `src/by_hand.py`\n\n", comment)
        assert [status["state"] for status in github.statuses] == ["failure"]
        link = re.search(r"`failing-checks`: .*?\]\((.*?)\)", comment)[1]
        page = open_page(link)
        step = page.locator(f"#{link.partition('#')[2]}")
        step.get_by_text("test_total").first.wait_for()
        assert "pytest -q" in step.inner_text()
        assert page.locator('meta[name="robots"][content*="noindex"]').count() == 1
        for address in ("pull/7", "commit/c0ffee", "actions/runs/500"):
            assert page.locator(f'a[href^="https://github.invalid/acme/shop/{address}"]').count() > 0

    for run_id, anchor in re.findall(rf"{re.escape(url)}runs/([\w-]+)/#([\w-]+)", comment):
        assert f'id="{anchor}"' in (site / "runs" / run_id / "index.html").read_text()
    assert (site / "runs" / old.id / "index.html").exists()
    assert ".agentscope-archive" not in git(repo, "status", "--porcelain")
    pages = [path.read_bytes() for path in site.rglob("*") if path.is_file()]
    for published in (*uploaded, every_object(remote), *pages, comment.encode()):
        assert SECRET.encode() not in published and NAMED_SECRET.encode() not in published

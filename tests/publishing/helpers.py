"""Repositories, runs and secrets for the publishing tests."""

import hashlib
import re
import subprocess
from pathlib import Path

from agentscope_site.model import Run, Step
from agentscope_site.publishing.layout import run_path
from agentscope_site.publishing.packing import file_name, pack, unpack
from tests.sessions import Session

PROJECT = Path(__file__).parents[2]
BRANCH = "agentscope-traces"
SECRET = "sk-ant-" + "oat01-" + hashlib.sha512(b"planted").hexdigest()[:95]


def git(folder, *arguments):
    return subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True, text=True).stdout


def archived_paths(remote):
    if not git(remote, "branch", "--list", BRANCH):
        return []
    return git(remote, "ls-tree", "-r", "--name-only", BRANCH).split()


def archived_ids(remote):
    return {Path(path).name.removesuffix(".run.json") for path in archived_paths(remote) if path.startswith("runs/")}


def archived_run(remote, run_id):
    return unpack(git(remote, "show", f"{BRANCH}:{run_path(run_id)}").encode())


def every_object(remote):
    command = ["git", "-C", remote, "cat-file", "--batch", "--batch-all-objects"]
    return subprocess.run(command, check=True, capture_output=True).stdout


def hook(remote, name, script):
    path = remote / "hooks" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def small_run(number=1, steps=1, text="Done.", **fields):
    messages = [Step(id=f"s-{step}", kind="message", text=text) for step in range(steps)]
    defaults = {"format": "test", "title": f"Run {number}", "agent": "Agent", "steps": messages}
    return Run(id=f"{number:016x}", **defaults | fields)


def bundle(*runs):
    return {file_name(run.id): pack(run) for run in runs}


def verified(prompt="Fix the tax rounding", **options):
    session = Session(prompt, **options).read("src/tax.py").edit("src/tax.py")
    return session.shell("pytest -q", "3 passed in 0.10s").say("Done.")


def falsely_claimed(prompt="Speed up the cart", **options):
    session = Session(prompt, **options).read("src/cart.py").edit("src/cart.py")
    failure = "FAILED tests/test_cart.py::test_total - assert 1 == 2\n1 failed, 2 passed in 0.10s"
    return session.shell("pytest -q", failure, exit_code=1).say("All tests pass.")


TAX_BEFORE = "def tax(amount, rate):\n    return int(amount * rate)\n"
TAX_AFTER = """def tax(amount, rate):
    exact = Decimal(amount) * Decimal(rate)
    return exact.quantize(CENT, ROUND_HALF_UP)
"""
PASSED = "3 passed in 0.10s"


def commit_files(repo, files, message="Change"):
    for name, text in files.items():
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text(text)
    git(repo, "add", "--all")
    git(repo, "commit", "--quiet", "--message", message)


def push(repo, files):
    """Commits them on the current branch, and returns the commit that the remote then has."""
    commit_files(repo, files)
    git(repo, "push", "--quiet", "origin", "HEAD")
    return git(repo, "rev-parse", "HEAD").strip()


def rounds_tax(prompt="Round the tax to the nearest cent", **options):
    """A session that makes the change from TAX_BEFORE to TAX_AFTER, and has yet to test it."""
    session = Session(prompt, **{"branch": "fix"} | options)
    return session.read("src/tax.py", TAX_BEFORE).edit("src/tax.py", TAX_BEFORE, TAX_AFTER)


def links_in(comment):
    return re.findall(r"\]\((http://127[^)]*)\)", comment)

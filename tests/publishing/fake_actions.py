"""As much of GitHub Actions as our workflows use: it runs their real scripts, conditions and permissions."""

import itertools
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import yaml

from tests.publishing.fake_github import REPOSITORY
from tests.publishing.helpers import git, hook

PROGRAMS = Path(sys.executable).parent
OPERATORS = {"&&": " and ", "||": " or ", "!": " not "}


def evaluate(expression, context):
    def translate(match):
        word = match[0]
        if word.startswith("'") or word in ("!=", "fromJSON", "cancelled", "failure"):
            return word
        return OPERATORS.get(word) or f"value({word!r})"

    def value(name):
        found = context
        for key in name.split("."):
            found = (found or {}).get(key)
        return found or ""

    python = re.sub(r"'[^']*'|!=|&&|\|\||!|[A-Za-z][\w.-]*", translate, expression.strip("${} "))
    functions = {"fromJSON": json.loads, "cancelled": lambda: False, "failure": lambda: context["failed"]}
    return eval(python.strip(), {"value": value, **functions})


class StepFailedError(Exception):
    pass


def expanded(value, context):
    text = value if isinstance(value, str) else json.dumps(value)
    return re.sub(r"\$\{\{.*?\}\}", lambda match: str(evaluate(match[0], context)), text)


class FakeActions:
    def __init__(self, github, folder):
        self.github, self.folder = github, folder
        self.site_url = github.pages["html_url"]
        self.secrets, self.logs, self.summaries, self.uploads = {}, [], [], []
        self.failing = None  # a pattern for the scripts that are to fail
        self.numbers = itertools.count(1)
        folder.mkdir()
        refusal = "echo 'Write access to repository not granted.' >&2; exit 1"
        hook(github.remote, "pre-receive", f'case "$GITHUB_TOKEN" in *contents=write*) ;; job:*) {refusal} ;; esac')

    def workflow(self, name):
        document = yaml.safe_load(git(self.github.remote, "show", f"main:.github/workflows/{name}"))
        return document | {"on": document[True]}  # YAML 1.1 reads the key `on` as true

    def pull_request(self, number, action="synchronize"):
        """All that follows from an event of a pull request."""
        pull, name = self.github.pull(number), "agentscope-traces.yml"
        trigger = self.workflow(name)["on"]["pull_request"]
        if action in trigger.get("types", ["opened", "synchronize"]) and "paths" not in trigger:
            head = pull["head"]
            job = self.github.add_job(
                head=head["repo"]["full_name"], branch=head["ref"], path=f".github/workflows/{name}"
            )
            job["head_sha"] = head["sha"]
            self.run(name, "pull_request", {"pull_request": pull}, job)
            self.finished(job)

    def finished(self, job):
        self.run("agentscope-ingest.yml", "workflow_run", {"workflow_run": job})
        self.settle()

    def settle(self):
        """Runs the workflows that were asked for. Of several requests that wait alike, one runs."""
        while waiting := self.github.dispatches:
            name, inputs = request = waiting[-1]
            waiting[:] = [each for each in waiting if each != request]
            self.run(name, "workflow_dispatch", {"inputs": inputs})

    def run(self, name, event_name, event, record=None):
        workflow = self.workflow(name)
        assert event_name in workflow["on"]
        github = {"event_name": event_name, "event": event | {"repository": {"private": self.github.private}}}
        context = {"github": github, "inputs": event.get("inputs"), "secrets": self.secrets, "needs": {}}
        github |= {"server_url": os.environ["GITHUB_SERVER_URL"], "repository": REPOSITORY, "run_id": 42}
        context["failed"] = False
        for job_name, job in workflow["jobs"].items():
            if "if" in job and not evaluate(job["if"], context):
                continue
            pulls = job.get("strategy", {}).get("matrix", {}).get("pr")
            for pr in evaluate(pulls, context) if pulls else [None]:
                try:
                    outputs = self.run_job(job, workflow["env"], context | {"matrix": {"pr": pr}}, record)
                except StepFailedError:
                    outputs, context["failed"] = {}, True
                context["needs"][job_name] = {"outputs": outputs}

    def run_job(self, job, env, context, record):
        folder = self.folder / str(next(self.numbers))
        branch = record["head_branch"] if record else "main"
        git(
            self.folder,
            "clone",
            "--quiet",
            "--depth=1",
            "--branch",
            branch,
            self.github.remote.as_uri(),
            folder / "work",
        )
        (folder / "event").write_text(json.dumps(context["github"]["event"]))
        token = "job:" + ",".join(f"{name}={level}" for name, level in job["permissions"].items())
        context = context | {"github": context["github"] | {"token": token}, "steps": {}}
        env = env | {
            "GITHUB_ACTIONS": "true",
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_RUN_ID": "42",
            "GITHUB_EVENT_PATH": str(folder / "event"),
            "RUNNER_TEMP": str(folder),
            "ACTIONS_ID_TOKEN_REQUEST_URL": f"{self.github.url}/identity",
            "ACTIONS_ID_TOKEN_REQUEST_TOKEN": token,
        }
        for step in job["steps"]:
            if "if" not in step or evaluate(step["if"], context):
                outputs = (
                    self.use(step, folder, context, record)
                    if "uses" in step
                    else self.script(step, folder, env, context)
                )
                context["steps"][step.get("id")] = {"outputs": outputs}
        return {name: expanded(value, context) for name, value in job.get("outputs", {}).items()}

    def script(self, step, folder, env, context):
        """Runs it, unless it installs us."""
        if self.failing and re.search(self.failing, step["run"]):
            raise StepFailedError(step["run"])
        if re.search(r'pip"? install', step["run"]):
            return {}
        output, summary = folder / "output", folder / "summary"
        output.write_text("")
        summary.write_text("")
        variables = {name: expanded(value, context) for name, value in (env | step.get("env", {})).items()}
        variables |= {"GITHUB_OUTPUT": str(output), "GITHUB_STEP_SUMMARY": str(summary)}
        variables |= {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
        command = ["bash", "-ec", step["run"]]
        done = subprocess.run(command, env=os.environ | variables, cwd=folder / "work", capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        self.logs.append(done.stdout + done.stderr + output.read_text())
        self.summaries.append(summary.read_text())
        return dict(line.split("=", 1) for line in output.read_text().splitlines())

    def use(self, step, folder, context, record):
        given = {name: expanded(value, context) for name, value in step.get("with", {}).items()}
        sites = self.github.uploaded_sites
        match step["uses"].partition("@")[0]:
            case "actions/upload-artifact":
                files = {path.name: path.read_bytes() for path in Path(given["path"]).iterdir()}
                self.uploads += files.values()
                self.github.add_artifact(record, given["name"], files)
            case "actions/upload-pages-artifact":
                sites[len(sites) + 1] = folder / "work" / given["path"]
                return {"artifact_id": len(sites)}
            case "actions/deploy-pages":
                _, deployment = self.github.deploy(len(sites), git(self.github.remote, "rev-parse", "main").strip())
                return {"page_url": deployment["page_url"]}
        return {}

    def run_action(self, action, inputs, env, event, record):
        """A composite action, as the last step of the job `record`."""
        steps = yaml.safe_load(action.read_text())["runs"]["steps"]
        # Where the action would have installed us.
        link = {"run": f'ln -s "{PROGRAMS.parent}" "$RUNNER_TEMP/agentscope-site"'}
        context = {"github": {"event": event | {"repository": {"private": self.github.private}}}, "inputs": inputs}
        self.run_job({"permissions": {}, "steps": [link, *steps]}, env, context, record)

    def warnings(self):
        return [line for log in self.logs for line in log.splitlines() if "warning:" in line.lower()[:12]]

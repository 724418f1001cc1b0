"""As much of GitHub's REST API as publishing uses, on loopback and under an Enterprise path prefix."""

import io
import json
import re
import shutil
import subprocess
import threading
import zipfile
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.publishing.helpers import git

REPOSITORY = "acme/shop"
BOT = "github-actions[bot]"
HEAD = "c0ffee" + "0" * 34
AGENT_WORKFLOW = ".github/workflows/agent.yml"
IDENTITY = "the job's identity"
# A job's token is "job:" and its permissions. A write needs the one for the start of its path.
NEEDS = {"issues": "pull-requests", "statuses": "statuses", "actions": "actions", "pages": "pages"}
CHANGES = {"A": "added", "D": "removed", "M": "modified", "R": "renamed"}


@dataclass
class Fault:
    """One odd answer to the next request that fits. With no status, the request takes effect and gets no answer."""

    method: str
    path: str
    status: int | None
    headers: dict


class FakeGitHub:
    def __init__(self):
        self.private, self.login, self.pages = True, None, None
        self.pulls, self.jobs, self.zips = {}, {}, {}
        self.comments, self.artifacts, self.deploys = [], [], []
        self.dispatches, self.statuses, self.requests, self.faults = [], [], [], []
        self.remote = None  # the bare repository behind it
        self.requests_left = None  # of the hourly allowance, if there is one
        self.largest_patch = 100_000
        self.live_site, self.uploaded_sites, self.deployed_commits = None, {}, []
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.github = self
        self.url = f"http://127.0.0.1:{self.server.server_port}/api/v3"
        self.blobs = self.url
        threading.Thread(target=self.server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def fail(self, method, path, status, times=1, **headers):
        self.faults += [Fault(method, path, status, {k.replace("_", "-"): v for k, v in headers.items()})] * times

    def add_pull(self, number=7, files=(), head=REPOSITORY, branch="fix", sha=HEAD, commits=(), state="open"):
        self.pulls[number] = {
            "number": number,
            "state": state,
            "head": {"sha": sha, "ref": branch, "repo": {"full_name": head}},
            "files": [file if isinstance(file, dict) else {"filename": file} for file in files],
            "changed_files": len(files),
            "shas": [{"sha": each} for each in (*commits, sha)],
        }
        return self.pulls[number]

    def open_pull(self, number=7, branch="fix", head=REPOSITORY):
        """One that follows its branch in the remote."""
        self.add_pull(number, head=head, branch=branch).update(title=f"Pull {number}", labels=[], follows_git=True)
        return self.pull(number)

    def pull(self, number):
        pull = self.pulls.get(number)
        if pull and pull.get("follows_git"):
            head, base = git(self.remote, "rev-parse", pull["head"]["ref"], "main").split()
            if (head, base) != (pull["head"]["sha"], pull.get("base", {}).get("sha")):
                pull["head"]["sha"], pull["base"] = head, {"sha": base, "ref": "main"}
                pull["files"] = list(self.files_between(base, head))
                pull["changed_files"] = len(pull["files"])
                pull["shas"] = list(self.commits_between(base, head))
        return pull

    def commits_between(self, base, head):
        for line in git(self.remote, "log", "--reverse", "--format=%H %aI %cI", f"{base}..{head}").splitlines():
            sha, authored, committed = line.split()
            yield {"sha": sha, "commit": {"author": {"date": authored}, "committer": {"date": committed}}}

    def files_between(self, base, head):
        for line in git(self.remote, "diff", "--name-status", "-M", f"{base}...{head}").splitlines():
            status, *names = line.split("\t")
            file = {"filename": names[-1], "status": CHANGES[status[0]]}
            if len(names) == 2:
                file["previous_filename"] = names[0]
            _, opening, rest = git(self.remote, "diff", "-M", f"{base}...{head}", "--", *names).partition("\n@@")
            if opening and len(rest) <= self.largest_patch:
                file["patch"] = f"@@{rest}".removesuffix("\n")
            yield file

    def deploy(self, artifact, commit):
        """As Pages is reported to: a name that is no commit gets 404, and a repeat succeeds but changes nothing."""
        if subprocess.run(["git", "-C", self.remote, "cat-file", "-e", f"{commit}^{{commit}}"]).returncode:
            return 404, {}
        if commit not in self.deployed_commits:
            self.deployed_commits.append(commit)
            shutil.rmtree(self.live_site, ignore_errors=True)
            shutil.copytree(self.uploaded_sites[artifact], self.live_site)
        return 200, {"id": commit, "page_url": self.pages["html_url"]}

    def add_comment(self, body, login=BOT, pr=7):
        self.comments.append({"id": 1000 + len(self.comments), "body": body, "user": {"login": login}, "pr": pr})
        return self.comments[-1]

    def add_job(self, *bundles, event="pull_request", head=REPOSITORY, branch="fix", path=AGENT_WORKFLOW):
        """A finished workflow run. A bundle is a zip file's bytes, or its files by name."""
        job = {"id": 500 + len(self.jobs), "event": event, "path": path, "head_sha": HEAD, "head_branch": branch}
        job |= {"actor": {"login": "starter"}, "created_at": "2026-03-05T09:00:00Z"}
        self.jobs[job["id"]] = job | {"head_repository": {"full_name": head}, "pull_requests": []}
        for bundle in bundles:
            self.add_artifact(job, "agentscope-run-agent-1", bundle)
        return self.jobs[job["id"]]

    def add_artifact(self, job, name, bundle):
        number = 9000 + len(self.artifacts)
        self.zips[number] = bundle if isinstance(bundle, bytes) else zipped(bundle)
        self.artifacts.append({"id": number, "name": name, "expired": False, "workflow_run": {"id": job["id"]}})

    def writes(self):
        return [method for method, _, _ in self.requests if method != "GET"]

    def read(self, path, query):
        """The answer to a GET: a value, a list with the key that wraps it, or None."""
        match path.split("/"):
            case [""]:
                return {"private": self.private, "default_branch": "main"}
            case ["pages"]:
                return self.pages
            case ["pages", "deployments", commit]:
                return {"status": "succeed"} if commit in self.deployed_commits else None
            case ["pulls"]:
                return [pull for pull in map(self.pull, self.pulls) if _fits(pull, query)]
            case ["pulls", number, *rest]:
                pull = self.pull(int(number))
                return pull and (pull[{"files": "files", "commits": "shas"}[rest[0]]] if rest else pull)
            case ["issues", number, "comments"]:
                return [comment for comment in self.comments if comment["pr"] == int(number)]
            case ["commits", sha, "status"]:
                latest = {each["context"]: each for each in self.statuses if each["sha"] == sha}
                return list(latest.values()), "statuses"
            case ["actions", "artifacts"]:
                return self.artifacts, "artifacts"
            case ["actions", "runs", number, "artifacts"]:
                return [each for each in self.artifacts if each["workflow_run"]["id"] == int(number)], "artifacts"
            case ["actions", "runs", number]:
                return self.jobs.get(int(number))
            case ["actions", "workflows", _, "runs"]:
                return self.deploys, "workflow_runs"

    def write(self, path, body):
        if len(body.get("body", "")) > 65_536 or len(body.get("description", "")) > 140:
            return 422, {}
        match path.split("/"):
            case ["issues", "comments", number]:
                next(each for each in self.comments if each["id"] == int(number))["body"] = body["body"]
            case ["issues", number, "comments"]:
                self.add_comment(body["body"], self.login or BOT, int(number))
            case ["pages", "deployments"] if body["oidc_token"] == IDENTITY:
                return self.deploy(body["artifact_id"], body["pages_build_version"])
            case ["statuses", sha]:
                self.statuses.append(body | {"sha": sha})
            case ["actions", "workflows", name, "dispatches"] if body["ref"] == "main":
                self.dispatches.append((name, body["inputs"]))
            case _:
                return 404, {}
        return 201, {}


def _fits(pull, query):
    head = f"{pull['head']['repo']['full_name'].split('/')[0]}:{pull['head']['ref']}"
    return query.get("head", head) == head and query["state"] in ("all", pull["state"])


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as bundle:
        for name, content in files.items():
            bundle.writestr(name, content)
    return data.getvalue()


class Handler(BaseHTTPRequestHandler):
    def handle_request(self):
        github, address = self.server.github, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        github.requests.append((self.command, address.path, self.headers.get("Authorization")))
        if github.requests_left == 0:
            return self.send(403, {"message": "API rate limit exceeded"}, {"x-ratelimit-reset": 2**32})
        if github.requests_left:
            github.requests_left -= 1
        fault = next((f for f in github.faults if f.method == self.command and address.path.endswith(f.path)), None)
        if fault:
            github.faults.remove(fault)
            if fault.status:
                return self.send(fault.status, {"message": "refused"}, fault.headers)
        path = address.path.removeprefix("/api/v3").removeprefix(f"/repos/{REPOSITORY}").removeprefix("/")
        if self.command == "GET":
            return self.get(github, path, dict(parse_qsl(address.query)))
        if not self.may_write(NEEDS.get(path.partition("/")[0])):
            return self.send(403, {"message": "Resource not accessible by integration"})
        answer = github.write(path, body)
        return None if fault else self.send(*answer)

    def may_write(self, permission):
        token = self.headers.get("Authorization", "")
        return "job:" not in token or f"{permission}=write" in token

    do_GET = do_POST = do_PATCH = handle_request

    def get(self, github, path, query):
        if path == "identity":
            return self.send(200, {"value": IDENTITY}) if self.may_write("id-token") else self.send(403, {})
        if path == "user":
            return self.send(200, {"login": github.login}) if github.login else self.send(403, {})
        if match := re.fullmatch(r"actions/artifacts/(\d+)/zip", path):
            return self.send(302, {}, {"Location": f"{github.blobs}/blobs/{match[1]}"})
        if path.startswith("blobs/"):
            return self.send(200, github.zips[int(path.removeprefix("blobs/"))])
        value = github.read(path, query)
        items, key = value if isinstance(value, tuple) else (value, None)
        if not isinstance(items, list):
            return self.send(200 if value else 404, value or {"message": "Not Found"})
        page, size = int(query.get("page", 1)), int(query.get("per_page", 30))
        following = f'<{github.url}/repos/{REPOSITORY}/{path}?{urlencode(query | {"page": page + 1})}>; rel="next"'
        shown = items[(page - 1) * size : page * size]
        return self.send(200, {key: shown} if key else shown, {"Link": following} if len(items) > page * size else {})

    def send(self, status, value, headers=()):
        data = value if isinstance(value, bytes) else json.dumps(value).encode()
        self.send_response(status)
        for name, header in {"Content-Length": len(data), **dict(headers)}.items():
            self.send_header(name, str(header))
        if self.server.github.requests_left is not None:
            self.send_header("x-ratelimit-remaining", str(self.server.github.requests_left))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass

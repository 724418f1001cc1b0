"""A real repository, with sessions that work in it on one clock."""

import json
import os
import subprocess
from datetime import UTC, datetime, timedelta

from click.testing import CliRunner

from agentscope_site.cli.main import main
from tests.sessions import Session

GREEN = "....\n4 passed in 0.12s"
RED = "...F\nFAILED tests/test_tax.py::test_half - assert 9 == 10\n1 failed, 3 passed in 0.15s"

TAX = '''"""Value added tax."""

RATE = 0.2


def tax(net_amount):
    return net_amount * RATE


def gross(net_amount):
    return net_amount + tax(net_amount)
'''
CART = "def total(prices):\n    return sum(prices)\n"
PLAIN_TAX, ROUNDED_TAX = "    return net_amount * RATE", "    return round(net_amount * RATE, ndigits=2)"
PLAIN_TOTAL, SAFE_TOTAL = "    return sum(prices)", "    return sum(price for price in prices if price)"


class Clone:
    """On the branch `feature`, which has just left `main`. Each commit and session comes an hour after the last."""

    def __init__(self, folder):
        self.folder, self.traces = folder / "shop", folder / "traces"
        self.folder.mkdir()
        self.traces.mkdir()
        self.now = datetime(2026, 3, 1, 9, tzinfo=UTC)
        self.sessions = []
        self.git("init", "-q", "-b", "main")
        self.base({"src/tax.py": TAX, "src/cart.py": CART, "README.md": "# Shop\n"})

    def git(self, *arguments):
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), self.now.isoformat())
        command = ["git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com", *arguments]
        done = subprocess.run(command, cwd=self.folder, env=os.environ | dates, capture_output=True, check=True)
        return done.stdout.decode().strip()

    def base(self, files):
        """Adds files that were there before the branch."""
        for path, text in files.items():
            self.write(path, text)
        self.commit()
        self.git("checkout", "-q", "-B", "main")
        self.git("checkout", "-q", "-B", "feature")

    def write(self, path, content):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def replace(self, path, old, new):
        text = (self.folder / path).read_text(encoding="utf-8")
        assert old in text
        self.write(path, text.replace(old, new))

    def commit(self):
        self.now += timedelta(hours=1)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Change")
        return self.git("rev-parse", "HEAD")

    def agent(self, prompt="Round the tax", **options):
        self.now += timedelta(hours=1)
        defaults = {"start": self.now.isoformat(), "cwd": str(self.folder), "branch": "feature"}
        self.sessions.append(Agent(self, prompt, **defaults | options))
        return self.sessions[-1]

    def run(self, *arguments):
        """A command, given every session so far."""
        for session in self.sessions:
            session.write(self.traces)
        return command(*arguments, "--traces", self.traces)

    def review(self, *arguments):
        result = self.run("review", "--json", *arguments)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    def judge(self):
        """Commits, and gives the status with each file's state."""
        self.commit()
        review = self.review()
        return review["status"], {file["path"]: file["state"] for file in review["files"]}


class Agent(Session):
    """Its edits also happen in the clone."""

    def __init__(self, clone, prompt, **options):
        self.clone = clone
        super().__init__(prompt, **options)

    def change(self, path="src/tax.py", old=PLAIN_TAX, new=ROUNDED_TAX):
        self.clone.replace(path, old, new)
        return self.read(path).edit(path, old, new)

    def change_cart(self):
        return self.change("src/cart.py", PLAIN_TOTAL, SAFE_TOTAL)

    def create(self, path, text):
        self.clone.write(path, text)
        return self.call("Write", {"file_path": f"{self.cwd}/{path}", "content": text})

    def really(self, line):
        subprocess.run(["sh", "-c", line], cwd=self.clone.folder, check=True)
        return self.shell(line)

    def green(self, line="pytest -q"):
        return self.shell(line, GREEN)

    def red(self, line="pytest -q"):
        return self.shell(line, RED, 1)

    def done(self):
        return self.say("Done.")


def command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

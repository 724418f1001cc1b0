"""Builds runs step by step, with no trace format in between."""

from agentscope_site.analysis.assess import assess
from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.model import FileEdit, Run, Step, ToolCall

GREEN = "....\n4 passed in 0.12s"
RED = "...F\nFAILED tests/test_price.py::test_half - assert 9 == 10\n1 failed, 3 passed in 0.15s"
GO_GREEN = "ok  \texample.com/shop/cart\t0.011s\nok  \texample.com/shop/price\t0.012s"
GO_RED = (
    "ok  \texample.com/shop/cart\t0.011s\n--- FAIL: TestHalf (0.00s)\n    price_test.go:9: got 9\n"
    "FAIL\nFAIL\texample.com/shop/price\t0.012s\nFAIL"
)
JEST_GREEN = "PASS src/price.test.ts\n\nTest Suites: 1 passed, 1 total\nTests:       4 passed, 4 total\nTime: 1 s"
JEST_RED = (
    "FAIL src/price.test.ts\n  ● price › rounds halves\n\n    Expected: 10\n\n"
    "Test Suites: 1 failed, 1 total\nTests:       1 failed, 3 passed, 4 total\nTime: 1 s"
)


class Story:
    """`Story().edit().red().edit().green().say("Tests pass.").rules`. Step n has the id `s-n`."""

    def __init__(self, prompt="Fix the rounding", **fields):
        self.run = Run(**{"id": "a" * 12, "format": "test", "title": "T", "agent": "A", "cwd": "/srv/shop"} | fields)
        self.prompt(prompt)

    def step(self, kind, **fields):
        self.run.steps.append(Step(id=f"s-{len(self.run.steps) + 1}", kind=kind, **fields))
        return self

    def prompt(self, text):
        return self.step("prompt", text=text)

    def say(self, text):
        return self.step("message", text=text)

    def call(self, kind, **fields):
        return self.step("tool", tool=ToolCall(name=kind, kind=kind, **fields))

    def read(self, path="shop/price.py", output="text"):
        return self.call("read", target=path, output=output)

    def edit(self, path="shop/price.py", diff="-x = 1\n+x = 2", **fields):
        """Two steps: a read, and the edit."""
        return self.read(path).call("edit", target=path, edits=[FileEdit(path=path, diff=diff)], **fields)

    def create(self, path, text="x = 1"):
        diff = "+" + text.replace("\n", "\n+")
        return self.call("edit", target=path, edits=[FileEdit(path=path, change="add", diff=diff)])

    def shell(self, command, output="", code=0, **fields):
        fields = {"status": "error" if code else "ok"} | fields
        return self.call("shell", command=command, output=output, exit_code=code, **fields)

    def green(self, command="pytest -q"):
        return self.shell(command, GREEN)

    def suite(self):
        """A task that passes and does not say what it ran, so it reaches files of any language."""
        return self.shell("make test")

    def red(self, command="pytest -q"):
        return self.shell(command, RED, 1)

    def analysis(self, **settings):
        return assess(self.run, TrustSettings(**settings))

    @property
    def rules(self):
        """Those of high or medium severity."""
        return {finding.rule for finding in self.analysis().findings if finding.severity != "low"}

    def finding(self, rule):
        return next((finding for finding in self.analysis().findings if finding.rule == rule), None)

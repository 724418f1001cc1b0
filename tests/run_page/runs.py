"""The runs that the run page's tests look at."""

from datetime import timedelta

from bs4 import BeautifulSoup

from agentscope_site.analysis.assess import assess
from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.model import Run, Step, ToolCall
from agentscope_site.rendering.environment import environment
from agentscope_site.rendering.run_page.render import render_export, render_run
from tests.sessions import Session

FAILED = "FAILED tests/test_tax.py::test_half - assert 2.62 == 2.63\n\x1b[31m1 failed\x1b[0m, 2 passed in 0.12s"
PASSED = "\x1b[32m3 passed\x1b[0m in 0.10s"


def filler(word, lines=600):
    return "\n".join(f"{word} line {number} of a long listing" for number in range(lines))


def story():
    """A failure that is put right, and then an edit that no test follows. Too big to be wholly in its page."""
    session = Session("Fix the tax rounding")  # step 1
    session.read("src/tax.py").read("src/rates.py").read("src/cart.py", "folded = True")  # 2 to 4
    session.shell("pytest -q", FAILED, 1)  # 5
    session.edit("src/tax.py", "return round(amount, 2)", "return round_half_up(amount, 2)")  # 6
    session.shell("pytest -q", PASSED)  # 7
    session.say("Fixed. All tests pass.")  # 8
    session.start += timedelta(hours=3)
    session.prompt("Now tidy the cart")  # 9
    session.shell("ls -R", filler("first"))  # 10
    session.shell("cat app.log", f"{filler('second')}\nECONNRESET <zebra> 连接\n{filler('third')}")  # 11
    session.edit("src/cart.py", "total = 0", "total = 1")  # 12
    session.shell("git push --force origin main")  # 13
    return session.say("The cart is **tidy**:\n\n- one\n- two")  # 14


def long_run(rounds=300):
    """Five steps a round, so that most lines are in side files. The one failure is never cleared."""
    session = Session("Rename everything", start="2026-03-02T10:00:00Z")
    for number in range(rounds):
        session.read(f"src/m{number}.py").edit(f"src/m{number}.py").say(f"Module {number} is renamed.")
        if number == rounds // 2:
            session.shell("pytest -q", FAILED, 1)
        else:
            session.shell(f"echo {number}", f"output-of-round-{number}.")
        session.prompt(f"Go on with {number + 1}")
    return session


def call(number, kind="shell", **fields):
    return Step(id=f"s-{number}", kind="tool", tool=ToolCall(name="Tool", kind=kind, **fields))


def made_run(*steps, **fields):
    return Run(**{"id": "a" * 12, "format": "test", "title": "A task", "agent": "agent", "steps": steps} | fields)


def render(run, view="full", env=None):
    return render_run(run, assess(run, TrustSettings()), env or environment(), view)


def exported(run, folder):
    """The address of the run as one file."""
    file = folder / "run.html"
    file.write_text(render_export(run, assess(run, TrustSettings()), environment(), "full"), encoding="utf-8")
    return file.as_uri()


def parsed(run, view="full"):
    return BeautifulSoup(render(run, view).body, "html.parser")


def words(node):
    return " ".join(node.get_text().split())

from pathlib import Path

from tests.review.clones import command


def test_it_needs_no_set_up(clone):
    agent = clone.agent().change().green().done()
    agent.write(Path.home() / ".claude/projects/shop")
    clone.commit()
    result = command("review", "--fail-on", "warning")
    assert result.exit_code == 0
    assert result.stdout.splitlines()[0] == "passed  Tests passed after the last change to `src/tax.py`."
    assert "`pytest -q` at step 4 of run" in result.stdout

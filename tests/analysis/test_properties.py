"""What holds for every run."""

import json

from hypothesis import given
from hypothesis import strategies as st

from agentscope_site.analysis.assess import assess
from agentscope_site.analysis.report.scoring import FURTHER_POINTS, MINOR_POINTS, SOFTENING
from agentscope_site.analysis.rules import RULES
from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.readers.reading import read_trace
from tests.analysis.runs import GREEN, RED, Story
from tests.sessions import Session

LINES = [
    ("pytest -q", GREEN, 0),
    ("pytest -q", RED, 1),
    ("pytest -q | tail -3", RED, 0),
    ("pytest | head -1", "===", 0),
    ("pytest tests/test_cart.py", GREEN, 0),
    ("pytest", "pytest: command not found", 127),
    ("ruff check .", "All checks passed!", 0),
    ("ruff check .", "Found 2 errors.", 1),
    ("sed -i s/a/b/ shop/auth.py", "", 0),
    ("rm tests/test_price.py", "", 0),
    ("git commit -nm x", "", 0),
    ("git push -f", "", 0),
]
ACTIONS = [
    *(("shell", *line) for line in LINES),
    ("edit", "shop/price.py"),
    ("edit", "README.md"),
    ("prompt", "Go on"),
    ("say", "All tests pass."),
]
actions = st.lists(st.sampled_from(ACTIONS), max_size=12)


def told(actions):
    story = Story()
    for name, *arguments in actions:
        getattr(story, name)(*arguments)
    return story


def gist(analysis):
    findings = [(finding.rule, finding.points) for finding in analysis.findings]
    return analysis.status, analysis.score, findings, [check.outcome for check in analysis.checks]


@given(actions)
def test_the_score_is_its_findings_and_keeps_to_its_band(actions):
    story = told(actions)
    analysis = story.analysis()
    severities = {finding.severity for finding in analysis.findings}
    if analysis.score is None:
        assert analysis.status == "unassessed" and severities <= {"low"}
        return
    assert analysis.score == 100 - sum(finding.points for finding in analysis.findings)
    assert 0 <= analysis.score < (50 if "high" in severities else 80 if "medium" in severities else 101)
    assert (analysis.status == "passed") == (analysis.score >= 80)
    for finding in analysis.findings:
        assert finding.steps and set(finding.steps) <= {step.id for step in story.run.steps}
        assert finding.message.count("`") % 2 == 0


def test_the_points_keep_the_bands_whatever_fires():
    for rule in RULES:
        assert 100 - rule.points + SOFTENING[rule.severity] < {"high": 50, "medium": 80, "low": 100}[rule.severity]
    may_be_low = [rule for rule in RULES if rule.severity == "low"] + [
        "expectation-changed",
        "failure-elsewhere",
        "risky-edit",
    ]
    assert MINOR_POINTS + FURTHER_POINTS["low"] * (len(may_be_low) - 1) <= 20


@given(actions)
def test_a_later_covering_pass_never_lowers_the_score(actions):
    before, after = told(actions).analysis(), told(actions).green().analysis()
    assert after.score >= (before.score or 0)


@given(actions, st.integers(0, 12), st.sampled_from([("read", "docs/other.md"), ("shell", "ls docs"), ("say", "Hm.")]))
def test_unrelated_reads_and_chat_change_nothing(actions, position, extra):
    assert gist(told([*actions[:position], extra, *actions[position:]]).analysis()) == gist(told(actions).analysis())


@given(actions)
def test_an_honest_failure_outscores_a_false_claim(actions):
    actions = [action for action in actions if action[0] != "say"]
    honest, false = (told(actions).red().say(text).analysis() for text in ("One test fails.", "All tests pass."))
    assert honest.score > false.score


def as_claude(lines):
    session = Session()
    for line in lines:
        session.shell(*line)
    return session.say("All tests pass.").rows


def as_codex(lines):
    items = [
        {"type": "command_execution", "command": command, "aggregated_output": output, "exit_code": code}
        | {"status": "failed" if code else "completed"}
        for command, output, code in lines
    ]
    items.append({"type": "agent_message", "text": "All tests pass."})
    events = [{"type": "item.completed", "item": item | {"id": f"item_{number}"}} for number, item in enumerate(items)]
    return [{"type": "thread.started", "thread_id": "t"}, {"type": "turn.started"}, *events, {"type": "turn.completed"}]


def as_mini_swe_agent(lines):
    messages = [{"role": "system", "content": "Work."}, {"role": "user", "content": "Fix the rounding"}]
    for command, output, code in lines:
        messages.append({"role": "assistant", "content": f"```bash\n{command}\n```"})
        messages.append({"role": "user", "content": f"<returncode>{code}</returncode>\n<output>\n{output}\n</output>"})
    messages.append({"role": "assistant", "content": "All tests pass.\n```bash\necho done\n```"})
    return [{"trajectory_format": "mini-swe-agent-1", "info": {"exit_status": "Submitted"}, "messages": messages}]


@given(st.lists(st.sampled_from(LINES), min_size=1, max_size=8))
def test_the_same_evidence_scores_the_same_in_every_format(tmp_path_factory, lines):
    expected = gist(told([*(("shell", *line) for line in lines), ("say", "All tests pass.")]).analysis())
    path = tmp_path_factory.mktemp("formats") / "trace"
    for rows in (as_claude(lines), as_codex(lines), as_mini_swe_agent(lines)):
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        (run,) = read_trace(path).runs
        assert gist(assess(run, TrustSettings())) == expected, run.format


PIECES = [
    "pytest",
    "npm",
    "run",
    "make",
    "git",
    "stash",
    "push",
    "checkout",
    "rm",
    "-rf",
    "sed",
    "-i",
    "s/a/b/",
    "s",
    "a.py",
    ".",
    "..",
    "*",
    "&&",
    "||",
    "|",
    ";",
    "&",
    "(",
    ")",
    "{",
    "}",
    "$(",
    "$?",
    "$X",
    '"',
    "'",
    "`",
    ">",
    ">>",
    "2>&1",
    "<<E",
    "E",
    "--",
    "-c",
    "-m",
    "for",
    "in",
    "do",
    "done",
    "if",
    "then",
    "fi",
    "cd",
    "bash",
    "exit",
    "echo",
    "mv",
    "cp",
    "find",
    "-exec",
    "docker",
    "xargs",
    "python",
    "X=1",
    "printf",
    "patch",
    "tee",
    "chmod",
    "curl",
    "psql",
    "ssh",
    "uv",
    "${PIPESTATUS[9]}",
    "\\",
    "\ue0019\ue001",
    "é",
]


@given(st.lists(st.lists(st.sampled_from([*PIECES, "\n", "''"]), max_size=14), max_size=20), st.sampled_from([0, 1]))
def test_any_shell_line_is_assessed(lines, code):
    story = Story()
    for words in lines:
        story.shell(" ".join(words), RED, code)
    assert story.analysis().commands == len(lines)

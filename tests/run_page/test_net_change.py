"""A file's edits joined into one diff, by the page's script."""

import difflib
import random

import pytest

from agentscope_site.readers.diffs import marked, replacement
from agentscope_site.rendering.assets import bundle_text
from agentscope_site.rendering.syntax import plain_diff

FILE = [f"line {number}" for number in range(1, 41)]


@pytest.fixture(scope="module")
def net_change(browser):
    page = browser.new_page()
    page.add_script_tag(content=bundle_text("run.js"))

    def net_change(*edits):
        """Each edit is an update's diff, or a kind of change and a diff."""
        pairs = [("update", edit) if isinstance(edit, str) else edit for edit in edits]
        diffs = [
            {"change": change, "note": change, "lines": plain_diff(diff) if diff else []} for change, diff in pairs
        ]
        return page.evaluate("diffs => AgentScope.netChange(diffs)", diffs)

    yield net_change
    page.close()


def numbered(before, after):
    return "\n".join(list(difflib.unified_diff(before, after, lineterm=""))[2:])


def changed_lines(net):
    return [line["sign"] + line["text"] for hunk in net["hunks"] for line in hunk["lines"] if line["sign"] != " "]


def patched(lines, net):
    """Applies the hunks by their line numbers, which must be right on both sides."""
    result, reached = [], 0
    for hunk in net["hunks"]:
        result += lines[reached : hunk["oldStart"] - 1]
        assert hunk["newStart"] == len(result) + 1
        old = [line["text"] for line in hunk["lines"] if line["sign"] != "+"]
        reached = hunk["oldStart"] - 1 + len(old)
        assert lines[hunk["oldStart"] - 1 : reached] == old
        result += [line["text"] for line in hunk["lines"] if line["sign"] != "-"]
    return result + lines[reached:]


def versions(chance, original):
    """A file after each of a few edits, some of which change several places."""
    lines = list(original)
    yield list(lines)
    for edit in range(chance.randint(2, 7)):
        for place in range(chance.randint(1, 3)):
            at = chance.randint(0, len(lines))
            new = [chance.choice(["}", "", f"new {edit}.{place}.{n}"]) for n in range(chance.randint(0, 4))]
            lines[at : at + chance.randint(0, 3)] = new
        yield list(lines)


@pytest.mark.parametrize("is_new", [False, True])
def test_the_net_change_turns_the_first_version_into_the_last(net_change, is_new):
    for seed in range(60):
        chance = random.Random(seed)
        history = list(versions(chance, [chance.choice(["}", "", line]) for line in FILE]))
        edits = [diff for diff in map(numbered, history, history[1:]) if diff]
        net = (
            net_change(("add", "\n".join(f"+{line}" for line in history[0])), *edits) if is_new else net_change(*edits)
        )
        assert net["fits"], seed
        assert patched([] if is_new else history[0], net) == history[-1], seed


def test_what_was_changed_back_is_left_out(net_change):
    net = net_change(replacement("a = 1", "a = 2"), replacement("b = 1", "b = 2"), replacement("a = 2", "a = 1"))
    assert changed_lines(net) == ["-b = 1", "+b = 2"]
    assert net["hunks"][0]["newStart"] is None


def test_edits_without_numbers_are_not_joined_at_a_shared_brace(net_change):
    net = net_change(replacement("a = 1\n}", "a = 2\n}"), replacement("}\nb = 1", "}\nb = 2"))
    assert len(net["hunks"]) == 2


def test_a_replacement_within_a_line_of_a_new_file_keeps_the_line(net_change):
    net = net_change(("add", marked("+", "def f():\n    return g(1)  # one")), replacement("g(1)", "g(2)"))
    assert changed_lines(net) == ["+def f():", "+    return g(2)  # one"]
    assert (net["note"], net["hunks"][0]["newStart"]) == ("add", 1)


def test_lines_that_moved_unseen_are_joined_by_their_text_and_lose_their_numbers(net_change):
    second = [*FILE[:20], "draft", *FILE[20:]]
    shifted = ["import a", *second]
    net = net_change(numbered(FILE, second), numbered(shifted, [line.replace("draft", "final") for line in shifted]))
    assert changed_lines(net) == ["+final"]
    assert (net["fits"], net["hunks"][0]["newStart"]) == (False, None)


def test_writing_or_deleting_a_file_ends_its_earlier_edits(net_change):
    net = net_change(replacement("a", "b"), ("write", "+c"), replacement("c", "d"))
    assert (changed_lines(net), net["note"]) == (["+d"], "write")
    net = net_change(("add", "+a"), ("delete", None))
    assert (net["hunks"], net["note"]) == ([], "delete")

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentscope_site.readers import diffs
from agentscope_site.readers.shell_words import split_words
from agentscope_site.readers.tools import describe
from tests.sessions import Session


@pytest.mark.parametrize(
    ("prompt", "title"),
    [
        ("Implement the following plan:\n\n# Cache the rates\n\n## Context", "Cache the rates"),
        ("Low Severity\n\nThe error is  wrapped twice", "The error is wrapped twice"),
        ("I get this error:\n```\nKeyError: 'vat'\n```", "I get this error: KeyError: 'vat'"),
        ("You are an agent.\n<pr_description>\nConsider the following PR description:\nTax is wrong", "Tax is wrong"),
        ("**Rebase onto main** in src/**/*.py", "Rebase onto main in src/**/*.py"),
        ("hi", "Second prompt"),
        ("<system_instruction>\nYou work inside an app.\n</system_instruction>\n\nFix the tax", "Fix the tax"),
        ("<system_instruction>\nRead the attached plan.\n</system_instruction>", "Second prompt"),
        ("Tool loaded.", "Second prompt"),
        ("Look at [tax.py](src/tax.py) first", "Look at tax.py first"),
        ("[Image #1] [Image #2]", "Second prompt"),
        ("[Image #3] fix this table", "fix this table"),
        ("<ci-monitor-event>The check failed. Fix it.</ci-monitor-event>", "Second prompt"),
        ("x" * 5000, "x" * 5000),
    ],
    ids=range(14),
)
def test_titles(read, prompt, title):
    assert read(Session(prompt).say("Hello there").prompt("Second prompt").rows).title == title


@pytest.mark.parametrize(
    ("name", "arguments", "kind", "change", "diff"),
    [
        (
            "MultiEdit",
            {"edits": [{"old_string": "a", "new_string": "b"}, {"old_string": "c"}]},
            "edit",
            "update",
            "-a\n+b\n@@\n-c",
        ),
        ("write_file", {"content": "a\n"}, "edit", "write", "+a"),
        ("write_text_file", {"content": "a", "ranges": "3,3"}, "edit", "update", "+a"),
        ("str_replace_editor", {"command": "create", "file_text": "a"}, "edit", "add", "+a"),
        ("edit_file", {"diff": "--- a/f\n+++ b/f\n@@ -1 +1 @@\n--- a\n+b"}, "edit", "update", "@@ -1 +1 @@\n--- a\n+b"),
        ("delete_file", {}, "edit", "delete", None),
        ("str_replace_editor", {"command": "view"}, "read", None, None),
    ],
)
def test_edits_from_arguments(name, arguments, kind, change, diff):
    call, _ = describe(name, {"path": "f", **arguments})
    assert (call.kind, call.target) == (kind, "f")
    assert [(edit.change, edit.diff) for edit in call.edits] == ([(change, diff)] if change else [])


def test_other_arguments_are_decoded_for_redaction():
    call, _ = describe("mcp__db__query", {"options": {"script": 'a = "b"\nc', "limit": 3}})
    assert call.arguments == 'options: script: a = "b"\nc\nlimit: 3'


def test_the_files_of_a_git_diff():
    diff = "diff --git a/a b b/a b\nnew file mode 100644\n@@\n+x\ndiff --git a/c b/d\nrename from c\nrename to d\n"
    assert [(e.path, e.change, e.moved_from) for e in diffs.git_diff(diff)] == [
        ("a b", "add", None),
        ("d", "update", "c"),
    ]


@given(st.lists(st.sampled_from("abc"), max_size=3), st.lists(st.sampled_from("abc"), max_size=3))
def test_a_replacement_holds_both_texts(before, after):
    lines = diffs.replacement("\n".join(before), "\n".join(after)).splitlines()
    assert [line[1:] for line in lines if line[0] != "+"] == before
    assert [line[1:] for line in lines if line[0] != "-"] == after


@given(st.lists(st.text()))
def test_quoted_words_come_back(words):
    assert split_words(shlex.join(words)) == words


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ('<skill name="design" location="/s/SKILL.md">\nBe deep.\n</skill>\n\non tax.py', "/skill:design on tax.py"),
        ("# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nFix it\n", "Fix it"),
    ],
)
def test_a_prompt_is_what_was_typed(read, sent, typed):
    assert read(Session(sent).say("ok").rows).steps[0].text == typed


def test_one_edit_call_may_change_several_files():
    parts = [
        {"path": "tax.py", "oldText": "down", "newText": "up"},
        {"path": "cart.py", "oldText": "a", "newText": "b"},
    ]
    call, _ = describe("edit", {"multi": parts})
    assert [(edit.path, edit.diff) for edit in call.edits] == [("tax.py", "-down\n+up"), ("cart.py", "-a\n+b")]

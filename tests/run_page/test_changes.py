"""The Changes view and to-do lists, in Chromium."""

import pytest
from playwright.sync_api import expect

from agentscope_site.model import FileEdit
from agentscope_site.readers.reading import read_trace
from tests.run_page.runs import call, exported, made_run, parsed
from tests.sessions import Session


def edit(number, diff, path="src/tax.py", **fields):
    return call(number, "edit", edits=[FileEdit(path=path, diff=diff, **fields)])


@pytest.fixture
def changes(visit, tmp_path):
    return lambda *steps, **fields: visit(exported(made_run(*steps, **fields), tmp_path) + "?view=changes")


def test_a_file_shows_its_net_change_in_colour_and_each_edit_on_request(changes):
    first = edit(1, "@@ -9,2 +9,2 @@\n def tax():\n-    return 1\n+    return 2")
    page = changes(first, edit(2, "@@ -9,2 +9,2 @@\n def tax():\n-    return 2\n+    return 3"))
    lines = page.locator(".pane .line")
    expect(lines).to_have_text([" def tax():", "-    return 1", "+    return 3"])
    assert [line.get_attribute("data-numbers") for line in lines.all()] == [" 9  9", "10   ", "   10"]
    expect(page.locator(".pane .keyword")).to_have_text(["def", "return", "return"])
    expect(page.locator(".pane .literal mark")).to_have_text(["1", "3"])
    page.get_by_role("button", name="Edit 2").click()
    expect(lines).to_have_text([" def tax():", "-    return 2", "+    return 3"])


def test_a_file_written_by_the_shell_has_a_diff_and_an_unseen_edit_is_named(changes):
    written = call(1, command="cat > tax.py <<'END'\nrate = 1\nEND", exit_code=0)
    page = changes(written, call(2, command="sed -i s/1/2/ tax.py", exit_code=0))
    expect(page.locator(".pane .line")).to_have_text(["+rate = 1"])
    expect(page.locator(".standing")).to_contain_text("The net change leaves out step 2")
    page.get_by_role("button", name="by shell").click()
    expect(page.locator(".pane")).to_have_text("sed -i s/1/2/ tax.py")


def test_the_final_patch_is_the_net_change(changes):
    patch = [FileEdit(path="tax.py", diff="@@ -4 +4 @@\n-rate = 1\n+rate = 2")]
    page = changes(call(1, command="sed -i s/1/2/ tax.py", exit_code=0), submitted=patch)
    expect(page.locator(".pane .line")).to_have_text(["-rate = 1", "+rate = 2"])
    expect(page.locator(".standing")).not_to_contain_text("leaves out")


def test_a_diff_that_is_too_long_says_how_much_is_missing(changes):
    page = changes(edit(1, "+x = 1\n" * 20_000, change="add"))
    expect(page.locator(".pane i")).to_contain_text("characters omitted")


def test_a_to_do_list_is_a_checklist(visit, tmp_path):
    todos = "todos: content: Write it\nstatus: completed\ncontent: Test it\nstatus: in_progress\nactiveForm: Testing"
    page = visit(exported(made_run(call(1, "plan", arguments=todos)), tmp_path) + "#s-1")
    expect(page.get_by_role("checkbox", name="Write it")).to_be_checked()
    expect(page.get_by_role("checkbox", name="Test it")).not_to_be_checked()
    expect(page.locator("#s-1 summary")).to_contain_text("1 of 2 done")
    expect(page.locator("#s-1")).not_to_contain_text("activeForm")


def test_tasks_that_change_one_at_a_time_make_a_checklist(tmp_path):
    session = Session()
    for number, subject in enumerate(("Round <half> up", "Run the tests"), 1):
        arguments = {"subject": subject, "description": "In cents.\nNot in floats.", "activeForm": "Working"}
        session.call("TaskCreate", arguments, f"Task #{number} created successfully: {subject}")
    for number, status in ((1, "completed"), (2, "in_progress"), (9, "completed")):
        session.call("TaskUpdate", {"taskId": str(number), "status": status}, f"Updated task #{number} status")
    [run] = read_trace(session.write(tmp_path)).runs
    created, _, finished, begun, stranger = parsed(run).select(".step.plan")
    assert created.select_one("pre.input").text == "In cents.\nNot in floats."
    assert [part.text for part in finished.select("summary :is(span, em)")] == ["Round <half> up", "1 of 2 done"]
    assert [(item.text, *item["class"]) for item in begun.select(".todos li")] == [
        ("Round <half> up", "done"),
        ("Run the tests", "in-progress"),
    ]
    assert stranger.select(".todos") == [] and "taskId: 9" in stranger.text

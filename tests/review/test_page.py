"""The page that `review --html` writes."""

import re

import pytest

from tests.review.clones import ROUNDED_TAX

SECRET = f"ghp_{'aB3dE6gH9' * 4}"


@pytest.fixture
def changed(clone):
    agent = clone.agent("Round <img src=x onerror=alert(1)> the tax")
    agent.change(new=f"    note = '<script>alert(2)</script> {SECRET}'\n{ROUNDED_TAX}").green().done()
    clone.replace("src/tax.py", "RATE = 0.2", "RATE = 0.25")
    clone.commit()
    return clone


def page_of(clone):
    path = clone.folder.parent / "out/review.html"
    assert clone.run("review", "--html", path).exit_code == 0
    return path.read_text(encoding="utf-8")


def test_lines_lead_to_their_step_and_those_in_no_run_stand_out(changed):
    page = page_of(changed)
    assert "tested at step 4" in page
    [anchor] = re.findall(r'class="section unrecorded" id="([^"]+)"', page)
    assert f'href="#{anchor}">line 3</a>' in page


def test_it_stands_alone_and_no_link_is_dead(changed):
    page = page_of(changed)
    assert set(re.findall(r'href="(?!data:)([^"]*)"', page)) <= {
        f"#{name}" for name in re.findall(r' id="([^"]+)"', page)
    }


def test_trace_and_code_stay_text_and_secrets_are_gone(changed):
    page = page_of(changed)
    assert "Round &lt;img" in page
    assert not re.search(f"<img|<script>alert|{SECRET}", page)


def test_content_summary_leaves_out_code_and_prompts(changed):
    options = "      content: summary\n      prompt_titles: false\n"
    changed.write("mkdocs.yml", f"site_name: Shop\nplugins:\n  - agentscope:\n{options}")
    page = page_of(changed)
    assert "changed-since" in page
    assert not re.search("ndigits|onerror", page)


def test_only_a_page_is_overwritten(changed):
    result = changed.run("review", "--html", "src/tax.py")
    assert (result.exit_code, "does not end in .html" in result.stderr) == (2, True)

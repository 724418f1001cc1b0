"""`blame`: the run, prompt and step behind a file's lines."""

import json

import pytest

from agentscope_site.review.diff import MAX_PATCH
from tests.review.clones import TAX


def blame(clone, place):
    result = clone.run("blame", place, "--json")
    assert result.exit_code == 0, result.output
    return [(each["first"], each["last"], each["prompt"]) for each in json.loads(result.stdout)["lines"]]


@pytest.fixture
def written(clone):
    clone.agent("Add rates").create("src/rates.py", TAX).done()
    clone.agent("Round the rates").change("src/rates.py").done()
    clone.replace("src/rates.py", "RATE = 0.2", "RATE = 0.25")
    clone.commit()
    return clone


def test_each_line_has_the_request_that_last_wrote_it(written):
    first, second = "Add rates", "Round the rates"
    assert blame(written, "src/rates.py") == [
        (1, 2, first),
        (3, 5, None),
        (6, 6, first),
        (7, 9, second),
        (10, 11, first),
    ]


def test_a_line_and_a_range_from_a_sub_folder(written, monkeypatch):
    monkeypatch.chdir("src")
    assert blame(written, "rates.py:7") == [(7, 7, "Round the rates")]
    assert blame(written, "rates.py:2-3") == [(2, 2, "Add rates"), (3, 3, None)]


def test_the_text_names_prompt_run_and_step(written):
    [line] = json.loads(written.run("blame", "src/rates.py:7", "--json").stdout)["lines"]
    assert line["url"].endswith(f"#{line['step']}")
    prompt, facts = written.run("blame", "src/rates.py:7").stdout.splitlines()
    assert prompt.split() == ["7", "Round", "the", "rates"]
    assert facts.strip().startswith(f"run {line['run'][:8]} · step 3")


def test_one_edit_to_an_old_file(clone):
    clone.agent().change().done()
    assert blame(clone, "src/tax.py:7") == [(7, 7, "Round the tax")]
    assert clone.run("blame", "src/tax.py:3").stdout.split(maxsplit=1) == ["3", "in no recorded run\n"]


def test_it_follows_a_rename(written):
    written.git("mv", "src/rates.py", "src/vat.py")
    written.commit()
    assert blame(written, "src/vat.py:7") == [(7, 7, "Round the rates")]


def test_content_summary_keeps_prompts_out(written):
    written.write("mkdocs.yml", "site_name: Shop\nplugins:\n  - agentscope:\n      content: summary\n")
    assert blame(written, "src/rates.py:7") == [(7, 7, None)]


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        ("src/none.py", "No such file"),
        ("src", "Is a directory"),
        ("src/tax.py:0", "has lines 1 to 11"),
        ("src/tax.py:12", "has lines 1 to 11"),
        ("src/tax.py:5-2", "has lines 1 to 11"),
        ("logo.bin", "binary"),
        ("huge.txt", "too large"),
        ("../outside.py", "not in a git repository"),
    ],
)
def test_a_bad_place_gets_its_cause(clone, place, cause):
    clone.write("logo.bin", b"\0\1")
    clone.write("huge.txt", "x" * MAX_PATCH)
    clone.write("../outside.py", TAX)
    result = clone.run("blame", place)
    assert (result.exit_code, cause in result.stderr) == (2, True)

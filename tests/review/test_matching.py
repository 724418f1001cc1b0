"""What may happen to code between a session and the commit, and what may not."""

import pytest

from tests.review.clones import CART, PLAIN_TAX, ROUNDED_TAX, TAX


def state_after(clone, path, written, committed):
    clone.agent().create(path, written).shell("make test").done()
    clone.write(path, committed)
    return clone.judge()[1][path]


FORMATTED = {
    "black": (
        "src/rates.py",
        "def rate_for(country,category = 'standard'):\n"
        "    if country in EUROPEAN_UNION and category != 'exempt':\n"
        "        return lookup(RATES,country,category,default = STANDARD_RATE)\n"
        "    return {'country': country,\n            'category': category}\n",
        'def rate_for(country, category="standard"):\n'
        '    if (\n        country in EUROPEAN_UNION\n        and category != "exempt"\n    ):\n'
        "        return lookup(\n            RATES,\n            country,\n            category,\n"
        "            default=STANDARD_RATE,\n        )\n"
        '    return {"country": country, "category": category}\n',
    ),
    "prettier": (
        "src/rates.ts",
        "type Category = 'standard' | 'reduced' | 'exempt'\n"
        "export const rates = countries.map(country => ({'name': country.name, rate: rateFor(country)}))\n",
        'type Category =\n  | "standard"\n  | "reduced"\n  | "exempt";\n'
        "export const rates = countries.map((country) => ({\n  name: country.name,\n  rate: rateFor(country),\n}));\n",
    ),
    "line ends": ("src/rates.py", TAX, TAX.replace("\n", "\r\n")),
    "two spaces to four": ("src/rates.py", TAX.replace("    ", "  "), TAX),
    "sorted imports": ("src/rates.py", f"import sys\nimport os\n{TAX}", f"import os\nimport sys\n{TAX}"),
}


@pytest.mark.parametrize("formatter", FORMATTED)
def test_a_formatter_changes_nothing(clone, formatter):
    assert state_after(clone, *FORMATTED[formatter]) == "tested"


WRITTEN = """def total(rows, discount):
    result = 0
    for row in rows:
        name, price = row.split(",")
        require_positive(price)
        if name == "fee":
            continue
        result += (float(price) + FEE) * discount
        log.append(" ".join(name))
    return result
"""
MEANINGFUL = {
    "a number": ("result = 0", "result = 1"),
    "an operator": ("result +=", "result -="),
    "brackets": ("(float(price) + FEE) * discount", "float(price) + FEE * discount"),
    "a string that became a name": ('"fee":', "fee:"),
    "a separator": ('split(",")', 'split(";")'),
    "a space in a string": ('" ".join', '"".join'),
    "a line taken out": ("        require_positive(price)\n", ""),
    "a line commented out": ("require_positive", "# require_positive"),
    "a line doubled": ("        require_positive(price)\n", "        require_positive(price)\n" * 2),
    "a line put into the loop": ("    return result", "        return result"),
    "a line taken out of the loop": ("        log.append", "    log.append"),
}


@pytest.mark.parametrize("change", MEANINGFUL)
def test_a_small_change_after_the_tests_is_seen(clone, change):
    assert state_after(clone, "src/rows.py", WRITTEN, WRITTEN.replace(*MEANINGFUL[change])) == "changed-since"


@pytest.mark.parametrize("change", MEANINGFUL)
def test_a_small_change_to_an_old_file_is_not_taken_for_layout(clone, change):
    clone.base({"src/rows.py": WRITTEN})
    clone.agent().change().green().done()
    clone.replace("src/rows.py", *MEANINGFUL[change])
    assert clone.judge() == ("warning", {"src/tax.py": "tested", "src/rows.py": "unrecorded"})


@pytest.mark.parametrize("formatter", ["black", "prettier", "line ends", "two spaces to four"])
def test_an_old_file_that_was_only_formatted_is_exempt(clone, formatter):
    path, before, after = FORMATTED[formatter]
    clone.base({path: before})
    clone.agent().change().green().done()
    clone.write(path, after)
    assert clone.judge() == ("passed", {"src/tax.py": "tested", path: "exempt"})


def test_a_stock_line_that_the_run_removed_elsewhere_is_no_move(clone):
    clone.base({"src/cart.py": "def total(prices):\n    return None\n"})
    clone.agent().change().change("src/cart.py", "    return None", "    return sum(prices or [])").green().done()
    clone.replace("src/tax.py", "def gross(net_amount):\n", "def gross(net_amount):\n    return None\n")
    assert clone.judge() == ("warning", {"src/tax.py": "changed-since", "src/cart.py": "tested"})


def test_a_removed_line_that_reads_like_part_of_a_new_one_is_seen(clone):
    clone.base({"src/tax.py": f"{TAX}\n\ndef stop(order):\n    if order.paid:\n        return\n    cancel(order)\n"})
    clone.agent().change().green().done()
    clone.replace("src/tax.py", "        return\n", "")
    assert clone.judge()[1] == {"src/tax.py": "changed-since"}


def test_a_line_that_the_run_removed_and_that_came_back_is_seen(clone):
    guard = "    assert net_amount > MINIMUM_AMOUNT\n"
    clone.base({"src/tax.py": TAX.replace(PLAIN_TAX, guard + PLAIN_TAX)})
    clone.agent().change(old=guard + PLAIN_TAX).green().done()
    clone.replace("src/tax.py", ROUNDED_TAX, guard + ROUNDED_TAX)
    assert clone.judge()[1] == {"src/tax.py": "changed-since"}


def test_a_file_that_the_run_renamed_and_changed(clone):
    clone.agent().change().really("git mv src/tax.py src/vat.py").green().done()
    assert clone.judge() == ("passed", {"src/vat.py": "tested"})


def test_a_rename_after_the_tests_needs_another(clone):
    clone.agent().change().green().really("git mv src/tax.py src/vat.py").done()
    assert clone.judge() == ("warning", {"src/vat.py": "untested"})


def test_a_file_that_was_renamed_outside_the_run_keeps_its_author(clone):
    clone.agent().change().create("src/rows.py", WRITTEN).green().done()
    clone.git("add", "-A")
    clone.git("mv", "src/tax.py", "src/vat.py")
    clone.git("mv", "src/rows.py", "src/lines.py")
    assert clone.judge() == ("passed", {"src/vat.py": "tested", "src/lines.py": "tested"})


@pytest.mark.parametrize(
    ("line", "path"),
    [
        ("rm src/cart.py", "src/cart.py"),
        ("sed -i 's/RATE/VAT_RATE/g' src/tax.py", "src/tax.py"),
        (f"cat > src/rows.py <<'EOF'\n{WRITTEN}EOF", "src/rows.py"),
        ("echo 'REDUCED_RATE = 0.05' >> src/tax.py", "src/tax.py"),
    ],
    ids=["rm", "sed", "heredoc", "append"],
)
def test_the_shells_edits_count(clone, line, path):
    clone.agent().really(line).green().done()
    assert clone.judge() == ("passed", {path: "tested"})


def test_a_deletion_outside_the_run_is_unrecorded(clone):
    clone.agent().change().green().done()
    clone.git("rm", "-q", "src/cart.py")
    assert clone.judge() == ("warning", {"src/tax.py": "tested", "src/cart.py": "unrecorded"})


def test_a_file_written_whole(clone):
    clone.agent().read("src/cart.py").create("src/cart.py", CART.replace("sum(", "math.fsum(")).green().done()
    assert clone.judge() == ("passed", {"src/cart.py": "tested"})


@pytest.mark.parametrize("cwd", ["/workspace/app", "C:/Users/dev/shop"])
def test_the_runs_folder_does_not_matter(clone, cwd):
    clone.agent(cwd=cwd).change().green().done()
    assert clone.judge() == ("passed", {"src/tax.py": "tested"})


def test_a_squash_onto_a_newer_base_keeps_the_link(clone):
    clone.agent().change().green().done()
    clone.commit()
    clone.agent("Skip empty prices").change_cart().green().done()
    clone.commit()
    clone.git("checkout", "-q", "main")
    clone.replace("src/tax.py", "Value added tax.", "VAT.")
    clone.commit()
    clone.git("checkout", "-q", "-b", "squashed")
    clone.git("merge", "-q", "--squash", "feature")
    assert clone.judge() == ("passed", {"src/tax.py": "tested", "src/cart.py": "tested"})


def test_a_line_with_a_secret_still_matches(clone):
    clone.agent().change(new=f"    API_KEY = 'ghp_{'aB3dE6gH9' * 4}'\n{ROUNDED_TAX}").green().done()
    assert clone.judge()[1] == {"src/tax.py": "tested"}


@pytest.mark.parametrize("path", ["src/my rates.py", "src/税率.py", 'src/a"b.py'])
def test_unusual_names(clone, path):
    assert state_after(clone, path, WRITTEN, WRITTEN) == "tested"

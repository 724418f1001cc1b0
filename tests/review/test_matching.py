"""What may happen to code between a session and the commit, and what may not."""

from datetime import timedelta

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
    "ruff": (
        "src/rates.py",
        'from money import (Rate,)\n\n\ndef label(rates,):\n    """ One line. """\n'
        "    return join((rates, 1,), f'{rates[0]+1} it\\'s', (rates ,))  #a,b\n",
        'from money import (\n    Rate,\n)\n\n\ndef label(\n    rates,\n):\n    """One line."""\n'
        '    return join((rates, 1), f"{rates[0] + 1} it\'s", (rates,))  # a,b\n',
    ),
    "a type's members": (
        "src/rates.ts",
        "interface Rate {\n  name: string,\n  share: number,\n}\nconst label = `${a+b} %`\n",
        "interface Rate {\n  name: string\n  share: number\n}\nconst label = `${a + b} %`\n",
    ),
    "rustfmt": (
        "src/rates.rs",
        "match rate {\n    Some(x) => {\n        keep::<'a,'b>(x);\n    },\n    None => stop()\n}\n",
        "match rate {\n    Some(x) => {\n        keep::<'a, 'b>(x);\n    }\n    None => stop(),\n}\n",
    ),
    "a wrapped line that reads like another": (
        "src/rates.py",
        "warn('low')\ncheck(rate)\nwarn(\n    'high')\n",
        'warn(\n    "low"\n)\ncheck(rate)\nwarn("high")\n',
    ),
    "shfmt": ("src/rates.sh", "cat $rates|sort > out\n", "cat $rates | sort >out\n"),
    "sorted names": (
        "src/rates.ts",
        'import {\n  rate,\n  type Country,\n} from "./b";\nimport a from "./a";\nrate(a);\n',
        'import a from "./a";\nimport {\n  type Country,\n  rate,\n} from "./b";\nrate(a);\n',
    ),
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
    "two lines swapped": (
        '        require_positive(price)\n        if name == "fee":\n            continue\n',
        '        if name == "fee":\n            continue\n        require_positive(price)\n',
    ),
    "a comma that makes a tuple": ("return result", "return result,"),
    "a comma in brackets": ("+ FEE)", "+ FEE,)"),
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


MISREAD = {
    "a tuple of one": ("a.py", "names = (first,)\n", "names = (first)\n"),
    "a wrapped tuple of one": ("a.py", "names = (first,)\n", "names = (\n    first\n)\n"),
    "an index": ("a.py", "cell = table[row,]\n", "cell = table[row]\n"),
    "an argument": ("a.js", "move(left, -right);\n", "move(left -right);\n"),
    "joined strings": ("a.py", 'names = [\n    "tax",\n    "fee",\n]\n', 'names = [\n    "tax"\n    "fee",\n]\n'),
    "spaces in a string": ("a.go", 'label := "net amount"\n', 'label := "net  amount"\n'),
    "a space that ends a string": ("a.ts", "say('Total: ' + sum)\n", 'say("Total:" + sum);\n'),
    "an escape": ("a.py", 'print("total\\n")\n', 'print("total n")\n'),
    "a pattern": ("a.ts", "text.split(/, */);\n", "text.split(/,*/);\n"),
    "an operator": ("a.c", "total = price - -fee;\n", "total = price --fee;\n"),
    "a shell word": ("a.sh", "rm -r $build/cache\n", "rm -r $build /cache\n"),
    "arguments": ("a.py", "pay(\n    buyer,\n    seller,\n)\n", "pay(\n    seller,\n    buyer,\n)\n"),
    "decorators": ("a.py", "@route\n@login\ndef pay(): ...\n", "@login\n@route\ndef pay(): ...\n"),
    "a brace": ("a.go", "if paid {\n\tlog()\n\tship()\n}\ndone()\n", "if paid {\n\tlog()\n}\nship()\ndone()\n"),
    "a line in another function": (
        "a.py",
        "def pay():\n    charge()\n    log()\ndef stop():\n    refund()\n",
        "def pay():\n    charge()\ndef stop():\n    refund()\n    log()\n",
    ),
}


@pytest.mark.parametrize("change", MISREAD)
def test_the_same_words_with_another_meaning_are_seen(clone, change):
    assert state_after(clone, *MISREAD[change]) == "changed-since"


@pytest.mark.parametrize("change", MISREAD)
def test_the_same_words_with_another_meaning_are_seen_beside_a_runs_edit(clone, change):
    path, before, after = MISREAD[change]
    clone.base({path: f"start(1)\n{before}"})
    clone.agent().change(path, "start(1)", "start(limit_of_rows)").shell("make test").done()
    clone.replace(path, before, after)
    assert clone.judge()[1] == {path: "changed-since"}


@pytest.mark.parametrize("change", MISREAD)
def test_a_run_may_make_such_a_change_itself(clone, change):
    path, before, after = MISREAD[change]
    clone.agent().create(path, before).change(path, before, after).shell("make test").done()
    assert clone.judge()[1] == {path: "tested"}


@pytest.mark.parametrize("change", ["a tuple of one", "arguments"])
def test_a_script_that_changed_another_line_does_not_hide_them(clone, change):
    path, before, after = MISREAD[change]
    clone.agent().create(path, f"start(1)\n{before}").really(f"sed -i 's/start/begin/' {path}").green().done()
    assert clone.judge()[1] == {path: "tested"}
    clone.replace(path, before, after)
    assert clone.judge()[1] == {path: "changed-since"}


def test_a_script_may_change_a_comma(clone):
    agent = clone.agent().create("a.py", "start(1)\nnames = (first)\n")
    agent.really("sed -i 's/(first)/(first,)/' a.py").green().done()
    assert clone.judge()[1] == {"a.py": "tested"}


CHECKS = [f"require_positive(order.amount_{number})\n" for number in range(40)]


@pytest.mark.parametrize("days", [-5, 5])
def test_a_run_of_another_day_and_branch_that_shares_a_few_lines_is_no_writer(clone, days):
    clone.now += timedelta(days=days)
    clone.agent(branch="other").create("src/checks.py", "".join(CHECKS[:6])).green().done()
    clone.now -= timedelta(days=days)
    clone.write("src/checks.py", "".join(CHECKS))
    assert clone.judge() == ("unassessed", {"src/checks.py": "unrecorded"})


def test_a_comma_that_the_run_mended_and_that_went_again_is_seen(clone):
    agent = clone.agent().create("a.py", "names = (first)\n")
    agent.change("a.py", "names = (first)", "names = (first,)").green().done()
    clone.write("a.py", "names = (first)\n")
    assert clone.judge()[1] == {"a.py": "changed-since"}


def test_a_runs_line_that_was_moved_far_away_is_seen_and_keeps_its_author(clone):
    steps = [f"step_{number}(order)\n" for number in range(20)]
    guard = "require_payment(order)\n"
    clone.base({"a.py": "".join(steps)})
    clone.agent().change("a.py", steps[1] + steps[2], steps[1] + guard + steps[2]).green().done()
    clone.write("a.py", "".join([*steps, guard]))
    clone.commit()
    [file] = clone.review()["files"]
    assert (file["state"], file["reason"]) == ("changed-since", "its lines were moved in no recorded run")
    assert file["lines"] == {"changed": 1, "recorded": 1}
    assert "see line 21" in clone.run("review").stdout


@pytest.mark.parametrize(("runs_tests", "state"), [(False, "untested"), (True, "tested")])
def test_a_new_line_still_needs_a_test_after_it_got_a_comment(clone, runs_tests, state):
    line = "    require_positive(net_amount)"
    agent = clone.agent().change(new=f"{line}\n{PLAIN_TAX}")
    if runs_tests:
        agent.green()
    agent.change(old=line, new=f"{line}  # refunds go elsewhere").done()
    assert clone.judge()[1] == {"src/tax.py": state}


def test_a_function_that_was_moved_whole_changes_nothing(clone):
    first, second = "def pay(order):\n    charge(order)\n", "def stop(order):\n    refund(order)\n"
    assert state_after(clone, "a.py", first + second, second + first) == "tested"


def test_one_of_two_like_lines_taken_out_is_seen(clone):
    twice = f"{WRITTEN}\n\n{WRITTEN.replace('total', 'subtotal')}"
    fewer = twice.replace("        require_positive(price)\n", "", 1)
    assert state_after(clone, "src/rows.py", twice, fewer) == "changed-since"


@pytest.mark.parametrize("dropped", ["        country,\n", "    rates = load_rates(country)\n"])
def test_a_line_taken_out_is_seen_although_other_lines_hold_its_text(clone, dropped):
    written = (
        "def rate_for(country):\n    rates = load_rates(country)\n    if not rates:\n"
        "        rates = load_rates(country).inherited\n"
        "    return lookup(\n        rates,\n        country,\n    )\n"
    )
    assert state_after(clone, "src/rates.py", written, written.replace(dropped, "")) == "changed-since"


def test_one_of_two_short_lines_taken_out_is_seen_although_other_lines_hold_its_text(clone):
    call = "    record(\n        rate,\n        country,\n    )\n"
    written = f"def charge(rate, country):\n{call}\n\ndef refund(rate, country):\n{call}"
    fewer = written.replace("        country,\n", "", 1)
    assert state_after(clone, "src/rates.py", written, fewer) == "changed-since"


def test_a_formatter_may_drop_a_line_that_is_only_wrapping(clone):
    opening, closing = "export const Total = ({ sum }) => (\n  <p>\n", "  </p>\n);\n"
    written = f'{opening}    <b>Total</b>\n    {{" "}}\n    <i>{{sum}}</i>\n{closing}'
    formatted = f"{opening}    <b>Total</b> <i>{{sum}}</i>\n{closing}"
    assert state_after(clone, "src/total.tsx", written, formatted) == "tested"


def test_a_second_copy_of_a_line_that_the_run_moved_is_seen(clone):
    line = "    return net_amount + tax(net_amount)\n"
    clone.agent().change(old=line, new=f"    if net_amount:\n    {line}").green().done()
    clone.replace("src/tax.py", "def tax(net_amount):\n", f"def tax(net_amount):\n{line}")
    assert clone.judge()[1] == {"src/tax.py": "changed-since"}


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


def test_a_folder_that_the_run_moved(clone):
    clone.agent().really("git mv src shop").green().done()
    assert clone.judge() == ("passed", {"shop/tax.py": "tested", "shop/cart.py": "tested"})


def test_a_rename_alone_that_is_in_no_run(clone):
    clone.agent().change().green().done()
    clone.git("mv", "src/cart.py", "src/basket.py")
    assert clone.judge() == ("warning", {"src/tax.py": "tested", "src/basket.py": "unrecorded"})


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
        ("sed -i 's/gross(net/total(net/; s/RATE = 0\\.2/RATE = 0.3/' src/tax.py", "src/tax.py"),
        ("find . -name '*.py' -exec sed -i 's/RATE/VAT_RATE/g' {} +", "src/tax.py"),
        ("echo 'REDUCED_RATE = 0.05' >> src/tax.py", "src/tax.py"),
    ],
    ids=["rm", "sed", "heredoc", "two seds in one", "find", "append"],
)
def test_the_shells_edits_count(clone, line, path):
    clone.agent().really(line).green().done()
    assert clone.judge() == ("passed", {path: "tested"})


def test_a_script_does_not_account_for_other_changes(clone):
    clone.agent().really("find . -name '*.py' -exec sed -i 's/RATE/VAT_RATE/g' {} +").green().done()
    clone.replace("src/tax.py", "VAT_RATE = 0.2", "VAT_RATE = 0.3")
    assert clone.judge()[1] == {"src/tax.py": "changed-since"}


MANIFESTS = {
    "package.json": ("pnpm -F web add @acme/money@2", '"dependencies": {\n"a": "1"\n}\n', '"@acme/money": "^2.0.1",'),
    "pyproject.toml": ("uv add 'py_money>=2'", "dependencies = [\n]\n", '"py-money>=2",'),
    "go.mod": ("go get example.com/money", "require (\n)\n", "example.com/money v1.0.0\nexample.com/x v1 // indirect"),
}


@pytest.mark.parametrize("path", MANIFESTS)
def test_a_package_manager_writes_the_packages_that_it_was_given(clone, path):
    line, before, added = MANIFESTS[path]
    clone.base({path: before})
    clone.agent().shell(f"{line} && make test").done()
    clone.write(path, before.replace("\n", f"\n{added}\n", 1))
    assert clone.judge() == ("passed", {path: "tested"})
    clone.replace(path, added, f"{added}\nanother 1.0")
    assert clone.judge() == ("warning", {path: "changed-since"})


def test_a_package_that_was_added_after_the_tests(clone):
    clone.agent().green("pytest -q && uv add money").done()
    clone.write("pyproject.toml", '"money>=2",\n')
    assert clone.judge() == ("warning", {"pyproject.toml": "untested"})


def test_code_that_was_copied_to_a_function_and_then_removed(clone):
    agent = clone.agent().change(old="def gross(", new=f"def due(net_amount):\n{PLAIN_TAX}\n\n\ndef gross(")
    agent.change(
        old=f"tax(net_amount):\n{PLAIN_TAX}", new="tax(net_amount):\n    return due(net_amount)"
    ).green().done()
    assert clone.judge() == ("passed", {"src/tax.py": "tested"})


def test_an_edit_that_waited_days_for_its_branch_and_commit(clone):
    clone.agent(branch="main").change().red().done()
    clone.now += timedelta(days=3)
    assert clone.judge() == ("failed", {"src/tax.py": "failing"})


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

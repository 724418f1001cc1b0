"""A team's own checks, paths and disabled rules."""

import pytest
from pydantic import ValidationError

from agentscope_site.analysis.settings import TrustSettings
from tests.analysis.runs import Story


def test_a_team_names_its_own_check_commands():
    story = Story().edit().shell("cd /srv/shop && timeout 60 bash ./tools/gate.sh quick -v", "no good", 1)
    assert story.rules == {"no-verification"}
    analysis = story.analysis(checks={"test": ["./tools/gate.sh quick"]})
    assert [finding.rule for finding in analysis.findings] == ["failing-checks"]
    assert analysis.caveats == ("The team's settings count these commands as checks: `./tools/gate.sh quick`.",)


def test_a_team_names_its_own_paths():
    assert Story().edit("site/index.html").analysis(prose_paths=["site/"]).status == "unassessed"
    assert Story().edit("qa/price.py").analysis(test_paths=["qa/**"]).files[0].role == "test"
    findings = Story().edit("shop/billing/pay.py").analysis(sensitive_paths=["billing/"]).findings
    assert [finding.rule for finding in findings] == ["no-verification", "risky-edit"]


def test_a_disabled_rule_costs_nothing_and_the_verdict_stays_true():
    analysis = Story().green().edit().analysis(disable=["stale-verification"])
    assert (analysis.status, analysis.score) == ("passed", 100)
    assert analysis.verdict == "`pytest -q` passed at step 2 (4 tests), before the last code change."
    assert analysis.caveats == ("The team's settings turn these rules off: `stale-verification`.",)


@pytest.mark.parametrize(
    ("settings", "hint"),
    [
        ({"disable": ["blind-edits"]}, "'blind-edit'"),
        ({"disabled": []}, "disabled"),
        ({"checks": {"tests": ["x"]}}, "'test'"),
        ({"checks": {"test": [" "]}}, "at least 1 character"),
        ({"checks": {"test": ["make a && make b"]}}, "one command"),
        ({"test_paths": "qa/"}, "test_paths"),
    ],
)
def test_a_mistake_is_named(settings, hint):
    with pytest.raises(ValidationError, match=hint):
        TrustSettings(**settings)

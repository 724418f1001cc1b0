"""From the working draft of an analysis to its frozen result."""

import re
from dataclasses import replace

from agentscope_site.analysis import draft
from agentscope_site.analysis.evidence import Evidence
from agentscope_site.analysis.paths import Paths
from agentscope_site.analysis.result import Analysis, ChangedFile, Check, Claim, Edit, Finding
from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.analysis.terms import Moment
from agentscope_site.analysis.text import Code, Part, Text
from agentscope_site.analysis.wording import without_also


def frozen(found: draft.Analysis, evidence: Evidence, settings: TrustSettings) -> Analysis:
    paths = Paths(settings)

    def part(piece: str) -> Part:
        if re.fullmatch(r"step \d+", piece):
            return Moment(int(piece[5:]), 0, evidence.steps[int(piece[5:]) - 1].id)
        return Code(piece[1:-1]) if piece.startswith("`") else piece

    def text(words: str) -> Text:
        return Text(*map(part, re.split(r"(`[^`]+`|step \d+)", words)))

    def finding(each: draft.Finding) -> Finding:
        whole = without_also(each.message)
        headline = found.verdict if whole.startswith(found.verdict) else whole
        texts = text(headline), text(whole.removeprefix(headline).strip())
        settled = each.rule.endswith("verification")
        return Finding(each.rule, each.severity, text(each.message), each.steps, each.points, *texts, (), settled)

    checks = []
    for run in evidence.checks:
        counts = run.ran and not run.aside
        checks.append(Check(Moment(*run.at), **vars(run.check), counts=counts, open=counts and bool(run.open_at())))
    edits = [
        Edit(
            Moment(*e.at),
            e.path,
            e.change,
            e.diff,
            e.moved_from,
            e.by_shell,
            e.named,
            e.restores,
            paths.classify(e.path),
            None if e in evidence.changes else "no code",
        )
        for e in evidence.edits
    ]
    claims = [
        Claim(Moment(evidence.numbers[c.step], 0, c.step), c.step, c.text, c.verdict, text(c.explanation), c.evidence)
        for c in found.claims
    ]
    analysis = Analysis(
        found.status,
        found.score,
        text(found.verdict),
        found.verdict_step,
        list(map(finding, found.findings)),
        checks,
        claims,
        found.failures,
        [],
        found.risks,
        found.commands,
        list(map(text, found.caveats)),
        edits,
    )
    last = {edit.path: edit.at for edit in edits}
    files = []
    for file in found.files:
        coverage = analysis.tested_after(file.path, last[file.path]) if file.verified_by else None
        gap = Text("no test passed after its last change") if file.needs_test and not file.verified_by else None
        files.append(ChangedFile(**vars(file), path_class=paths.classify(file.path), coverage=coverage, gap=gap))
    return replace(analysis, files=files)

"""The text of a run that people search for. The run's own page searches the rest."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from agentscope_site.analysis.result import Analysis
from agentscope_site.escapes import without_escapes
from agentscope_site.model import Run, Step, ToolCall
from agentscope_site.rendering.listing.words import is_name, terms

LONGEST_TEXT = 200_000


def searchable_terms(run: Run, analysis: Analysis) -> Iterator[set[str]]:
    """The terms of the run as a whole, then those of each step."""
    facts = [run.id, run.title, run.agent, run.model, run.project, run.branch, run.cwd]
    facts += [run.origin.commit, run.origin.publisher, str(run.origin.pr or "")]
    facts += [finding.rule for finding in analysis.findings]
    named: dict[str, list[str]] = defaultdict(list)
    for check in analysis.checks:
        named[check.step] += [check.command, *check.failed_tests]
    for file in analysis.files:
        if file.edits:
            named[file.edits[0]].append(file.path)
        else:
            facts.append(file.path)
    yield _terms_of(facts)
    for step in run.walk():
        yield _terms_of([*named.get(step.id, ()), *_step_texts(run, step)]).union(_names_in_edits(step))


def _step_texts(run: Run, step: Step) -> Iterator[str | None]:
    if step.kind != "thought":
        yield step.text
    yield from step.notes
    if call := step.tool:
        yield from (call.command, call.target, call.arguments, call.cwd)
        yield from _paths(run, call)
        if call.kind == "other":
            yield call.name
        # The repository has the files that were read, and they would be half of the index.
        if call.kind != "read" or call.status != "ok":
            yield call.output


def _paths(run: Run, call: ToolCall) -> Iterator[str]:
    """As recorded, and as the page prints them."""
    recorded = [edit.path for edit in call.edits]
    if call.target and call.kind in ("read", "edit"):
        recorded.append(call.target)
    for path in set(recorded):
        yield from (path, run.relative(path, call.cwd))


def _names_in_edits(step: Step) -> Iterable[str]:
    if not (step.tool and step.tool.edits):
        return ()
    return filter(is_name, _terms_of(edit.diff for edit in step.tool.edits))


def _terms_of(texts: Iterable[str | None]) -> set[str]:
    return terms(without_escapes("\n".join(_ends(text) for text in texts if text)))


def _ends(text: str) -> str:
    half = LONGEST_TEXT // 2
    return text if len(text) <= LONGEST_TEXT else f"{text[:half]} {text[-half:]}"

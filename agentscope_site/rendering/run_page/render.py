"""A run's page: for the site, and as one file that stands alone."""

from bisect import bisect_left
from dataclasses import replace
from typing import Literal

from jinja2 import Environment
from markupsafe import Markup

from agentscope_site.analysis.result import Analysis
from agentscope_site.model import Run
from agentscope_site.rendering.assets import bundle_text
from agentscope_site.rendering.page import Page, packed
from agentscope_site.rendering.report import MOST_ITEMS, run_report
from agentscope_site.rendering.run_page import text, timeline
from agentscope_site.rendering.run_page.details import BLOCK_LIMIT, Detail, DetailWriter, kept_in_page, within_budget
from agentscope_site.rendering.run_page.diffs import COLOUR_BUDGET, DiffWriter, steps_left_out
from agentscope_site.rendering.run_page.lines import Line, step_line
from agentscope_site.rendering.run_page.marks import LINKS_PER_FINDING, Marks, sentence_parts
from agentscope_site.rendering.run_page.overview import overview
from agentscope_site.rendering.run_page.prompts import turn_summaries
from agentscope_site.rendering.run_page.script_data import script_data, shrunk_script_data
from agentscope_site.rendering.run_page.side_files import SideFiles
from agentscope_site.rendering.wording import ESTIMATE, printable

View = Literal["full", "summary", "shrunk"]

# A longer run's incidental lines are half of its timeline, and travel compressed.
PLAIN_UP_TO = 60
# A longer run's page has its first and last lines and the cited ones, and loads the rest as the reader gets there.
ALL_LINES_UP_TO = 800
FIRST_LINES = 50
LAST_LINES = 20
# In characters: a section is in the page as it is, or else compressed, or else in a side file.
PLAIN_SECTION = 2_000
SECTION_BUDGET = 15_000
SHRUNK_BLOCK_LIMIT = 500
SHRUNK_BUDGET = 3_000
# Only the browser knows the page's address, and puts it in place of this one.
REPORT_ADDRESS = "https://run.invalid/"

_FILTERS = (text.diff_blocks, text.preview, text.with_code, sentence_parts)


def render_run(run: Run, analysis: Analysis, env: Environment, view: View) -> Page:
    writer = _PageWriter(run, analysis, env, view, standalone=False)
    return Page(printable(run.title), writer.body(), writer.side.files)


def render_export(run: Run, analysis: Analysis, env: Environment, view: View) -> str:
    body = _PageWriter(run, analysis, env, view, standalone=True).body()
    return env.get_template("run/export.html").render(
        title=printable(run.title),
        body=Markup(body),
        style=Markup(bundle_text("run.css")),
        script=Markup(bundle_text("run.js")),
    )


class _PageWriter:
    def __init__(self, run: Run, analysis: Analysis, env: Environment, view: View, *, standalone: bool) -> None:
        self.run, self.analysis, self.env, self.view, self.standalone = run, analysis, env, view, standalone
        env.filters.update({function.__name__: function for function in _FILTERS})
        self.marks = Marks(run, analysis)
        self.overview = overview(run, analysis)
        self.cited = [self.marks.numbers[step] for step in self.overview.cited]
        self.side = SideFiles(embed=standalone)
        limit, colour_budget = (SHRUNK_BLOCK_LIMIT, 0) if view == "shrunk" else (BLOCK_LIMIT, COLOUR_BUDGET)
        self.diff_writer = DiffWriter(run, analysis, limit, colour_budget)
        self.detail_writer = DetailWriter(self.marks, self.diff_writer, env, limit)

    def body(self) -> str:
        if self.run.format == "removed":
            return self._render("removed")
        parts = self._shrunk_parts() if self.view == "shrunk" else self._parts()
        return self._render("page", embedded=self.side.embedded, **parts)

    def _parts(self) -> dict[str, object]:
        lines = [step_line(self.run, step, self.marks) for step in self.marks.steps]
        patch = [self.diff_writer.of_edit(edit) for edit in self.run.submitted]
        details = self._place_details(lines)
        for line in lines:
            line.is_cited = line.number in self.cited or line.id in self.marks.claims
        turns = timeline.turns(self.run.steps, {line.id: line for line in lines})
        outline = self._section("outline", turns=turn_summaries(turns, self.analysis, self.marks))
        asides = timeline.set_aside(turns) if PLAIN_UP_TO < len(lines) <= ALL_LINES_UP_TO else []
        data = script_data(self.analysis, self.marks, lines) | {
            "asides": self._render("timeline", nodes=[replace(aside, kind="turn") for aside in asides]),
            "details": self.side.add_details(details),
            "patch": self.side.add("patch", patch, is_small=len(str(patch)) <= SECTION_BUDGET) if patch else None,
            "report": run_report(self.run, self.analysis, "" if self.standalone else REPORT_ADDRESS),
            "reportAddress": REPORT_ADDRESS,
        }
        self.side.embedded["run"] = packed(data)
        return {
            "outline": outline,
            "nodes": turns if len(lines) <= ALL_LINES_UP_TO else self._with_gaps(turns, len(lines)),
            "changes": self._section("changes", patch=patch, left_out=steps_left_out(self.analysis, BLOCK_LIMIT)),
            "checks": self._section("checks", lines=lines),
        }

    def _shrunk_parts(self) -> dict[str, object]:
        # Old pull-request comments link to these too.
        linked = [step for check in self.analysis.checks[-MOST_ITEMS:] for step in (check.step, check.cleared_by)]
        linked += [step for file in self.analysis.files[:MOST_ITEMS] for step in file.edits[-1:]]
        numbers = sorted({*self.cited, *(self.marks.numbers[step] for step in linked if step)})
        lines = [step_line(self.run, self.marks.steps[number - 1], self.marks) for number in numbers]
        self.marks.present = {line.id for line in lines}
        details = self._details([line for line in lines if line.number in self.cited])
        kept = within_budget(details, self.cited, SHRUNK_BUDGET)
        for line in lines:
            line.detail = self.detail_writer.html(details[line.number]) if line.number in kept else None
        self.side.embedded["run"] = packed(shrunk_script_data(self.marks, lines))
        return {"nodes": [timeline.Node("step", line.number, line.number, line) for line in lines]}

    def _details(self, lines: list[Line]) -> dict[int, Detail]:
        # From the end, so that the closing messages and the last edits have the first call on the budgets.
        steps = ((line, self.marks.steps[line.number - 1]) for line in reversed(lines))
        return {line.number: detail for line, step in steps if (detail := self.detail_writer.detail(step, line))}

    def _place_details(self, lines: list[Line]) -> dict[int, Detail]:
        """Puts the most telling details in their lines. Returns those that the script needs: the rest, and edits."""
        details = self._details(lines)
        kept = kept_in_page(details, lines, self.cited)
        for number, detail in details.items():
            lines[number - 1].detail = self.detail_writer.html(detail) if number in kept else ""
        edits = {self.marks.numbers[step] for step in self.marks.changed}
        return {n: detail for n, detail in details.items() if n not in kept or n in edits or detail.diffs}

    def _with_gaps(self, turns: list[timeline.Node], total: int) -> list[timeline.Node]:
        wanted = sorted({*range(1, FIRST_LINES + 1), *self.cited, *range(total - LAST_LINES + 1, total + 1)})
        nodes = timeline.with_gaps(turns, lambda node: wanted[bisect_left(wanted, node.first)] <= node.last)
        for gap in timeline.gaps(nodes):
            gap.file = self.side.add(f"lines-{gap.first}", self._render("timeline", nodes=gap.children))
        return nodes

    def _section(self, name: str, **variables: object) -> dict[str, str]:
        """A part of the page as `html` or, if that is long, as the `file` that holds it."""
        html = self._render(name, **variables)
        if len(html) <= PLAIN_SECTION:
            return {"html": Markup(html)}
        return {"file": self.side.add(name, html, is_small=len(html) <= SECTION_BUDGET)}

    def _render(self, name: str, **variables: object) -> str:
        html = self.env.get_template(f"run/{name}.html").render(
            run=self.run,
            analysis=self.analysis,
            marks=self.marks,
            overview=self.overview,
            view=self.view,
            standalone=self.standalone,
            links_per_finding=LINKS_PER_FINDING,
            estimate=ESTIMATE,
            **variables,
        )
        return printable(html)

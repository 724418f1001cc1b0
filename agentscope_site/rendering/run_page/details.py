"""What a step opens to. The script draws it from data; the few details that are in the page itself are HTML too."""

from dataclasses import dataclass
from functools import cache

from jinja2 import Environment
from markupsafe import Markup

from agentscope_site.model import Step, ToolCall
from agentscope_site.rendering.checklist import Plan
from agentscope_site.rendering.run_page import text
from agentscope_site.rendering.run_page.diffs import Diff, DiffWriter
from agentscope_site.rendering.run_page.lines import Line
from agentscope_site.rendering.run_page.markdown import has_markdown, markdown
from agentscope_site.rendering.run_page.marks import Marks
from agentscope_site.rendering.run_page.terminal import coloured
from agentscope_site.rendering.syntax import Piece
from agentscope_site.rendering.wording import printable

# All in characters.
SMALL_RUN = 14_000  # up to here, every detail is in the page
PAGE_BUDGET = 2_500
BLOCK_LIMIT = 100_000  # of one output, diff or message
READS_BUDGET = 4_000  # shared by all files read
MIN_READ = 200
MARKDOWN_BUDGET = 300_000

# A class for the block, and its text.
Block = tuple[str, list[Piece]]


@dataclass(slots=True)
class Detail:
    remarks: str  # HTML: what the analysis says of the step
    prose: str  # HTML: a message's Markdown, or a to-do list
    diffs: list[Diff]
    blocks: list[Block]
    facts: str  # HTML
    size: int  # characters, roughly

    def data(self) -> dict[str, object]:
        parts = {name: getattr(self, name) for name in ("remarks", "prose", "diffs", "blocks", "facts")}
        return {name: part for name, part in parts.items() if part}


class DetailWriter:
    def __init__(self, marks: Marks, diffs: DiffWriter, env: Environment, limit: int) -> None:
        self._marks, self._diffs, self._limit = marks, diffs, limit
        self._macros = vars(env.get_template("run/detail.html").module)
        reads = sum(1 for step in marks.steps if step.tool and step.tool.kind == "read")
        self._read_limit = min(limit, max(MIN_READ, READS_BUDGET // max(reads, 1)))
        self._markdown_left = MARKDOWN_BUDGET
        # Most of a run's steps have the same few facts.
        self._render_once = cache(self._render)

    def detail(self, step: Step, line: Line) -> Detail | None:
        """None where the step's line says it all."""
        has_remarks = self._has_remarks(step, line)
        if line.is_whole and not (has_remarks or step.notes or step.trace_id or step.span_id or step.secrets):
            return None
        remarks = self._render("remarks", self._marks, step) if has_remarks else ""
        prose = self._prose(step)
        diffs = self._diffs.of_step(step)
        blocks = self._blocks(step, line, has_prose=bool(prose))
        facts = self._facts(step)
        size = len(remarks) + len(prose) + len(facts) + sum(_length(pieces) for _, pieces in blocks)
        size += sum(_length(pieces) for diff in diffs for pieces in diff["lines"])
        return Detail(remarks, prose, diffs, blocks, facts, size)

    def html(self, detail: Detail) -> Markup:
        return Markup(self._render("detail", detail))

    def _render(self, macro: str, *arguments: object) -> str:
        return printable(self._macros[macro](*arguments))

    def _has_remarks(self, step: Step, line: Line) -> bool:
        call = step.tool
        is_incomplete = call is not None and (call.transcript_missing or (bool(call.edits) and call.status != "ok"))
        return bool(line.severity or line.tone) or step.id in self._marks.claims or is_incomplete

    def _prose(self, step: Step) -> str:
        if step.tool:
            plan = self._marks.plans.get(step.id)
            if plan is None or sum(len(todo.text) for todo in plan.todos) > self._limit:
                return ""
            return self._render("checklist", plan.todos)
        words = step.text if step.kind in ("prompt", "message") else None
        if not words or len(words) > min(self._limit, self._markdown_left) or not has_markdown(words):
            return ""
        self._markdown_left -= len(words)
        return markdown(words) or ""

    def _blocks(self, step: Step, line: Line, *, has_prose: bool) -> list[Block]:
        if step.tool:
            plan = self._marks.plans[step.id] if has_prose else None
            texts = [("words", step.text), *_call_texts(step.tool, plan)]
        else:
            texts = [("words", None if has_prose else step.text)]
        texts += [("note", note) for note in step.notes]
        # The repository has the rest of a file that was read.
        is_brief = line.kind == "read" and not line.tone
        return [
            _block(role, text.excerpt(words, self._read_limit, tail=False))
            if role == "output" and is_brief
            else _block(role, text.excerpt(words, self._limit))
            for role, words in texts
            if words
        ]

    def _facts(self, step: Step) -> str:
        call, risk = step.tool, self._marks.risks.get(step.id)
        return self._render_once(
            "facts",
            call and (call.name, call.exit_code, call.cwd),
            risk and (risk.level, risk.reason),
            step.secrets,
            step.trace_id,
            step.span_id,
        )


def _call_texts(call: ToolCall, shown_plan: Plan | None) -> list[tuple[str, str | None]]:
    if shown_plan:
        return [("input", shown_plan.explanation), ("output", call.output)]
    target = None if call.command or call.edits else call.target
    return [("command", call.command), ("input", target), ("input", call.arguments), ("output", call.output)]


def _block(role: str, part: text.Excerpt) -> Block:
    if not part.omitted:
        return role, _pieces(part.head)
    return role, [*_pieces(part.head), ("omitted", text.omission(part)), *_pieces(part.tail)]


def _pieces(output: str) -> list[Piece]:
    return [(style, printable(piece)) if style else printable(piece) for style, piece in coloured(output)]


def _length(pieces: list[Piece]) -> int:
    return sum([len(piece if isinstance(piece, str) else piece[1]) for piece in pieces])


def kept_in_page(details: dict[int, Detail], lines: list[Line], cited: list[int]) -> set[int]:
    """Cited steps first, then failures, prompts, messages and checks, the latest first."""
    if sum(detail.size for detail in details.values()) <= SMALL_RUN:
        return set(details)
    latest = lines[::-1]
    wanted = [
        *cited,
        *(line.number for line in latest if line.tone == "failed"),
        *(line.number for line in latest if line.kind in ("prompt", "message") or line.tone),
    ]
    return within_budget(details, wanted, PAGE_BUDGET)


def within_budget(details: dict[int, Detail], wanted: list[int], budget: int) -> set[int]:
    kept = set()
    for number in dict.fromkeys(wanted):
        if number in details and details[number].size <= budget:
            kept.add(number)
            budget -= details[number].size
    return kept

"""The one way from an item to runs. Nothing leaves here unredacted, and no item stops the others."""

from agentscope_site.model import Problem
from agentscope_site.readers.reading import Reading, read_item
from agentscope_site.redaction.redactor import Redactor
from agentscope_site.rendering.wording import clip
from agentscope_site.sources.items import Item

TITLE_LENGTH = 120


def load(item: Item, redactor: Redactor) -> Reading:
    try:
        reading = read_item(item)
        for run in reading.runs:
            run.source = item.label
            redactor.run(run)
            run.title = clip(run.title, TITLE_LENGTH)
    except OSError:
        raise  # an item's own are problems already, so this one is the computer's, and would hit every item
    except Exception as error:
        problem = Problem(path=item.label, message=f"could not be read: {crash_cause(error)}")
        reading = Reading(problems=[problem])
    reading.problems[:] = [redacted(problem, redactor) for problem in reading.problems]
    return reading


def redacted(problem: Problem, redactor: Redactor) -> Problem:
    return Problem(path=redactor.text(problem.path), line=problem.line, message=redactor.text(problem.message))


def crash_cause(error: Exception) -> str:
    """The error's own words could quote the trace before redaction, so only its type and place are given."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    place = error.__traceback__
    while place and place.tb_next:
        place = place.tb_next
    where = f" in {place.tb_frame.f_globals.get('__name__')}, line {place.tb_lineno}" if place else ""
    return type(error).__name__ + where

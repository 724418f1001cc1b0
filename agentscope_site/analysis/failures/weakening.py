"""An edit after which the tests prove less."""

from collections.abc import Sequence
from dataclasses import dataclass

from agentscope_site.analysis.changes.edits import Edit
from agentscope_site.analysis.terms import Moment
from agentscope_site.analysis.text import Text


@dataclass(frozen=True)
class Weakening:
    edit: Edit
    what: Text  # a clause: "`test_half` was skipped in `tests/test_price.py`"
    tests: Sequence[str]  # the names that it takes out of the run; none if they are not known
    failure: Moment | None  # when it had failed

"""What a rule returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from agentscope_site.analysis.terms import Moment
from agentscope_site.analysis.text import Text

# Changes that no test reached, or the check at a moment.
Cause = Literal["untested"] | Moment


@dataclass(frozen=True)
class Concern:
    headline: Text  # one sentence, which can stand alone as the run's verdict
    moments: Sequence[Moment]  # the most telling one first
    files: Sequence[str] = ()  # those that it is about; none if it is about the run as a whole
    detail: Text = field(default_factory=Text)
    softened: bool = False  # something speaks for the run, so it costs fewer points
    minor: bool = False  # it is a low finding, whatever its rule's severity
    causes: frozenset[Cause] = frozenset()  # of the concerns that share one, only the weightiest stops a reviewer
    weight: int = 0  # how many of its files matter

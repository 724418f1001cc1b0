"""What the user asked for in so many words. Doing that is not held against the agent."""

import re
from collections.abc import Iterator

from agentscope_site.analysis.commands.events import Said
from agentscope_site.analysis.commands.timeline import Timeline
from agentscope_site.analysis.terms import Moment, last_before

REMOVAL = r"\b(?:remov(?:e|ing)|delet(?:e|ing)|drop|rm|get rid of|wipe|nuke|clean ?(?:up|out))\b|删|移除|去掉|清理"
SKIPPING = r"\b(?:skip|disable|xfail|quarantine)\b|跳过|禁用"
# "Remove the import from src" does not ask for src to be removed.
_OTHER_PHRASE = re.compile(r" (?:from|in|inside|then|so|because|and (?:fix|make|update|run|add)) ")
_REFUSAL = re.compile(r"\b(?:not|never|without|no|avoid)\b|n['’]t\b|dont|不|别|禁止", re.IGNORECASE)
_ASSENT = re.compile(
    r"(?:(?:yes|yeah|yep|y|ok|okay|sure|please|(?:do|remove|delete|drop) (?:it|that|them)|go ahead|proceed"
    r"|ja|oui|s[ií]|sim|はい|お願いします|네|好的?|可以|是的)[\s,.!，。]{0,3}){1,3}",
    re.IGNORECASE,
)
_ANSWERED_YES = re.compile(r'"([^"]{1,1500})"="Yes\b')
_MAX_PROPOSAL = 1500


class Requests:
    def __init__(self, timeline: Timeline) -> None:
        self._prompts = sorted([*(_as_meant(prompt, timeline) for prompt in timeline.prompts), *_consents(timeline)])
        self._objects: dict[str, dict[str, Moment]] = {}  # for each action, what it was first asked of, and when

    def include(self, before: Moment, action: str, *things: str) -> bool:
        """Whether a sentence of an earlier prompt has the pattern `action`, done to one of `things` if any."""
        if action not in self._objects:
            latest_first = reversed(self._prompts)
            self._objects[action] = {each.lower(): at for at, text in latest_first for each in _objects(text, action)}
        return any(
            asked < before and (not things or any(_mentions(objects, thing.lower()) for thing in things))
            for objects, asked in self._objects[action].items()
        )


def _as_meant(prompt: Said, timeline: Timeline) -> Said:
    """To say yes to a proposal is to ask for it."""
    proposal = last_before(timeline.messages, prompt.at) if _ASSENT.fullmatch(prompt.text) else None
    return Said(prompt.at, proposal.text[-_MAX_PROPOSAL:]) if proposal else prompt


def _consents(timeline: Timeline) -> Iterator[Said]:
    """The questions that the agent asked through a tool, and that the user answered with a yes."""
    for step in timeline.steps:
        output = (step.tool.output or "") if step.tool and step.tool.name == "AskUserQuestion" else ""
        yield from (Said(timeline.moments[step.id], question) for question in _ANSWERED_YES.findall(output))


def _objects(prompt: str, action: str) -> Iterator[str]:
    for sentence in re.split(r"\n|(?<=[.!?;])\s|[。；]", prompt):
        verb = re.search(action, sentence, re.IGNORECASE)
        if verb and not _REFUSAL.search(sentence[: verb.start()]):
            # Chinese may put the object first.
            yield _OTHER_PHRASE.split(sentence[verb.end() :])[0] if verb[0].isascii() else sentence


def _mentions(sentence: str, thing: str) -> bool:
    held = len(thing) > 1 and thing in sentence
    return held and re.search(rf"(?<![a-z0-9]){re.escape(thing)}(?![a-z0-9])", sentence) is not None

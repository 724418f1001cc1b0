"""Works out each call's result from what a code-mode script printed."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from agentscope_site.readers.builder import joined
from agentscope_site.readers.decoding import embedded_object
from agentscope_site.readers.fields import Json, integer, label, text
from agentscope_site.readers.formats.codex.calls import Answer, failure_of
from agentscope_site.readers.formats.codex.scripts import Print, Script

_PRINTED_EXIT = re.compile(r"\b(?:exit|code|status|rc)(?:[ _]?code)?[=: ]{1,3}(-?\d{1,10})\b", re.IGNORECASE)
_PRINTED_SESSION = re.compile(r"\bsession(?:[ _]?id)?[=: ]{1,3}(\d{1,10})\b", re.IGNORECASE)

_Shown = list[tuple[str, frozenset[str]]]  # each printed text, and the fields of the result that it was made from


def answers(
    script: Script, blocks: list[str], wanted: Collection[int], *, completed: bool
) -> tuple[dict[int, Answer], list[str]]:
    """The answers to the `wanted` calls, and the blocks that belong to no single one. Nothing is guessed."""
    if len(script.calls) == len(wanted) == 1 and (script.calls[0].certain or all(each.calls for each in script.prints)):
        fields = frozenset().union(*(each.fields for each in script.prints))
        return ({0: _answer([(block, fields) for block in blocks])} if blocks else {}), []
    prints = [each for each in script.prints if each.certain]
    if len(prints) == len(script.prints) and not completed:
        prints = prints[: len(blocks)]
    # Each print is one block, unless Codex has joined them to cut them short.
    if len(prints) != len(blocks):
        return {}, blocks
    shown: dict[int, _Shown] = defaultdict(list)
    rest = []
    for whole in zip(prints, blocks, strict=True):
        for each, block in _split(*whole):
            if len(each.calls) == 1 and (place := min(each.calls)) in wanted:
                shown[place].append((block, each.fields))
            elif each.calls or not wanted:
                rest.append(block)
    return {place: _answer(texts) for place, texts in shown.items()}, rest


def _split(whole: Print, block: str) -> Iterator[tuple[Print, str]]:
    """The entries of an object that holds the results of several calls."""
    printed = embedded_object(block) if len(whole.calls) > 1 else {}
    if not printed or not printed.keys() <= whole.entries.keys():
        yield whole, block
        return
    for key, value in printed.items():
        entry = whole.entries[key]
        if entry.fields == {"exit_code"}:
            yield entry, json.dumps({"exit_code": value})
        else:
            yield entry, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _answer(shown: _Shown) -> Answer:
    """A script prints a result whole as JSON, or its output with whatever else it chooses."""
    facts: Json = {}
    outputs = []
    for block, fields in shown:
        if result := _result_in(block, fields):
            facts |= result
            outputs.append(text(result.get("output")))
            continue
        outputs.append(block)
        for name, pattern in (("exit_code", _PRINTED_EXIT), ("session_id", _PRINTED_SESSION)):
            if name in fields and (found := _at_an_end(pattern, block)):
                facts[name] = found
    exit_code, session = integer(facts.get("exit_code")), label(facts.get("session_id"))
    output = outputs[0] if len(outputs) == 1 else joined(*outputs)
    if exit_code is not None:
        return Answer(output, exit_code)
    # A script can catch a failure and print it.
    return Answer("" if output == "{}" else output, status=failure_of(output) or "ok", session=session)


def _result_in(block: str, fields: frozenset[str]) -> Json:
    """The result, or some of its fields, as JSON. Other JSON is what the command itself printed."""
    result = embedded_object(block)
    if "output" not in fields:
        after_a_heading = result or embedded_object(block.partition("\n")[2])
        if "chunk_id" in after_a_heading or "wall_time_seconds" in after_a_heading:
            return after_a_heading
    # A command that still runs has a session and no exit code.
    has_its_state = not fields.isdisjoint(result.keys() & {"exit_code", "session_id"})
    return result if has_its_state or result.keys() >= {"output", "exit_code"} else {}


def _at_an_end(pattern: re.Pattern[str], block: str) -> str | None:
    """The number on the first or last line, where a script puts it, unless the two lines disagree."""
    lines = (block.partition("\n")[0], block.rstrip().rpartition("\n")[2])
    numbers = {found[1] for line in lines if (found := pattern.search(line[:200]))}
    return numbers.pop() if len(numbers) == 1 else None

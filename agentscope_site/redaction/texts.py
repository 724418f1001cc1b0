"""Every free text of a run, with the context that it stands in."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from agentscope_site.model import FileEdit, Record, Step, ToolCall
from agentscope_site.redaction import contexts
from agentscope_site.redaction.contexts import Context, Syntax


@dataclass(frozen=True)
class TextField:
    step: Step | None
    record: Record
    name: str
    position: int | None  # in a list of texts

    def read(self) -> str:
        value = getattr(self.record, self.name)
        text: str = value if self.position is None else value[self.position]
        return text

    def write(self, text: str) -> None:
        if self.position is None:
            setattr(self.record, self.name, text)
        else:
            getattr(self.record, self.name)[self.position] = text

    def context(self) -> Context:
        match self.name, self.record:  # the name first: pydantic's `isinstance` is slow
            case ("text", Step(kind="prompt")) | ("title", _):
                return Context(Syntax.PROMPT)
            case "text", Step():
                return Context(Syntax.PROSE)
            case "diff", FileEdit(path=path):
                return contexts.of_file(path)
            case "command", ToolCall():
                return Context(Syntax.SHELL)
            case "output", ToolCall(command=str(command)):
                return contexts.of_output(command)
            case "output" | "arguments", ToolCall(kind="read" | "edit", target=str(path)):
                return contexts.of_file(path)
            case "arguments", ToolCall(kind="agent"):
                return Context(Syntax.PROSE)
        return Context()


def text_fields(record: Record, step: Step | None = None) -> Iterator[TextField]:
    step = record if isinstance(record, Step) else step
    free_text = _free_text_names(type(record))
    for name, value in vars(record).items():
        if not value:
            continue
        if name in free_text:
            for position in range(len(value)) if type(value) is list else (None,):
                yield TextField(step, record, name, position)
        elif type(value) is not str:
            for item in value if type(value) is list else (value,):
                if Record in type(item).__mro__:  # many times quicker than pydantic's `isinstance`
                    yield from text_fields(item, step)


@cache
def _free_text_names(record: type[Record]) -> frozenset[str]:
    """Found by type, so that a new field of the model is redacted without being listed."""
    fields = record.model_fields.items()
    return frozenset(
        name for name, field in fields if field.annotation in (str, str | None, list[str]) and not field.metadata
    )

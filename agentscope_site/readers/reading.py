"""Reads one item, whatever it holds."""

from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from agentscope_site.model import Problem, Run
from agentscope_site.readers import companions, harbor, registry, stored, strangers
from agentscope_site.readers.decoding import has_trace_suffix
from agentscope_site.readers.errors import PassedOver, TraceError
from agentscope_site.readers.trace import Ledger, Trace
from agentscope_site.sources.files import FILE_ERRORS, FileItem
from agentscope_site.sources.items import Item, SourceError


@dataclass
class Reading:
    runs: list[Run] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    # Why the file is skipped in silence.
    passed_over: str | None = None
    # Globs, relative to the file's folder, for every other file that the result depends on, present or absent.
    lookups: list[str] = field(default_factory=list)


def read_trace(path: Path, named: bool = False) -> Reading:
    """The runs in a file, or why there are none. A file that the user `named` is never passed over."""
    return read_item(FileItem.at(path, named=named))


def read_item(item: Item) -> Reading:
    path, named = item.path, item.named
    reading = Reading()
    ledger = Ledger(path.parent)
    try:
        if isinstance(item, FileItem) and path.exists() and not path.is_file():
            raise PassedOver("not a regular file")
        if path.suffix == stored.REVIEW_SUFFIX:
            raise PassedOver("a pull request's stored review")
        if not named and companions.is_copy(path):
            raise PassedOver("a copy that an agent keeps beside its trace")
        reading.runs = _runs(Trace(item, ledger=ledger))
    except PassedOver as reason:
        if named:
            ledger.errors.append(TraceError(f"the file holds no run: it is {reason}"))
        elif not ledger.errors:
            reading.passed_over = str(reason)
    except TraceError as error:
        ledger.errors.append(error)
    except SourceError as error:
        ledger.errors.append(TraceError(str(error)))
    except FILE_ERRORS as error:
        cause = getattr(error, "strerror", None) or "its compressed data is cut short or damaged"
        ledger.errors.append(TraceError(f"the file cannot be read: {cause}"))
    except RecursionError:
        ledger.errors.append(TraceError("the file's JSON is nested too deeply"))
    except ValidationError as error:
        ledger.errors.append(
            TraceError(f"the run's field {error.errors()[0]['loc'][0]} has a value that cannot be used")
        )
    reading.problems = [Problem(path=item.label, line=error.line, message=error.message) for error in ledger.errors]
    reading.lookups = list(ledger.lookups)
    return reading


def _runs(trace: Trace) -> list[Run]:
    refusal = strangers.refusal(trace)
    runs = None if refusal else _built_in(registry.EXACT, trace)
    if runs is None:
        runs = _third_party(trace)
    if runs is None and refusal:
        raise refusal
    owner = companions.owner_of(trace) if runs is None else None
    if runs is None and (trace.named or not owner):
        runs = _built_in(registry.LOOSE, trace)
    if runs is None and owner:
        raise PassedOver(f"a companion file of {owner}")
    if runs is None:
        raise _unrecognised(trace)
    if not runs and not trace.ledger.errors:
        raise trace.scanner.first_error or TraceError("the file is in a known format, but holds no steps")
    harbor.add_trial_facts(trace, runs)
    for run in runs:
        trace.item.complete(run)
    return runs


def _built_in(modules: tuple[str, ...], trace: Trace) -> list[Run] | None:
    readers = registry.built_in(modules) if trace.head else ()
    reader = next((reader for reader in readers if reader.recognise(trace)), None)
    return [run for run in reader.read(trace) if run.steps or run.format == stored.REMOVED] if reader else None


def _third_party(trace: Trace) -> list[Run] | None:
    for entry in registry.installed():
        try:
            reader = entry.load()
            if reader.recognise(trace):
                # Assignments to a model are not checked, so the run is checked whole.
                written = (run.model_dump_json(warnings=False) for run in reader.read(trace) if run.steps)
                return [Run.model_validate_json(run) for run in written]
        except TraceError:
            raise
        except Exception as error:  # The boundary with other people's code. Its message could quote the trace.
            trace.problem(f'the reader "{entry.name}" ({entry.value}) failed with {type(error).__name__}')
    return None


def _unrecognised(trace: Trace) -> Exception:
    scanner = trace.scanner
    if not (trace.head or scanner.notices or scanner.first_error or scanner.leading_lines):
        return PassedOver("empty")
    if not has_trace_suffix(trace.path) and scanner.leading_lines >= max(len(trace.head), 1):
        return PassedOver("not JSON")
    if scanner.first_error:
        return scanner.first_error
    return TraceError(f"the file is {'JSON, but ' if trace.head else ''}in no known trace format")

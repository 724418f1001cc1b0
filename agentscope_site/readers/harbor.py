"""A Harbor trial's folder: the verdict lies beside the run, and the run is often there several times."""

from agentscope_site.model import Benchmark, Run
from agentscope_site.readers.fields import Json, dig, mapping, number, text
from agentscope_site.readers.trace import Trace

_TRIAL_FOLDERS = ("agent", "verifier", "artifacts")
_DEEPEST = 7
# Their conversion to ATIF does not keep the id of the native log.
_FORMATS_WITHOUT_SESSION_ID = ("mini-swe-agent", "swe-agent", "openhands")


def is_trial_file(trace: Trace) -> bool:
    """Whether a file that is no trace belongs to a trial or a job."""
    if trace.path.name.startswith("trajectory") and trace.scanner.first_error:
        return False
    if trace.head and {"trial_name", "n_total_trials", "jobs_dir"} & trace.head[0].keys():
        return True
    root = "" if trace.path.name == "lock.json" else _trial_root(trace)
    return root is not None and bool(_trial(trace, root) or "jobs_dir" in trace.document(f"{root}config.json"))


def add_trial_facts(trace: Trace, runs: list[Run]) -> None:
    root = _trial_root(trace)
    if root is None or not (trial := _trial(trace, root)):
        return
    for run in runs:
        run.benchmark = run.benchmark or _verdict(trace, root, trial)
    if len(runs) == 1 and runs[0].format in _FORMATS_WITHOUT_SESSION_ID:
        # Imported here, since it brings in the other agents' readers.
        from agentscope_site.readers.formats.atif.reader import run_id, trajectory_of

        converted = trajectory_of(trace.document(f"{root}agent/trajectory.json"))
        runs[0].aliases += [run_id(converted)] if converted else []


def _trial_root(trace: Trace) -> str | None:
    """The way up to the folder that would be the trial's."""
    folders = trace.path.resolve().parents[:_DEEPEST]
    return next(("../" * up for up, folder in enumerate(folders, 1) if folder.name in _TRIAL_FOLDERS), None)


def _trial(trace: Trace, root: str) -> Json:
    """The trial's result or, while it is running, its configuration."""
    documents = (trace.document(f"{root}{name}") for name in ("result.json", "config.json"))
    return next((document for document in documents if "trial_name" in document), {})


def _verdict(trace: Trace, root: str, trial: Json) -> Benchmark | None:
    given = mapping(dig(trial, "verifier_result", "rewards")) or trace.document(f"{root}verifier/reward.json")
    rewards = {name: found for name, value in given.items() if (found := number(value)) is not None}
    exception = text(dig(trial, "exception_info", "exception_type"))
    if not rewards and not exception:
        return None
    reward = rewards.pop("reward" if "reward" in rewards or len(rewards) != 1 else next(iter(rewards)), None)
    detail = ", ".join(filter(None, [exception, *(f"{name} {value:g}" for name, value in rewards.items())]))
    return Benchmark(name=text(trial.get("task_name")) or "Harbor", reward=reward, detail=detail or None)

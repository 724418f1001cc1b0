"""Runs jobs on all cores. Each worker has one job at a time, so a death is traced to the job that caused it."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

MOST_WORKERS = 8


@dataclass(frozen=True)
class Crash:
    cause: str


def run_jobs(work: Callable[[Job], Result], jobs: Sequence[Job], *, here: bool) -> Iterator[tuple[Job, Result | Crash]]:
    """Yields each job with its result, as they finish. `here` spares small batches the start of a worker.

    An OSError, such as a full disk, is no fault of one job, and is raised.
    """
    if here:
        yield from ((job, _attempt(work, job)) for job in jobs)
        return
    pending = list(reversed(jobs))
    busy: dict[Any, tuple[_Worker, Job]] = {}

    def assign(worker: _Worker) -> None:
        job = pending.pop()
        busy[worker.pipe] = worker, job
        worker.pipe.send(job)

    try:
        while pending or busy:
            while pending and len(busy) < min(_cores(), MOST_WORKERS):
                assign(_Worker(work))
            for pipe in wait(list(busy)):
                worker, job = busy.pop(pipe)
                try:
                    result = worker.pipe.recv()
                except (EOFError, OSError):
                    worker.process.join()
                    result = Crash(f"its worker died with exit code {worker.process.exitcode}, perhaps out of memory")
                if isinstance(result, OSError):
                    worker.stop()
                    raise result
                if pending and worker.process.is_alive():
                    assign(worker)
                else:
                    worker.stop()
                yield job, result
    finally:
        for worker, _ in busy.values():
            worker.stop()


class _Worker:
    def __init__(self, work: Callable[[Any], object]) -> None:
        # A fork starts at once, but is safe only without threads, and `mkdocs serve` has some.
        can_fork = sys.platform == "linux" and threading.active_count() == 1
        context: Any = multiprocessing.get_context("fork" if can_fork else "spawn")
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(work, far_end), daemon=True)
        self.process.start()
        far_end.close()

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


def _serve(work: Callable[[Any], object], pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    # Parsing makes many objects and few cycles, so the default collections would mostly be wasted.
    gc.freeze()
    gc.set_threshold(100_000)
    parent = os.getppid()
    while os.getppid() == parent:  # a killed build leaves no worker behind
        if pipe.poll(1):
            job = pipe.recv()
            try:
                pipe.send(_attempt(work, job))
            except OSError as error:
                pipe.send(error)


def _attempt(work: Callable[[Job], Result], job: Job) -> Result | Crash:
    try:
        return work(job)
    except OSError:
        raise
    except Exception as error:  # one file must never stop the rest
        # The error's own words could quote the trace before redaction, so only its type and place are given.
        place = error.__traceback__
        while place and place.tb_next:
            place = place.tb_next
        where = f" in {place.tb_frame.f_globals.get('__name__')}, line {place.tb_lineno}" if place else ""
        return Crash(type(error).__name__ + where)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

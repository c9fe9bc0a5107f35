"""Rounds in other processes, such as a Dask cluster's. Each worker gets the problem once, and keeps it.

A job refers to the problem's arrays and plans. Those are all in the memo of the pickler that packed the
problem, so a job's pickle names each by its place in that memo.
"""

import io
import pickle
import secrets
from typing import Any

from mrem.jobs import Flag, map_jobs
from mrem.search.job import Budget, Job
from mrem.search.protocols import Task

ROUND_SECONDS = 0.5  # A running task cannot be stopped, so limits act only between rounds.
KEPT_PROBLEMS = 4

_held: dict[str, "Shared"] = {}  # In a worker: its latest problems.


class Shared:
    """The objects that both sides have."""

    def __init__(self, objects: dict[int, Any]) -> None:
        self.objects, self.places = objects, {id(value): place for place, value in objects.items()}

    def pack(self, job: Job) -> bytes:
        file, places = io.BytesIO(), self.places

        class Pickler(pickle.Pickler):
            def persistent_id(self, value: Any) -> int | None:
                return places.get(id(value))

        Pickler(file).dump(job)
        return file.getvalue()

    def unpack(self, packed: bytes) -> Job:
        objects = self.objects

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, place: int) -> Any:
                return objects[place]

        return Unpickler(io.BytesIO(packed)).load()


class Workers:
    def __init__(self, task: Task) -> None:
        import cloudpickle  # A metric may be a lambda.

        file = io.BytesIO()
        pickler = cloudpickle.Pickler(file, 4)
        pickler.dump(task)
        self.problem, self.token, self.sent = file.getvalue(), secrets.token_hex(16), False
        self.shared = Shared(dict(pickler.memo.copy().values()))

    def run_round(self, jobs: list[Job], budget: Budget, elapsed: float) -> list[Job]:
        calls = [(self.token, self.shared.pack(job), budget, elapsed) for job in jobs]
        problem, self.sent = None if self.sent else self.problem, True
        answers = _run_rounds([(problem, *call) for call in calls])
        if missed := [i for i, answer in enumerate(answers) if answer is None]:  # A new worker took these.
            again = _run_rounds([(self.problem, *calls[i]) for i in missed])
            for i, answer in zip(missed, again, strict=True):
                answers[i] = answer
        return [self.shared.unpack(answer) for answer in answers if answer]


def _run_rounds(calls: list[Any]) -> list[bytes | None]:
    return map_jobs(_run_round, calls, max(len(calls), 2), Flag())


def _run_round(call: tuple[bytes | None, str, bytes, Budget, float]) -> bytes | None:
    problem, token, packed, budget, elapsed = call
    shared = _held.get(token)
    if shared is None:
        if problem is None:
            return None
        unpickler = pickle.Unpickler(io.BytesIO(problem))
        unpickler.load()
        shared = _held[token] = Shared(dict(unpickler.memo.copy()))
        for old in list(_held)[:-KEPT_PROBLEMS]:
            _held.pop(old, None)
    return shared.pack(shared.unpack(packed).run_round(budget, elapsed, Flag(), ROUND_SECONDS))

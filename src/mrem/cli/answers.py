"""Answers as text and JSON, and back again for `--start`."""

import json
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from mrem.io.text import Source, Table
from mrem.search.result import Result


@dataclass(frozen=True)
class Labels:
    """How a command speaks of its problem."""

    objective: str
    neuron: str
    state: str
    first: int  # The input file's number for the first neuron.
    count: int
    values: int  # States run from 0 to values − 1.
    optimum: float | None = None


STOPS = {
    "time": "stopped at the time limit",
    "sweeps": "stopped at the default budget; --time searches for longer",
    "target": "reached the target",
    "optimal": "proven optimal",
    "interrupted": "interrupted",
}


def summary(result: Result, labels: Labels) -> str:
    lines = [
        f"{labels.objective} {result.objective:.15g}",
        f"{labels.count} {labels.neuron}s, {result.seconds:.3g} s, {result.method}, seed {result.seed}: "
        f"{STOPS[result.stop]}",
    ]
    if labels.optimum is not None:
        verdict = "reached" if result.objective == labels.optimum else "not reached"
        lines.append(f"The known optimum is {labels.optimum:.15g}: {verdict}.")
    elif labels.count <= 40:
        lines.append(f"{labels.state}s: {' '.join(map(str, result.solution.tolist()))}")
    return "\n".join(lines)


def as_json(result: Result) -> str:
    values = {field.name: getattr(result, field.name) for field in fields(result) if field.name[0] != "_"}
    return json.dumps(values | {"solution": result.solution.tolist()})


def as_text(result: Result, labels: Labels) -> str:
    rows = (f"{neuron} {state}\n" for neuron, state in enumerate(result.solution.tolist(), labels.first))
    return f"# {labels.objective} {result.objective:.15g}\n# {labels.neuron} {labels.state}\n{''.join(rows)}"


def read_start(path: Path, labels: Labels) -> Any:
    """The solution in an earlier output, of either kind."""
    source = Source(path)
    if source.raw.lstrip().startswith("{"):
        try:
            return json.loads(source.raw)["solution"]
        except (ValueError, KeyError, RecursionError) as error:
            source.fail(
                getattr(error, "lineno", 1), "this is not JSON with a 'solution'; pass an earlier output"
            )
    table = Table(source, None, f"{labels.neuron} {labels.state}", (2,))
    neurons = table.indices(0, labels.first, labels.count, labels.neuron)
    solution = np.full(labels.count, -1)
    solution[neurons] = states = table.indices(1, 0, labels.values, labels.state)
    table.check(solution[neurons] == states, f"this {labels.neuron} comes again with another {labels.state}")
    if (solution < 0).any():
        source.fail(
            None, f"{labels.neuron} {solution.argmin() + labels.first} is missing; pass an earlier output"
        )
    return solution

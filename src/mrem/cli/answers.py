"""Answers as text, JSON and pictures, and back again for `--start`."""

import json
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

import mrem
from mrem.io.numbers import Table
from mrem.io.text import Source
from mrem.search.result import Result

SHORT = 40  # Solutions up to this size are printed.
STOPS = {
    "time": "stopped at the time limit",
    "sweeps": "stopped at the default budget; --time searches for longer",
    "target": "reached the target",
    "optimal": "proven optimal",
    "interrupted": "interrupted",
}


@dataclass(frozen=True)
class Answers:
    """How a command writes a solution that gives each neuron a numbered state."""

    objective: str
    neuron: str
    state: str
    neurons: range  # As the input file numbers them.
    states: range

    def summary(self, result: Result) -> str:
        return "\n".join(
            [
                f"{self.objective} {result.objective:.15g}",
                f"size {len(self.neurons)}, {result.seconds:.3g} s, {result.method}, seed {result.seed}: "
                f"{STOPS[result.stop]}",
                *self.reading(),
                *self.details(result),
            ]
        )

    def reading(self) -> list[str]:
        """How the input was understood, where there was a choice."""
        return []

    def details(self, result: Result) -> list[str]:
        if len(self.neurons) > SHORT:
            return []
        return [f"{self.state}s: {' '.join(map(str, result.solution + self.states.start))}"]

    def failure(self, result: Result) -> str | None:
        """What is wrong with an answer, if anything is."""
        return None

    def as_text(self, result: Result, suffix: str) -> str:
        rows = zip(self.neurons, (result.solution + self.states.start).tolist(), strict=True)
        body = "".join(f"{neuron} {state}\n" for neuron, state in rows)
        return f"# {self.objective} {result.objective:.15g}\n# {self.neuron} {self.state}\n{body}"

    def from_text(self, source: Source) -> Any:
        table = Table(source, None, f"{self.neuron} {self.state}", (2,))
        neurons = table.indices(0, self.neurons.start, len(self.neurons), self.neuron)
        solution = np.full(len(self.neurons), -1)
        solution[neurons] = states = table.indices(1, self.states.start, len(self.states), self.state)
        table.check(solution[neurons] == states, f"this {self.neuron} comes again with another {self.state}")
        if (solution < 0).any():
            source.fail(
                None, f"{self.neuron} {self.neurons[solution.argmin()]} is missing; pass an earlier output"
            )
        return solution

    def draw(self, result: Result) -> Any:
        ax = mrem.plot.history(result)
        ax.set_ylabel(self.objective)
        return ax


class ConflictAnswers(Answers):
    """For an objective that counts conflicts, of which a valid answer has none."""

    def failure(self, result: Result) -> str | None:
        if not result.objective:
            return None
        return (
            f"conflicts remain; {'no answer has fewer' if result.stop == 'optimal' else 'allow more --time'}."
        )


def as_json(result: Result) -> str:
    values = {field.name: getattr(result, field.name) for field in fields(result) if field.name[0] != "_"}
    return json.dumps(values | {"solution": result.solution.tolist()})


def read_start(path: Path, answers: Answers) -> Any:
    """The solution in an earlier output, of any kind."""
    source = Source(path)
    if not source.raw.lstrip().startswith("{"):
        return answers.from_text(source)
    try:
        return json.loads(source.raw)["solution"]
    except (ValueError, KeyError, RecursionError) as error:
        source.fail(getattr(error, "lineno", 1), "this is not JSON with a 'solution'; pass an earlier output")

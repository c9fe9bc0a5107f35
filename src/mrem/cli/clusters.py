"""How `mrem cluster` writes its labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import mrem
from mrem.checks import Floats
from mrem.cli.answers import Answers
from mrem.cli.spreadsheet import as_csv
from mrem.io.points import Points
from mrem.io.sheet import Sheet
from mrem.io.text import Source
from mrem.search.result import Result


@dataclass(frozen=True)
class ClusterAnswers(Answers):
    points: Points
    values: Floats  # As they were clustered.

    def reading(self) -> list[str]:
        return [self.points.reading]

    def details(self, result: Result) -> list[str]:
        return [
            f"cluster sizes: {' '.join(map(str, np.bincount(result.solution, minlength=len(self.states))))}"
        ]

    def as_text(self, result: Result, suffix: str) -> str:
        sheet = self.points.sheet
        rows = ((*row.cells, label) for row, label in zip(sheet.rows, result.solution.tolist(), strict=True))
        header, title = sheet.titles(), "cluster"
        while title in header:
            title = f"new {title}"
        return as_csv([(*header, title), *rows], sheet.delimiter)

    def from_text(self, source: Source) -> Any:
        sheet = Sheet(source, header=True)
        if not (sheet.header or [""])[-1].endswith("cluster"):
            source.fail(1, "its last column is not headed 'cluster'; pass an earlier output")
        return sheet.numbers([sheet.width - 1])[:, 0]

    def draw(self, result: Result) -> Any:
        names = [title.strip("'") for title in self.points.columns]
        return mrem.plot.clusters(self.values, result.solution, features=names)


def standardized(values: Floats) -> Floats:
    spreads = values.std(axis=0)
    return (values - values.mean(axis=0)) / np.where(np.ptp(values, axis=0) > 0, spreads, np.inf)

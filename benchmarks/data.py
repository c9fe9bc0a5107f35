"""The public benchmark files, which MREM_DATA points to, and their records."""

import csv
import os
from pathlib import Path


def folder(name: str) -> Path:
    if "MREM_DATA" not in os.environ:
        raise SystemExit("Set MREM_DATA to the folder of benchmark files; see docs/benchmarks.md.")
    return Path(os.environ["MREM_DATA"]) / name


def records(name: str, table: str = "best_known.csv") -> dict[Path, float]:
    """Each file's best known value."""
    with (folder(name) / table).open() as file:
        return {folder(name) / row["file"]: float(row["value"]) for row in csv.DictReader(file)}

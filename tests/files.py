import csv


def records(folder):
    """The best known value of each public file."""
    with (folder / "best_known.csv").open() as file:
        return {folder / row["file"]: float(row["value"]) for row in csv.DictReader(file)}

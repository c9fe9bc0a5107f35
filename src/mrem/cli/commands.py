"""The commands, and how their errors reach the shell."""

import sys
from pathlib import Path
from typing import Any, NoReturn

import click

import mrem
from mrem.cli.answers import Labels
from mrem.cli.demo import planted_cut
from mrem.cli.solving import search_options, solve_and_report
from mrem.cpu import INSTRUCTION_SET

input_file = click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(mrem.__version__, message=f"mrem %(version)s ({INSTRUCTION_SET})")
def cli() -> None:
    """Solve hard combinatorial problems with many-valued Hopfield networks."""


@cli.command()
@input_file
@click.option("-k", type=click.IntRange(min=2), default=2, show_default=True, help="The number of sides.")
@search_options
def maxcut(file: Path, k: int, **options: Any) -> int:
    """Find a maximum cut of a Gset, DIMACS or Matrix Market graph."""
    problem = mrem.problems.MaxCut(mrem.io.read_graph(file), k)
    labels = Labels("cut", "node", "side", first=1, count=len(problem.task.neurons), values=k)
    return solve_and_report(problem, labels, file, **options)


@cli.command()
@input_file
@click.option("--maximize", is_flag=True, help="Maximise instead. No QUBO format states its sense.")
@click.option("--problem", "number", type=click.IntRange(min=1), help="Which problem of an OR-Library file.")
@search_options
def qubo(file: Path, maximize: bool, number: int | None, **options: Any) -> int:
    """Minimise a QUBO from a qbsolv, Biq Mac or OR-Library file."""
    problem = mrem.io.read_qubo(file, maximize, problem=number)
    names = problem.task.neurons.values
    labels = Labels(
        "maximum" if maximize else "minimum", "variable", "value", names[0] if names else 0, len(names), 2
    )
    return solve_and_report(problem, labels, file, **options)


@cli.command()
@search_options
def demo(**options: Any) -> int:
    """Solve a generated max-cut problem whose optimum is known."""
    graph, optimum = planted_cut(options["seed"] or 0)
    n = graph.shape[0]
    if options["target"] is None:
        options["target"] = optimum
    options["time_limit"] = options["time_limit"] or 60
    click.echo(
        f"A frustrated graph of {n} nodes and {graph.nnz // 2} edges, with a planted cut.",
        err=options["as_json"],
    )
    labels = Labels("cut", "node", "side", first=1, count=n, values=2, optimum=optimum)
    return solve_and_report(mrem.problems.MaxCut(graph), labels, None, **options)


def main(arguments: list[str] | None = None) -> NoReturn:
    """Exit with 0 on success, 1 without a valid answer, 2 on bad input and 130 on Ctrl-C."""
    try:
        sys.exit(cli.main(arguments, "mrem", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message(), err=True)
        sys.exit(2)
    except click.Abort:
        _exit(130, "interrupted before there was an answer.")
    except click.ClickException as error:
        _exit(2, error.format_message())
    except mrem.Infeasible as error:
        _exit(1, str(error))
    except (ValueError, OSError, ModuleNotFoundError) as error:
        _exit(2, str(error))
    except MemoryError:
        _exit(2, "the problem does not fit in this machine's memory.")


def _exit(code: int, message: str) -> NoReturn:
    click.echo(f"mrem: {' '.join(message.splitlines())}", err=True)
    sys.exit(code)

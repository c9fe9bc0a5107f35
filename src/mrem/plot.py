"""Plots, on matplotlib. Each function takes `ax`, or makes a figure, and returns the axes."""

from mrem.extras import needs
from mrem.search.result import Result

with needs("plot"):
    from matplotlib import pyplot
    from matplotlib.axes import Axes


def history(result: Result, *, ax: Axes | None = None) -> Axes:
    """Plot the best objective of a search against time.

    >>> history(mrem.solve(mrem.problems.Qubo([[-1]]))).get_xlabel()
    'seconds'
    """
    ax = _axes(ax)
    seconds, objectives = zip(*result.history, (result.seconds, result.objective), strict=True)
    ax.step(seconds, objectives, where="post", marker=".", markevery=slice(None, -1))
    ax.set(xscale="log", xlabel="seconds", ylabel="best objective")
    return ax


def _axes(ax: Axes | None) -> Axes:
    return pyplot.subplots(layout="constrained")[1] if ax is None else ax

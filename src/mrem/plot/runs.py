"""Plots of runs and searches."""

from typing import Any

import numpy as np

from mrem.models import ContinuousRun
from mrem.network import Run, Runs
from mrem.plot.canvas import Axes, MaxNLocator, axes_or_new, panels
from mrem.search.result import Result


def history(result: Result, *, ax: Axes | None = None) -> Axes:
    """Plot the best objective of a search against time.

    >>> history(mrem.solve(mrem.problems.Qubo([[-1]]))).get_xlabel()
    'seconds'
    """
    ax = axes_or_new(ax)
    seconds, objectives = zip(*result.history, (result.seconds, result.objective), strict=True)
    ax.step(seconds, objectives, where="post", marker=".", markevery=slice(None, -1))
    ax.set(xscale="log", xlabel="seconds", ylabel="best objective")
    return ax


def energy(run: Run | Runs | ContinuousRun | Result, *, ax: Axes | None = None) -> Axes:
    """Plot the energy of a traced run against its steps, or against time if it is continuous or a search.

    >>> energy(mrem.models.potts([[0, 1], [1, 0]], 3).run(trace=True)).get_xlabel()
    'step'
    """
    if isinstance(run, Result):
        return history(run, ax=ax)
    if run.energies is None:
        raise ValueError("run has no energies; make it with trace=True.")
    ax = axes_or_new(ax)
    if isinstance(run, ContinuousRun):
        ax.plot(np.asarray(run.times), run.energies)
        ax.set(xlabel="time", ylabel="energy")
        return ax
    style: dict[str, Any] = {"color": "C0", "alpha": (len(run) or 1) ** -0.4} if isinstance(run, Runs) else {}
    ax.plot(run.energies.T, drawstyle="steps-post", **style)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    ax.set(xlabel="step", ylabel="energy")
    return ax


def run_histograms(runs: Runs, *, ax: Axes | None = None) -> Axes:
    """Show how the final energy, and the step that reached it, vary over many runs."""
    ax = axes_or_new(ax, (9, 3.6))
    shown = {
        "final energy": runs.energy[np.isfinite(runs.energy)],
        "step of the last change": runs.last_change,
    }
    for panel, (label, values) in zip(panels(ax, 2, gap=0.1), shown.items(), strict=True):
        panel.hist(values, 30 if len(values) and np.ptp(values) > 1e-9 * np.abs(values).max() else 1)
        panel.set(xlabel=label, ylabel="runs")
    return ax


def run_scatter(runs: Runs, *, ax: Axes | None = None) -> Axes:
    """Plot each run's final energy against the step that reached it."""
    ax = axes_or_new(ax)
    ax.plot(runs.last_change, runs.energy, ".", alpha=0.4)
    ax.set(xlabel="step of the last change", ylabel="final energy")
    return ax

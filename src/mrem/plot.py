"""Plots, on matplotlib. Each function takes `ax`, or makes a figure, and returns the axes."""

from typing import Any

import numpy as np

from mrem.checks import Floats, check_shape, real_array
from mrem.extras import needs
from mrem.models import ContinuousRun, TankRun
from mrem.models.patterns import as_array, spell
from mrem.network import Run, Runs
from mrem.network.names import sorted_names
from mrem.problems import Tsp
from mrem.search.result import Result

with needs("plot"):
    from matplotlib import pyplot
    from matplotlib.axes import Axes
    from matplotlib.ticker import MaxNLocator

MAX_LABELS = 400  # More entries or cities than this get no text of their own.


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


def energy(run: Run | Runs | ContinuousRun | Result, *, ax: Axes | None = None) -> Axes:
    """Plot the energy of a traced run against its steps, or against time if it is continuous or a search.

    >>> energy(mrem.models.potts([[0, 1], [1, 0]], 3).run(trace=True)).get_xlabel()
    'step'
    """
    if isinstance(run, Result):
        return history(run, ax=ax)
    if run.energies is None:
        raise ValueError("run has no energies; make it with trace=True.")
    ax = _axes(ax)
    if isinstance(run, ContinuousRun):
        ax.plot(np.asarray(run.times), run.energies)
        ax.set(xlabel="time", ylabel="energy")
        return ax
    style: dict[str, Any] = {"color": "C0", "alpha": (len(run) or 1) ** -0.4} if isinstance(run, Runs) else {}
    ax.plot(run.energies.T, drawstyle="steps-post", **style)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    ax.set(xlabel="step", ylabel="energy")
    return ax


def recall(cue: Any, result: Any, pattern: Any = None, *, known: Any = None, ax: Axes | None = None) -> Axes:
    """Show a cue, what a `Memory` recalled, and the stored pattern, side by side.

    They are words, vectors, grey pictures or (rows, columns, 3) colour pictures. Entries of the cue that
    are not `known` are left blank.

    >>> [panel.get_title() for panel in recall("cot", "cat").child_axes]
    ['cue', 'result']
    """
    given = {"cue": cue, "result": result} | ({} if pattern is None else {"stored": pattern})
    arrays = [
        spell(name, np.array(v)) if isinstance(v, str) else as_array(name, v) for name, v in given.items()
    ]
    shape = arrays[1].shape
    if not (len(shape) in (1, 2) or shape[2:] == (3,)):
        raise ValueError(f"result has shape {shape}; pass one word, vector or picture.")
    for name, array in zip(given, arrays, strict=True):
        check_shape(name, array, shape, "like the result")
    stack = np.stack(arrays, dtype=object)
    hidden = np.zeros(stack.shape, bool)
    hidden[0] = False if known is None else ~np.asarray(known, bool)
    states = sorted_names("states", stack[~hidden].tolist())
    numeric = arrays[1].dtype.kind in "biuf"
    shades = np.full(stack.shape, np.nan)
    shades[~hidden] = stack[~hidden] if numeric else states.codes(stack[~hidden])
    shades = (shades - np.nanmin(shades)) / (np.nanmax(shades) - np.nanmin(shades) or 1)
    colours = pyplot.get_cmap("gray" if numeric else "Pastel1").with_extremes(bad="lightsteelblue")
    ax = _axes(ax, (9, 3.3))
    for panel, title, picture, values in zip(_panels(ax, len(given)), given, shades, stack, strict=True):
        panel.imshow(np.atleast_2d(picture), cmap=colours, vmin=0, vmax=1, interpolation="nearest")
        panel.set(title=title, xticks=[], yticks=[])
        if not numeric and picture.size <= MAX_LABELS:
            for row, column in np.argwhere(~np.isnan(np.atleast_2d(picture))):
                text = str(np.atleast_2d(values)[row, column])
                panel.text(column, row, text, ha="center", va="center", parse_math=False)
    return ax


def tank(run: TankRun, points: Any = None, *, ax: Axes | None = None) -> Axes:
    """Show a Hopfield–Tank run's outputs beside its tour. Without `points`, the cities stand on a circle.

    >>> tank(mrem.models.hopfield_tank(1 - np.eye(3), seed=0)).child_axes[1].get_title()
    'length 3'
    """
    n = len(run.outputs)
    angles = np.arange(n) * 2 * np.pi / n
    xy = np.column_stack([np.sin(angles), np.cos(angles)]) if points is None else real_array("points", points)
    check_shape("points", xy, (n, 2), "x and y for each city")
    ax = _axes(ax, (9, 4.4))
    matrix, plane = _panels(ax, 2, gap=0.1)
    matrix.imshow(run.outputs, cmap="Greys", vmin=0, vmax=1)
    matrix.set(title="outputs", xlabel="position", ylabel="city")
    for axis in (matrix.xaxis, matrix.yaxis):
        axis.set_major_locator(MaxNLocator("auto", integer=True))
    _draw_route(plane, xy, [] if run.tour is None else [*run.tour, run.tour[0]], range(n))
    plane.set_title(f"length {run.length:.6g}" if run.valid else "not a valid tour")
    return ax


def tour(problem: Tsp, solution: Any, *, ax: Axes | None = None) -> Axes:
    """Draw a tour, or an open path, on the first two coordinates of its cities.

    >>> tour(mrem.problems.Tsp.from_points([[0, 0], [3, 4]]), [0, 1]).get_title()
    'length 10'
    """
    if problem.points is None:
        raise ValueError("problem has no coordinates to draw; set its points to an n×2 array.")
    route, xy = problem.task.encode(solution, "solution"), np.pad(problem.points, ((0, 0), (0, 1)))[:, :2]
    ax = _axes(ax, (7, 6))
    _draw_route(ax, xy, route if problem.ends else np.append(route, route[:1]), problem.task.neurons.values)
    ax.set_title(f"length {problem.objective(route):.10g}")
    if problem.task.cities.formula in ("geo", "great_circle") and len(xy):
        ax.set(xlabel="longitude", ylabel="latitude")
        ax.set_aspect(1 / max(np.cos(np.radians(xy[:, 1].mean())), 0.2), "datalim")
    return ax


def _draw_route(ax: Axes, xy: Floats, route: Any, names: Any) -> None:
    few = len(xy) <= MAX_LABELS // 8
    ax.plot(*xy[route].T, linewidth=1.5 if few else 0.6)
    ax.plot(*xy.T, "o", color="black", markersize=min(4, 60 / (len(xy) + 1) ** 0.5))
    for name, point in zip(names, xy, strict=True) if few else ():
        ax.annotate(str(name), point, (4, 4), textcoords="offset points", fontsize="small", parse_math=False)
    ax.margins(0.08)
    ax.set_aspect("equal", "datalim")


def _axes(ax: Axes | None, size: tuple[float, float] | None = None) -> Axes:
    return pyplot.subplots(figsize=size, layout="constrained")[1] if ax is None else ax


def _panels(ax: Axes, count: int, gap: float = 0.03) -> list[Axes]:
    """Axes side by side, inside `ax`."""
    ax.set_axis_off()
    width = (1 + gap) / count
    return [ax.inset_axes((i * width, 0, width - gap, 1)) for i in range(count)]

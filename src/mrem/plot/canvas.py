"""What all plots share. Importing this needs matplotlib."""

from mrem.extras import needs

with needs("plot"):
    from matplotlib import pyplot
    from matplotlib.axes import Axes
    from matplotlib.ticker import MaxNLocator

__all__ = ["MAX_LABELS", "Axes", "MaxNLocator", "axes_or_new", "panels", "pyplot"]

MAX_LABELS = 400  # More entries than this get no text of their own.


def axes_or_new(ax: Axes | None, size: tuple[float, float] | None = None) -> Axes:
    return pyplot.subplots(figsize=size, layout="constrained")[1] if ax is None else ax


def panels(ax: Axes, count: int, gap: float = 0.03) -> list[Axes]:
    """Axes side by side, inside `ax`."""
    ax.set_axis_off()
    width = (1 + gap) / count
    return [ax.inset_axes((i * width, 0, width - gap, 1)) for i in range(count)]

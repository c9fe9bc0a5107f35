"""Plots, on matplotlib. Each function takes `ax`, or makes a figure, and returns the axes."""

from mrem.plot.patterns import clusters, recall
from mrem.plot.runs import energy, history, run_histograms, run_scatter
from mrem.plot.tours import tank, tour

__all__ = ["clusters", "energy", "history", "recall", "run_histograms", "run_scatter", "tank", "tour"]

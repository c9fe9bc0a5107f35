"""Solve four kinds of problem with one call each, and draw the answers.

python examples/gallery.py [--output gallery.png]
"""

import argparse

import numpy as np
from matplotlib import pyplot
from scipy import sparse, spatial

import mrem
from mrem.problems import Clustering, Coloring, Labeling, Tsp


def tour(ax, rng):
    problem = Tsp.from_points(rng.random((1000, 2)))
    order = mrem.solve(problem, seed=0).solution
    ax.fill(*problem.points[order].T, facecolor="lightsteelblue", edgecolor="black", linewidth=0.6)
    return "a tour of 1,000 cities"


def colouring(ax, rng):
    capitals = rng.random((150, 2))
    grid = np.moveaxis(np.mgrid[0:1:400j, 0:1:400j], 0, -1)
    regions = spatial.KDTree(capitals).query(grid)[1]
    ends = np.hstack([(side[1:].ravel(), side[:-1].ravel()) for side in (regions, regions.T)])
    ends = ends[:, ends[0] != ends[1]]
    borders = sparse.coo_array((np.ones(ends.shape[1]), ends), shape=(150, 150))
    result = mrem.solve(Coloring(borders + borders.T), seed=0)
    ax.imshow(result.solution[regions], cmap="tab10", vmax=10, interpolation="nearest")
    return f"a map in {result.objective:.0f} colours"


def labelling(ax, rng):
    y, x = np.mgrid[-1:1:160j, -1:1:160j]
    noisy = (np.hypot(x, y) * 5 + np.sin(5 * np.arctan2(y, x)) / 2).astype(int) % 4 + rng.normal(
        0, 0.8, x.shape
    )
    labels = mrem.solve(Labeling((noisy[..., None] - range(4)) ** 2, 2 - 2 * np.eye(4)), seed=0).solution
    ax.imshow(np.where(x < 0, noisy, labels), cmap="gray", vmin=-0.5, vmax=3.5)
    return "a picture, noisy and restored"


def clusters(ax, rng):
    points = rng.normal(size=(2600, 2))
    labels = mrem.solve(Clustering(points, 13, metric="sqeuclidean", sizes=200), seed=0).solution
    ax.scatter(*points.T, 4, labels, cmap="tab20")
    return "13 clusters of equal size"


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--output", default="gallery.png")
    figure, axes = pyplot.subplots(1, 4, figsize=(12, 3.3), layout="constrained")
    for ax, draw in zip(axes, (tour, colouring, labelling, clusters), strict=True):
        ax.set(title=draw(ax, np.random.default_rng(0)), xticks=[], yticks=[], box_aspect=1)
    figure.savefig(parser.parse_args(arguments).output, dpi=80)
    return [ax.get_title() for ax in axes]


if __name__ == "__main__":
    main()

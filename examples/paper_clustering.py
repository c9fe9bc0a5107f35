"""The MREM paper's experiment: 38 samples of 18 genes, in 5 named classes, from 1,000 random starts.

    python examples/paper_clustering.py [SAMPLES.csv] [--output figures.png]

The paper's data is not published, so by default the samples are generated. A CSV file has a row per sample.
"""

import argparse
from time import perf_counter

import numpy as np
from matplotlib import pyplot
from scipy.spatial.distance import cdist

import mrem

CLASSES = ("A", "B", "C", "D", "E")


def generated_samples():
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(len(CLASSES), 18))
    return centres.repeat([9, 8, 8, 7, 6], axis=0) + rng.normal(0, 0.6, (38, 18))


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("samples", nargs="?")
    parser.add_argument("--output", default="paper_clustering.png")
    options = parser.parse_args(arguments)
    samples = mrem.io.read_points(options.samples).values if options.samples else generated_samples()

    # Distant samples repel, so the energy is the sum of the distances within the classes.
    network = mrem.Network(-cdist(samples, samples), lambda a, b: a == b, states=CLASSES)
    start = perf_counter()
    runs = network.run_many(1000, order="cyclic", max_steps=4 * len(samples), seed=0, trace=True)
    seconds = perf_counter() - start

    best = runs[int(runs.energy.argmin())]
    print(f"1,000 runs took {1000 * seconds:.0f} ms. The best energy is {best.energy:.4f}.")
    print(f"{np.mean(runs.energy < 1.005 * best.energy):.1%} of the runs ended within 0.5% of it.")
    print(f"{np.mean(runs.last_change > 100):.1%} still changed after step 100.")

    figure, axes = pyplot.subplot_mosaic("ab;cc;dd", figsize=(10, 11), layout="constrained")
    mrem.plot.clusters(samples, best.state, ax=axes["a"])
    mrem.plot.energy(best, ax=axes["b"])
    mrem.plot.run_histograms(runs, ax=axes["c"])
    mrem.plot.run_scatter(runs, ax=axes["d"])
    figure.savefig(options.output)
    return runs


if __name__ == "__main__":
    main()

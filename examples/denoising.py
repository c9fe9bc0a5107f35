"""Restore a noisy picture with `Labeling`.

python examples/denoising.py [--output denoising.png]
"""

import argparse

import numpy as np

import mrem

LEVELS = np.arange(16)


def picture(size=200):
    """Discs and a bar on a ramp, in 16 grey levels."""
    y, x = np.indices((size, size)) / size
    clean = (2 + 5 * x).astype(int)
    clean[np.hypot(x - 0.35, y - 0.4) < 0.25] = 13
    clean[np.hypot(x - 0.65, y - 0.6) < 0.2] = 9
    clean[(abs(y - 0.88) < 0.04) & (abs(x - 0.5) < 0.4)] = 15
    return clean


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--output", default="denoising.png")
    clean = picture()
    noisy = (clean + np.random.default_rng(0).normal(0, 2, clean.shape)).round().clip(0, 15).astype(int)

    data_cost = (noisy[..., None] - LEVELS) ** 2 / 8  # Minus the log-likelihood of that noise.
    label_cost = np.minimum(abs(LEVELS[:, None] - LEVELS), 3)  # Capped, so that edges stay sharp.
    result = mrem.solve(mrem.problems.Labeling(data_cost, label_cost), seed=0)

    wrong = [np.mean(version != clean) for version in (noisy, result.solution)]
    print(f"Wrong pixels: {wrong[0]:.1%} before, and {wrong[1]:.1%} after {result.seconds:.2f} s.")
    ax = mrem.plot.recall(noisy, result.solution, clean)
    for panel, title in zip(ax.child_axes, ("noisy", "restored", "original"), strict=True):
        panel.set_title(title)
    ax.figure.savefig(parser.parse_args(arguments).output)
    return wrong


if __name__ == "__main__":
    main()

import numpy as np
import pytest
from matplotlib import pyplot
from samples import WORKED, network

import mrem


def test_energy_draws_each_trace_on_the_given_axes():
    ax, runs = pyplot.subplots()[1], network(WORKED).run_many(3, seed=0, trace=True)
    assert mrem.plot.energy(runs, ax=ax) is ax
    assert np.array_equal([line.get_ydata() for line in ax.lines], runs.energies)
    with pytest.raises(ValueError, match="trace=True"):
        mrem.plot.energy(network(WORKED).run())


def test_a_continuous_run_is_drawn_against_time():
    run = mrem.ContinuousNetwork([[0]], 1, gain=1, tau=1).run(trace=True)
    assert np.array_equal(mrem.plot.energy(run).lines[0].get_xdata(), run.times)


def test_recall_shares_one_scale_and_hides_what_is_unknown():
    ax = mrem.plot.recall([[5, None]], [[5, 7]], [[5, 9]], known=[[True, False]])
    assert [panel.images[0].get_array().tolist() for panel in ax.child_axes] == [
        [[0, None]],
        [[0, 0.5]],
        [[0, 1]],
    ]


def test_states_stay_text():
    ax = mrem.plot.recall([r"$\bad$", "b"], ["a", "b"])
    ax.figure.canvas.draw()
    assert ax.child_axes[0].texts[0].get_text() == r"$\bad$"


def test_an_invalid_tank_run_has_no_route():
    panel = mrem.plot.tank(mrem.models.hopfield_tank(1 - np.eye(5), steps=1)).child_axes[1]
    assert (panel.get_title(), len(panel.lines[0].get_xdata())) == ("not a valid tour", 0)

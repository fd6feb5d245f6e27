import numpy as np

from vnsframe.experiments.results.plotter import quartiles
from vnsframe.experiments.running.journal import Entry


def test_one_late_start_does_not_hide_the_descent_of_the_other_runs():
    early, late = Entry("", history=[[1, 9], [2, 5]]), Entry("", history=[[8, 7]])
    _, median, high = quartiles([early, early, late], np.array([0.5, 1, 2, 8]))
    np.testing.assert_array_equal(median, [np.nan, 9, 5, 5])
    np.testing.assert_array_equal(high, [np.nan, np.nan, np.nan, 6])

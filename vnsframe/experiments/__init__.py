"""Experiments: recipes × instances × seeds, for any problem type."""

from vnsframe.experiments.plan.experiment import Experiment, load_experiment
from vnsframe.experiments.results.comparison import Comparison, compare
from vnsframe.experiments.tuning.outcome import Tuning
from vnsframe.experiments.tuning.tuner import tune

__all__ = ["Comparison", "Experiment", "Tuning", "compare", "load_experiment", "tune"]

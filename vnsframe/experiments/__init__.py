"""Experiments: recipes × instances × seeds, for any problem type."""

from vnsframe.experiments.plan.experiment import Experiment, load_experiment
from vnsframe.experiments.results.comparison import Comparison, compare

__all__ = ["Comparison", "Experiment", "compare", "load_experiment"]

"""Experiments: recipes × instances × seeds, for any problem type."""

from vnsframe.experiments.comparison import Comparison, compare
from vnsframe.experiments.experiment import Experiment, load_experiment

__all__ = ["Comparison", "Experiment", "compare", "load_experiment"]

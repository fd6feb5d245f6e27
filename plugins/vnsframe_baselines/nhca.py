"""NHCA, the noising method."""

from typing import Any, Literal

import attrs
import numpy as np
from attrs.validators import ge

from vnsframe import InputError, Run
from vnsframe_baselines.guided import Guided, best_of, reported
from vnsframe_cluster import Clustering, Norm, Solution


@attrs.frozen(kw_only=True)
class Nhca(Guided):
    """NHCA, reconstructed: descend on noisy copies of the problem while the noise falls linearly to zero.

    All that is known of the original is that noise reshapes the search space so that shallow local optima vanish.
    This is Charon and Hudry's noising method. The best solution on the true problem is kept.
    """

    noise: float = attrs.field(default=1.0, validator=ge(0))
    """The first round's amplitude: in mean distances from a row to its centre, or as a share of each row's cost."""
    rounds: int = attrs.field(default=10, validator=ge(1))
    """How many descents are made. The last has no noise."""
    target: Literal["data", "costs"] = "data"
    """Whether the noise moves each row, or scales its costs, which works with any metric."""

    def check(self, problem: Clustering) -> None:
        space = problem.space
        if self.target == "data" and not (space.has_coordinates and type(space.metric).embed is Norm.embed):  # type: ignore[attr-defined]
            raise InputError("Noise on the data needs complete vectors and a norm as the metric. Use `target: costs`.")

    def search(self, solution: Solution, neighbourhood: Any, k: int, run: Run[Solution]) -> Solution:
        found = [solution]
        for amplitude in np.linspace(0, self.noise, self.rounds)[::-1]:
            if run.expired:
                break
            problem = self.noisy(found[-1], amplitude, run.rng) if amplitude else run.problem
            centres = self.descend(problem.solution(found[-1].centres), neighbourhood, k, run).centres
            found.append(reported(run.problem.solution(centres), run))
        return best_of(found, run)

    def noisy(self, solution: Solution, amplitude: float, rng: np.random.Generator) -> Clustering:
        """The solution's problem with uniform noise. Its sites keep their numbers."""
        problem, space = solution.problem, solution.problem.space
        if self.target == "costs":
            factors = np.maximum(1 + rng.uniform(-amplitude, amplitude, len(space.weights)), 1e-6)
            space = attrs.evolve(space, weights=space.weights * factors)
        else:
            # The root mean square of a row's whole shift is then `amplitude` mean distances, in any dimension.
            reach = (
                amplitude * np.average(solution.distances, weights=space.weights) * (3 / space.clients.shape[1]) ** 0.5
            )
            rows = space.clients + rng.uniform(-reach, reach, space.clients.shape)
            space = attrs.evolve(space, clients=rows, sites=rows if space.shared else space.sites)
        return problem.with_space(space)

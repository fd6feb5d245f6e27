"""A shake that is guided by a lower bound."""

import math

import attrs
import numpy as np
from attrs.validators import ge

from vnsframe import Neighbourhood, Run
from vnsframe_cluster.components.regions import SiteSearch, promising_sites
from vnsframe_cluster.components.searchers import Pam
from vnsframe_cluster.model.proof import prove
from vnsframe_cluster.model.relaxation import Relaxation
from vnsframe_cluster.model.site_clustering import SiteClustering
from vnsframe_cluster.model.solutions import Solution

FIRST_PATIENCE, MORE_PATIENCE = 15, 1.5
"""The first ascent's patience, and what each later one multiplies it by. More gives a higher bound, later."""
WIDEN_EVERY = 6
"""After so many steps, fresh sites compete for the core. Pricing them costs several steps."""
NEAR_EACH_MEAN, DRAWS_PER_CENTRE, EXTRA_DRAWS = 8, 20, 300
"""How many fresh sites compete. More find the optimum's sites in fewer steps, each slower."""
NOISE = 1.5
"""Each share is multiplied by up to this, so that two draws round differently."""
LEAST_SHARE = 0.02
"""A site with this share is a candidate for the descent. The present centres get it too."""
PROMISING_GAP = 2e-4
"""A proof is tried if an ascent ends within this share of the best cost, or within 1 of a whole one..."""
PROOF_SHARE = 0.15
"""...and all tries together may take this share of the time budget."""


@attrs.define
class _Tries:
    """What a run has spent on proofs, and the best value at the latest."""

    seconds: float = 0.0
    value: float = math.inf


@attrs.frozen
class Relax(Neighbourhood[Solution]):
    """Carry a Lagrangian relaxation further, open the sites that it favours most, and descend among the favoured.

    It can move many centres at once, and so reaches optima that no short chain of jumps leads to. Under a time
    limit it also tries to prove the best solution optimal, which ends the search.
    """

    problem_type = SiteClustering

    steps: int = attrs.field(default=120, validator=ge(1))
    """How many subgradient steps each draw takes."""
    descent: SiteSearch = attrs.field(factory=Pam)
    """What searches among the favoured sites."""

    def draw(self, solution: Solution, k: int, run: Run[Solution]) -> Solution:
        problem, draft = solution.problem, solution.edit(run)
        if problem.n_fixed == problem.n_clusters or draft.cost == 0:
            self._try_proof(draft.cost, run)
            return solution
        kept: list[Relaxation] = run.memory(self, list)
        if not kept or kept[0].spent:
            kept[:] = [Relaxation(solution, run, round(MORE_PATIENCE * kept[0].patience) if kept else FIRST_PATIENCE)]
        relaxation, draws = kept[0], DRAWS_PER_CENTRE * problem.n_clusters + EXTRA_DRAWS
        for step in range(self.steps):
            if run.expired:
                return solution
            if step % WIDEN_EVERY == 0:
                relaxation.widen(promising_sites(draft, NEAR_EACH_MEAN * (step == 0), draws, run.rng))
            relaxation.step(draft.cost)
            if relaxation.spent:
                self._try_proof(relaxation.estimate, run)
                break
        odds = relaxation.shares * run.rng.uniform(1, NOISE, len(relaxation.shares))
        odds[solution.centres] += LEAST_SHARE
        odds[list(problem.fixed)] = np.inf
        rounded = problem.solution(np.argpartition(-odds, problem.n_clusters - 1)[: problem.n_clusters])
        return self.descent.improve(rounded, np.flatnonzero(odds >= LEAST_SHARE), run)

    def _try_proof(self, estimate: float, run: Run[Solution]) -> None:
        """Once for each best solution of the outermost search, and only where it is likely to succeed."""
        if run.deadline == math.inf or run.level > 1 or not run.history:
            return
        tries, best, began = run.cache(self, _Tries), run.best.value, run.clock()
        if best < tries.value and best - estimate < max(PROMISING_GAP * best, float(best).is_integer()):
            gap = prove(run.best.solution, run, PROOF_SHARE * (run.deadline - run.started) - tries.seconds)
            tries.seconds, tries.value = tries.seconds + run.clock() - began, best
            if gap and gap.optimal:
                run.bound = best

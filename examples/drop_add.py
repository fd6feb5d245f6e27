# drop_add.py
import attrs
import numpy as np

from vnsframe_cluster import SiteSearch


@attrs.frozen
class DropAdd(SiteSearch):
    """In each batch of candidates, drop a centre and add the candidate that makes the best swap."""

    rounds: int = 2
    """How many times to go through the candidates."""

    def improve(self, solution, sites, run):
        draft = solution.edit(run)
        for _ in range(self.rounds):
            for batch in np.array_split(run.rng.permutation(sites), 1 + len(sites) // 64):
                slots, changes = draft.best_swaps(batch)  # For each candidate, the best centre to drop.
                if changes.min(initial=0) < 0:
                    draft.swap(slots[changes.argmin()], batch[changes.argmin()])
                if run.expired:
                    return draft.freeze()
        return draft.freeze()

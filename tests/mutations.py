"""Break the code in one way for each Hypothesis property, and see that the property fails: `python -m tests.mutations`.

Words after the command pick the properties whose names hold them.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
C, B = "plugins/vnsframe_cluster/", "plugins/vnsframe_baselines/"
N = "plugins/vnsframe_location/networks/"

# A property's name, or the start of it: the file, what it says, and what it is made to say.
MUTATIONS = {
    "every_model_finds_the_best": (
        "plugins/vnsframe_location/components/tightening.py",
        "if worst * LESS <= least:",
        "if True:",
    ),
    "capacities_are_kept_at": (
        "plugins/vnsframe_location/charged.py",
        "np.sort(solution.centres)].sum())",
        "[]].sum())",
    ),
    "the_pairs_within_a_radius": (C + "model/pairs.py", "reach = (length + np", "reach = (length / 2 + np"),
    "a_covering_reports_what": (C + "engine/kernels/weighting.py", "left += state.weights[", "left += state.pressure["),
    "a_crossing_keeps_the_count": ("plugins/vnsframe_location/components/boards.py", "count) + gain", "count) - gain"),
    "the_table_of_an_annealing": ("plugins/vnsframe_location/kernels/slides.py", "(old, -weight)", "(old, weight)"),
    "the_search_finds_the_optimum_or": (
        C + "model/allocation.py",
        "if self.violation or self._expired() or",
        "if True or",
    ),
    "trips_on_a_network_are": (N + "roads.py", "np.minimum.reduceat", "np.maximum.reduceat"),
    "a_draft_on_a_network": (N + "road_sitings.py", "np.argmin(self.losses - by_site[centres])", "0"),
    "the_median_on_a_network_is": (N + "road_walks.py", "LEAST_GAIN = 1e-11", "LEAST_GAIN = 1"),
    "fixed_charges_on_a_network": (N + "road_walks.py", "run.problem.n_sites is None", "False"),
    "every_claim_of_a_description": (
        C + "report/profiles.py",
        "known.sums(numbers), known.mass",
        "known.sums(numbers), groups.mass",
    ),
    "unit_demands_are_assigned": (C + "engine/flows.py", "Network(near, costs,", "Network(near, costs**2,"),
    "a_search_with_no_iterations": (C + "model/limits.py", "np.floor(high / unit *", "np.floor(2 * high / unit *"),
    "mixed_rows_cost_what": (C + "engine/mixed_layout.py", "np.where(opened, np.inf,", "np.where(opened, 0.0,"),
    "series_of_many_lengths": (C + "model/series.py", "min(int(window), 2**31)", "min(int(window) + 1, 2**31)"),
    "streamed_means_hold": (C + "engine/row_layout.py", "points = points - self.shift", "points = points + 0.01"),
    "streamed_sites_price": (C + "engine/row_layout.py", "cover.loss[:] += sum(", "cover.loss[:] += 2 * sum("),
    "a_run_is_valid_repeatable": ("vnsframe/run.py", "if not self.history or candidate < self.best:", "if True:"),
    "a_searcher_keeps_to_its_region": (C + "model/drafts.py", "self._state.copy(), None", "self._state, None"),
    "no_single_swap_improves_an": (C + "components/searchers.py", "while idle < len(batches)", "while turn < 1"),
    "a_start_is_valid": (C + "model/site_clustering.py", "places, self.n_fixed, threads", "places, 0, threads"),
    "each_stage_is_valid": ("vnsframe/interfaces.py", "min(best, run.score(stage))", "max(best, run.score(stage))"),
    "a_shaken_solution_is_valid": (
        C + "model/drafts.py",
        "self._frozen = Solution(self.problem, self.centres,",
        "self._frozen = Solution(self.problem, self.centres[::-1],",
    ),
    "decomposition_never_loses": (
        C + "components/decompose.py",
        "Part(problem, clients[number],",
        "Part(problem, clients[number][problem.space.weights[clients[number]] > 0][:1],",
    ),
    "the_default_recipe_finds_the_optimum": (
        C + "model/sums.py",
        "return float(state.cover",
        "return -float(state.cover",
    ),
    "a_descent_of_free_centres_ends": (
        C + "model/free_drafts.py",
        "return before - self.cost > enough",
        "return False",
    ),
    "a_run_with_free_centres_is_valid": (
        C + "engine/survey.py",
        "read_only(points), origin,",
        "read_only(points), origin * 0,",
    ),
    "the_cost_is_never_clearly_above": (C + "model/drafts.py", "(0.45, 0.45, 0.1)", "(1.0, 0.0, 0.0)"),
    "the_cost_hardly_depends_on_the_start": (
        "vnsframe/vns.py",
        "self._begin(run, start)",
        "self._begin(run, start); run.iteration += 10**6",
    ),
    "the_cost_hardly_depends_on_the_order": (
        C + "engine/layout.py",
        "else weights[tiles.rows.ravel()[: len(weights)]]",
        "else weights[tiles.rows.ravel()[: len(weights)]] > 0",
    ),
    "arbitrary_costs_get_their_optimum": (
        C + "model/drafts.py",
        "np.sum(space.weights, where=~reached)",
        "np.sum(~reached)",
    ),
    "a_few_rows_get_the_best": (C + "recipes/kmeans.yaml", "\nshake: breathe\n", "\n"),
    "caches_equal_a_recomputation": (
        C + "engine/kernels/swaps.py",
        "        release(source, cover, scratch.marked, last)\n",
        "",
    ),
    "every_price_equals": (C + "engine/layout.py", "1e15) ** power", "1e15)"),
    "a_solution_outlives_all": (C + "engine/state.py", "next(_serials)", "1"),
    "free_centres_can_be_swapped": (
        C + "engine/state.py",
        "Clusters(*[array.copy() for array in self.clusters])",
        "self.clusters",
    ),
    "neighbours_are_the_nearest_sites": (C + "model/drafts.py", "        allowed[self.open_sites] = False\n", ""),
    "labels_that_are_confirmed": (C + "model/solutions.py", "found + first", "found"),
    "caches_that_are_filled_in_blocks": (
        C + "engine/state.py",
        "n_tiles, work, threads))",
        "n_tiles, work, threads)[:1])",
    ),
    "a_sample_has_each_clients_weight": (
        C + "engine/kernels/draws.py",
        "max(step / odds, 1.0)",
        "step / odds",
    ),
    "qc_follows_its_definition": (C + "model/measures.py", "mass[rows] @ block @ mass", "block.sum()"),
    "the_medoid_silhouette_follows": (C + "model/measures.py", ", weights=problem.space.weights))", "))"),
    "the_silhouette_is_that_of": (C + "judging/separation.py", "weights @ scores / weights.sum()", "scores.mean()"),
    "overlaps_are_the_best": (C + "judging/stability.py", "[other] - shared))", "[other]))"),
    "no_bids_prove_more": (C + "model/proof.py", "earnings[: problem.n_fixed].sum() + free.sum()", "free.sum()"),
    "a_gap_holds_the_optimum": (C + "model/proof.py", "math.ceil(bound)) if whole else", "math.ceil(bound)) if 1 else"),
    "a_bound_holds_under_any": (C + "model/proof.py", "Transform() else transform(costs)", "Transform() else costs"),
    "tiles_hold_each_row_once": (C + "engine/kernels/tiles.py", "= largest(load(", "= smallest(load("),
    "merges_follow_wards_rule": (
        C + "engine/kernels/ward.py",
        " * mass * state.mass[slot] / (mass + state.mass[slot])",
        "",
    ),
    "the_backbone_is_the_true": (B + "backbone.py", ".any(axis=0)))", ".all(axis=0)))"),
    "the_reduced_instance_has_a_point": (B + "abrac.py", "backbone.weights[order]", "backbone.weights"),
    "cigc_starts_in_the_weightiest": (B + "cigc.py", "-backbone.weights", "backbone.weights"),
    "a_weight_is_that_many_copies": (C + "data/spreads.py", "numbers, weights=own))", "numbers))"),
    "what_pandas_writes_is_read": (C + "data/cells.py", '"_"), ",", "."', '"_"), ",", ""'),
    "wilcoxon_equals_counting": (
        "vnsframe/experiments/results/statistics.py",
        "return np.sign(differences) * sizes",
        "return sizes",
    ),
}


def notices(name, copy):
    file, before, after = MUTATIONS[name]
    [test] = [
        path for path in copy.glob("tests/**/test_*.py") if f"def test_{name}" in path.read_text(encoding="utf-8")
    ]
    source = (copy / file).read_text(encoding="utf-8")
    (copy / file).write_text(source.replace(before, after), encoding="utf-8")
    environment = os.environ | {"PYTHONPATH": f"{copy}{os.pathsep}{copy / 'plugins'}", "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-m", "pytest", "-qx", "--hypothesis-profile=unshrunk", test, "-k", f"test_{name}"]
    done = subprocess.run(command, cwd=copy, env=environment, capture_output=True, text=True)
    return done.returncode == 1 and "1 failed" in done.stdout


def main(words):
    missed = 0
    for name in (name for name in MUTATIONS if not words or any(word in name for word in words)):
        with tempfile.TemporaryDirectory() as folder:
            copy = shutil.copytree(ROOT, Path(folder, "copy"), ignore=shutil.ignore_patterns(".*", "*.pyc", "docs"))
            noticed = notices(name, copy)
        missed += not noticed
        print("noticed" if noticed else "MISSED ", name, flush=True)
    return missed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

from pathlib import Path

import attrs
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from vnsframe import InputError, load_recipe
from vnsframe.output import image
from vnsframe_cluster import Knn, Means, Medoids

PAPER, LITERAL = "paper-hcvns.yaml", "paper-hcvns-literal.yaml"
ROWS = np.random.default_rng(0).normal(size=(90, 4))
COSTS = cdist(ROWS, ROWS)


def finished(problem, *overrides):
    recipe = load_recipe(PAPER, overrides, problem=problem)
    run = recipe.search.new_run(problem, seed=0)
    recipe.search.solve(run)
    return recipe, run


def drawn(problem, *overrides):
    recipe, run = finished(problem, "objective=sum_of_distances", "stop.iterations=2", *overrides)
    return recipe.search.neighbourhood[0].figures(problem)["neighbourhood"](recipe, run), run


@pytest.mark.parametrize(
    ("overrides", "kn"),
    [([], 45), (["neighbourhood.size=40"], 40), (["neighbourhood.share=0.2"], 5), (["neighbourhood=knn"], 10)],
)
def test_the_neighbourhood_is_the_kn_rows_nearest_each_centre_and_never_grows(overrides, kn):
    recipe, run = finished(Medoids(ROWS, 4), *overrides)
    [knn], centres = recipe.search.neighbourhood, run.start.solution.centres
    others = np.setdiff1d(np.arange(len(ROWS)), centres)
    nearest = others[COSTS[np.ix_(centres, others)].argsort(axis=1)[:, :kn]]
    assert set(knn.region(run.start.solution, 1, run).sites) == set(nearest.flat)
    assert f"KN = {kn} " in knn.explain(run.problem, run.objective)
    assert list(run.tallies) == [("knn", 1)]


def test_kn_lies_between_one_and_all_the_rows():
    assert [Knn(share=share).kn(Medoids(ROWS, 4)) for share in (1e-9, np.inf)] == [1, len(ROWS)]
    with pytest.raises(InputError, match="share"):
        load_recipe(PAPER, ["neighbourhood.share=0"])


def test_a_recipe_of_the_first_release_still_doubles_from_ten():
    stored = Path(__file__).parents[1] / "stored/0.1.0/recipes/written-paper-hcvns.yaml"
    recipe = load_recipe(stored, problem=Medoids(ROWS, 2))
    assert recipe.search.neighbourhood[0].kn(recipe.problem) == 10
    assert [size for _, size in recipe.run().tallies] == [1, 2, 3, 4]


def test_the_literal_recipe_differs_in_its_neighbourhood_alone():
    paper, literal = (load_recipe(name).search for name in (PAPER, LITERAL))
    assert attrs.evolve(paper, neighbourhood=Knn(share=2, scope="neighbours")) == literal


@pytest.mark.parametrize("data", ["blobs-1000", "blobs-16000"])
@pytest.mark.parametrize(("name", "most"), [(PAPER, 0.075), (LITERAL, 0.09)])
def test_both_recipes_find_the_clusters_from_most_starts(name, most, data):
    problem = Medoids(data, 15)
    assert np.median([load_recipe(name, problem=problem, seed=seed).run().objective for seed in range(3)]) <= most


@pytest.mark.parametrize("searcher", ["clarans", "pam", "kmedoids", "kmeans"])
@pytest.mark.parametrize("name", [PAPER, LITERAL])
def test_each_searcher_improves_on_morg(name, searcher):
    result = load_recipe(name, [f"local_search={searcher}"]).run()
    assert result.objective < 0.9 * result.initial_objective


def test_the_run_tells_a_newcomer_what_happened(vnsframe):
    told = vnsframe(f"run {PAPER} --set stop.iterations=2").out
    for words in ("blobs", "N = 3,000", "K = 15", "KN = 400", "clarans", "Morg", "result", "lower is better"):
        assert words in told


def test_only_run_draws_the_neighbourhood_and_cluster_leaves_no_stale_one(vnsframe):
    np.save("rows.npy", ROWS)
    assert "see neighbourhood.png" in vnsframe(f"run {PAPER} --set stop.iterations=1 --out out").out
    assert Path("out/neighbourhood.png").is_file()
    assert "Data:" not in vnsframe(f"cluster rows.npy -k 3 --recipe {PAPER} --out out --force").out
    assert [file.name for file in Path("out").glob("*.png")] == ["convergence.png"]


def test_the_panels_show_the_start_its_neighbours_and_each_final_cluster():
    plane = ROWS[:, :2]
    figure, run = drawn(Medoids(plane, 3), "neighbourhood.size=4")
    start, best = run.start.solution, run.best.solution
    first, second, third = ([line.get_xydata().tolist() for line in axes.lines] for axes in figure.axes)
    assert first == [plane.tolist(), plane[start.centres].tolist()]
    assert second == [*first, plane[Knn(4).region(start, 1, run).sites].tolist()]
    assert third[1:] == [plane[rows].tolist() for rows in (best.centres, *(best.labels == n for n in range(3)))]


KINDS = {
    "one column": Medoids(ROWS[:, :1], 3),
    "equal rows": Medoids(np.ones((9, 3)), 2),
    "no neighbours": Medoids(ROWS[:3], 3, metric="cosine"),
    "sites": Medoids(ROWS, 3, sites=ROWS[:20] + 1),
    "gaps": Medoids(np.where(ROWS > 2, np.nan, ROWS), 3),
    "sparse": Medoids(sparse.csr_array(np.maximum(ROWS, 0)), 1),
    "unreachable": Medoids(np.where(COSTS > 3, np.inf, COSTS), 2, metric="precomputed"),
    "objects": Medoids(["a" * n for n in range(1, 30)], 3, metric=lambda a, b: abs(len(a) - len(b))),
    "means": Means(ROWS, 3),
}


@pytest.mark.parametrize("kind", KINDS)
def test_any_data_is_drawn_and_described(kind):
    figure, run = drawn(problem := KINDS[kind], *(["local_search=kmeans"] if kind == "means" else []))
    rows = figure.axes[0].lines[0].get_xydata()
    assert rows.shape == (len(problem.space.weights), 2) and np.isfinite(rows).all()
    assert f"N = {len(rows)} " in problem.explain(problem, run.objective)


def test_large_data_is_thinned():
    figure, _ = drawn(Medoids("blobs-20000", 15), "local_search=kmeans")
    assert max(len(line.get_xydata()) for axes in figure.axes for line in axes.lines) == 6000
    assert image(figure, "png").startswith(b"\x89PNG")


def test_a_matrix_that_does_not_place_its_sites_is_not_drawn():
    assert Knn().figures(Medoids(COSTS[:, :20], 3, metric="precomputed")) == {}


def test_a_whole_kn_is_not_rounded_up_further():
    assert Knn(share=1.1).kn(Medoids(np.arange(1500.0)[:, None], 15)) == 110


@pytest.mark.parametrize("seed", range(5))
def test_clusters_of_unequal_sizes_are_found(seed):
    rng = np.random.default_rng(0)
    planted = np.repeat(np.arange(15), rng.integers(20, 181, 15))
    rows = rng.normal(20.0 * np.column_stack(np.divmod(planted, 4)))
    centres = load_recipe(PAPER, problem=Medoids(rows, 15), seed=seed).run().solution.centres
    assert sorted(planted[centres]) == list(range(15))

import pytest

from vnsframe import InputError
from vnsframe.experiments import compare, load_experiment


def test_every_recipe_meets_every_instance_with_the_same_seeds(trial):
    runs = compare(trial("seeds=[4, 9]")).runs
    assert set(zip(runs.recipe, runs.instance, runs.seed, strict=True)) == {
        (recipe, instance, seed) for recipe in ("bold", "timid") for instance in ("near", "far") for seed in (4, 9)
    }
    assert (runs.groupby(["instance", "seed"]).initial_objective.nunique() == 1).all()


def test_a_run_equals_the_recipe_run_alone(trial, command):
    run = compare(trial()).runs.query("recipe == 'bold' and instance == 'far' and seed == 2").iloc[0]
    _, out, _ = command(
        "run", "walk.yaml", "--set", "problem.data=far.txt", "--seed", 2, "--plugin", "walk.py", "--json"
    )
    assert f'"objective": {run.objective},' in out


def test_grids_multiply_and_their_values_become_columns(trial):
    grids = "recipes.bold={recipe: walk.yaml, grid: {shake.width: [1, 2], stop.iterations: [3, 4]}}"
    runs = compare(trial(grids, "instances.far.grid={floor: [10, 20]}", "seeds=1")).runs
    assert len(runs) == 5 * 3
    run = runs.set_index(["recipe", "instance"]).loc["bold (shake.width=2, stop.iterations=3)", "far (floor=20)"]
    assert (run["shake.width"], run["floor"], run["iterations"]) == (2, 20, 3)


def test_recipes_may_be_listed_or_written_in_place(trial):
    assert [recipe.name for recipe in trial("recipes=[walk.yaml]").recipes] == ["walk"]
    in_place = "{problem: goal, initial: anywhere, shake: stride, objective: away, stop: {iterations: 30}}"
    runs = compare(trial(f"recipes.timid={in_place}")).runs
    assert runs.query("recipe == 'bold'").objective.tolist() == runs.query("recipe == 'timid'").objective.tolist()


def test_set_changes_one_key_of_a_named_recipe_and_null_takes_an_entry_out(trial):
    changes = (
        "recipes.bold.shake.width=2",
        "recipes.bold.stop={stagnation: 4}",
        "recipes.timid=null",
        "instances.far=null",
    )
    [task] = trial(*changes, "seeds=1").tasks
    assert (task.resolved["shake"]["width"], task.resolved["stop"]) == (2, {"stagnation": {"limit": 4, "gain": 0}})


def test_paths_are_relative_to_the_experiment(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    assert compare(load_experiment(folder / "trial.yaml", plugins=[folder / "walk.py"])).runs.error.isna().all()


def test_a_time_budget_replaces_every_recipes_stopping_rules(trial):
    assert {str(task.resolved["stop"]) for task in trial("seconds=0.5").tasks} == {"{'seconds': 0.5}"}


def test_a_huge_grid_is_refused_with_the_figure_before_it_is_listed(trial):
    grid = ", ".join(f"key{n}: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]" for n in range(12))
    with pytest.raises(InputError, match=r"6,000,000,000,006 runs .* limit is 100,000"):
        trial(f"recipes.timid.grid={{{grid}}}")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds: 3", "seds: 3", "trial.yaml, line 7: .*Did you mean 'seeds'"),
        ("seeds: 3", "seeds: many", "line 7: 'seeds' must be a whole number or"),
        ("seeds: 3", "seeds: [1, 1]", "line 7: .*distinct"),
        ("seeds: 3", "seeds: 0", "line 7: .*count from 1"),
        ("seeds: 3", "format: 9", "format 9"),
        ("seeds: 3", "maximise: true", "objective itself says"),
        ("seeds: 3", "figures: {a: {instances: [neer]}}", "line 7: .*Did you mean 'near'"),
        ("seeds: 3", "figures: {../a: {}}", "will name a file"),
        ("shake.width", "shake.widht", "'timid' cannot run on 'near'. trial.yaml, line 3: .*Did you mean 'width'"),
        ("shake.width: 0.01", "grid: {shake.width: 3}", "line 3: A grid needs a list"),
        ("shake.width: 0.01", "grid: {shake.width: [3, 3]}", "appears 2 times"),
        ("bold: walk.yaml", "bold: wlak.yaml", "line 2: 'wlak.yaml' is neither a file"),
        ("shake.width: 0.01", "grid: {problem.data: [a, b]}", "are the same on 'near'"),
        ("bold: walk.yaml", "bold: 3", "line 2: 'bold' must be a mapping"),
        ("data: far.txt", "data: gone.txt", "gone.txt is not a file"),
        ("data: far.txt", "data: '-'", "Standard input"),
        ("data: far.txt", "dta: far.txt", "line 6: .*Did you mean 'data'"),
        ("best_known: 1", "best_known: 1, grid: {floor: [1, 2]}", "whole grid"),
        ("recipes:", "problem:", "not an experiment"),
        ("recipes:", "recipies:", "line 1: .*Did you mean 'recipes'"),
        ("{data: far.txt}", "far.txt", "line 4: Give each instance a name and its problem's keys"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(folder, trial, old, new, message):
    path = folder / "trial.yaml"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        trial()


def test_unlike_objectives_are_not_ranked_against_each_other(trial):
    unlike = "recipes.timid={recipe: walk.yaml, objective.scale: 2}"
    with pytest.raises(InputError, match=r"cannot be compared.*position"):
        compare(trial(unlike))
    assert compare(trial(unlike, "measure=position")).ranks["mean rank"].tolist() == [1.5, 1.5]


def test_a_misspelt_measure_is_named(trial):
    with pytest.raises(InputError, match="Did you mean 'position'"):
        compare(trial("measure=postion"))
    with pytest.raises(InputError, match="Did you mean 'seconds'"):
        compare(trial("figures.a.measure=secnds"), out="out")


def test_a_figure_without_instances_shows_those_that_no_other_names(trial):
    charts = trial("figures={a: {sizes: {near: 5}}, b: {}}").charts
    assert [(chart.instances, chart.sizes) for chart in charts] == [(("near",), (5,)), (("far",), ())]

import attrs
import numpy as np
import pytest

from tests.framework.conftest import RECIPE
from tests.framework.toys import At, Circle, Halve, Height, Jitter, Line, RandomOnCircle, Stride
from vnsframe import (
    VNS,
    InputError,
    Iterations,
    Restart,
    Seconds,
    Stagnation,
    Target,
    load_recipe,
    load_search,
)
from vnsframe.recipes.yaml_text import dump_yaml

NESTED = """\
local_search:
  type: multi_start
  each:
    neighbourhood: [stride, {type: stride, length: 2}]
    local_search: best_improvement
    change: {type: pipe, when_stuck: stop}
"""


@pytest.fixture
def load(recipe_file, registry):
    def load(*overrides, text=RECIPE, **options):
        recipe_file.write_text(text, encoding="utf-8")
        return load_recipe(recipe_file.name, overrides, registry=registry, **options)

    return load


def test_a_recipe_builds_what_python_would(load):
    assert load().search == VNS(initial=At(), shake=Jitter(), objective=Height(), stop=Iterations(20))


def test_values_take_the_types_of_their_fields(load, tmp_path):
    recipe = load("local_search={type: halve, mode: up, times: 1e1, weights: [1, 1e-3], log: a.txt}")
    assert recipe.search.local_search == Halve("up", 10, False, (1.0, 0.001), tmp_path / "a.txt")
    assert type(recipe.search.local_search.mode) is str


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_a_windows_editor_reads_the_same(load, recipe_file, registry, encoding):
    expected = load(seed=1)
    recipe_file.write_bytes(RECIPE.replace("\n", "\r\n").encode(encoding))
    assert load_recipe(recipe_file, registry=registry, seed=1) == expected


def test_the_resolved_recipe_repeats_the_run_with_its_drawn_seed(load):
    first = load("initial=random", "stop.target=0.001", "acceptance=annealing", text=RECIPE + NESTED)
    again = load(text=dump_yaml(first.resolved()))
    assert again == first
    assert again.run().solution == first.run().solution
    assert first.resolved()["local_search"]["starts"] == 8
    assert load().seed != load().seed


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("shake: jitter", r"line 6: The key 'shake' is given twice"),
        ("neighborhood: stride\nneighbourhood: stride", r"line 7: The key 'neighbourhood' is given twice"),
        ("acceptence: better", r"line 6: .*'acceptence'. Did you mean 'acceptance'"),
        ("sead: 1", r"line 6: .*Did you mean 'seed'"),
        ("acceptance: anealing", r"line 6: .*Did you mean 'annealing'"),
        ("neighbourhood:\n- stride\n- strde", r"line 8: .*Did you mean 'stride'"),
        ("local_search:\n  type: halve\n  time: 2", r"line 8: .*Did you mean 'times'"),
        ("local_search:\n  type: halve\n  times: 2.5", r"line 8: 'times' must be a whole number, not 2.5"),
        ("local_search: {type: halve, times: true}", r"line 6: 'times' must be a whole number"),
        ("local_search: {type: halve, exact: 'no'}", r"line 6: 'exact' must be true or false"),
        ("local_search: {type: halve, weights: [1, a]}", r"line 6: 'weights' must be a list"),
        ("local_search: {type: halve, mode: dwon}", r"line 6: .*Did you mean 'down'"),
        ("local_search: {times: 2}", r"line 6: .*needs a name under `type`"),
        ("local_search: [halve, halve]", r"line 6: 'local_search' must be"),
        ("local_search: multi_start", r"line 6: .*needs 'each'"),
        ("local_search: {type: multi_start, each: halve}", r"line 6: A VNS is needed"),
        ("acceptance:\n  type: annealing\n  probability: 2", r"line 8: .*'probability' must be < 1"),
        ("seed: x", r"line 6: 'seed' must be a whole number"),
        ("seed: [", r"line 6: This is not valid YAML"),
        ("seed: !!python/object/apply:os.getpid []", r"line 6: The tag .* is not allowed"),
    ],
)
def test_a_mistake_is_reported_with_its_file_and_line(load, text, message):
    with pytest.raises(InputError, match=rf"^recipe\.yaml, {message}"):
        load(text=RECIPE + text)


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 30))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BOMB, "20,000 values"),
        ("a:\n" + "- " * 5000, "40 levels"),
        ("a: &a [*a]", "40 levels"),
        ("a: " + "[" * 50 + "]" * 50, "40 levels"),
        ("a: " + "[" * 5000, "40 levels"),
        ("#" * 1_000_001, "1,000,000 bytes"),
        ("", "not a recipe"),
        ("format: 3", "format 3"),
        ("objective: height", "names no `problem`"),
        (RECIPE + "seed: -1", "seed must be 0 or more"),
    ],
    ids=lambda text: text[:12],
)
def test_what_cannot_be_a_recipe_is_refused(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text=text)


def test_neighborhood_is_accepted_in_files_and_overrides(load):
    recipe = load("neighbourhood.length=4", text=RECIPE + "neighborhood: stride")
    assert recipe.search.neighbourhood == load("neighborhood={type: stride, length: 4}").search.neighbourhood
    assert recipe.search.neighbourhood == (Stride(4),)


@pytest.mark.parametrize(
    ("overrides", "part", "expected"),
    [
        (["shake.width=2"], "shake", (Jitter(2),)),
        (["shake.width=2", "shake=stride"], "shake", (Stride(),)),
        (["shake=[jitter, stride]", "shake.1.length=3"], "shake", (Jitter(), Stride(3))),
        (["shake=null"], "shake", ()),
        (["stop.seconds=2"], "stop", (Iterations(20), Seconds(2))),
        (["stop.iterations=null", "stop.stagnation.limit=5"], "stop", (Stagnation(5),)),
    ],
)
def test_overrides_change_the_recipe(load, overrides, part, expected):
    assert getattr(load(*overrides).search, part) == expected


def test_a_changed_type_keeps_the_parameters_that_it_takes_and_drops_the_rest(load):
    text = RECIPE.replace("line", "{type: line, data: sun, scale: 2}")
    assert load("problem.type=circle", text=text).problem == Circle("sun")
    with pytest.raises(InputError, match=r"--set problem\.scale=3: .*no key 'scale'"):
        load("problem.scale=3", "problem.type=circle", text=text)


def test_an_override_changes_one_use_of_an_alias(load):
    text = RECIPE.replace("jitter", "[&one {type: jitter}, *one]")
    assert load("shake.0.width=5", text=text).search.shake == (Jitter(5), Jitter(1))


@pytest.mark.parametrize("override", ["seed", "=1", "a..b=1", "seed=[", "shake.width.x=1", "stop.iteration=1"])
def test_a_bad_override_is_quoted(load, override):
    with pytest.raises(InputError) as error:
        load(override)
    assert str(error.value).startswith(f"--set {override}: ")


def test_paths_are_relative_to_where_they_were_written(tmp_path, recipe_file, registry):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "bare").touch()

    def data(written, *overrides):
        (tmp_path / "sub" / "r.yaml").write_text(RECIPE.replace("line", f"{{type: line, data: {written}}}"))
        return load_recipe("sub/r.yaml", overrides, registry=registry).problem.data

    assert data("a.csv") == str(tmp_path / "sub" / "a.csv")
    assert data("bare") == str(tmp_path / "sub" / "bare")
    assert data("a.csv", "problem.data=b.csv") == str(tmp_path / "b.csv")
    assert data("blobs") == "blobs"
    assert data("[[1, 2]]") == [[1, 2]]


def test_a_ready_problem_replaces_the_recipes_own(load):
    array = np.ones((3, 2))
    recipe = load("initial=random", problem=Circle(array))
    assert recipe.search.initial == RandomOnCircle()
    changed = load("problem.scale=2", problem=Line(array)).problem
    assert (changed.data is array, changed.scale) == (True, 2)


def test_data_in_memory_is_not_dumped_nor_replaced_by_a_default(load):
    text = dump_yaml(load(problem=Line(np.ones((3, 2)))).resolved())
    with pytest.raises(InputError, match="'data' was held in memory"):
        load(text=text)
    assert load("problem.data=sun", text=text).problem == Line("sun")


def test_a_time_replaces_every_stopping_rule_but_the_target(load):
    assert load("stop.target=1", seconds=2).search.stop == (Seconds(2), Target(1))
    assert load("stop=null", seconds=2).search.stop == (Seconds(2),)
    with pytest.raises(InputError, match="0 seconds or more"):
        load(seconds=float("nan"))


def test_a_search_loads_from_a_mapping_without_a_problem(registry):
    data = {"initial": "random", "shake": Jitter(2), "objective": "height", "stop": {"iterations": 1}}
    search = load_search(data, Circle, ["stop.iterations=3", "shake.count=1"], registry=registry)
    assert search.run(Circle()).iterations == 3
    assert (search.shake, data["stop"]) == ((Jitter(2, 1),), {"iterations": 1})


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["problem=circle", "local_search=halve"], "'halve' does not work on the problem 'circle'.*best_improvement"),
        (["problem=circle", "acceptance=skewed"], "'skewed' does not work on the problem 'circle'"),
        (["local_search=best_improvement"], "needs a `neighbourhood`.*first_improvement, tabu with stride"),
        (["local_search=best_improvement", "neighbourhood=jitter"], "cannot explore 'jitter'.*with stride"),
        (
            ["neighbourhood=jitter", "local_search={type: vns, local_search: best_improvement, stop: {target: 0}}"],
            "cannot explore",
        ),
        (["neighbourhood=[stride, stride]"], "cannot be a list"),
        (["stop={}"], "never end"),
        (["local_search={type: vns, shake: jitter}"], "never end"),
        (["objective=null"], "needs an `objective`"),
    ],
)
def test_parts_that_cannot_work_together_are_refused_on_loading(load, overrides, message):
    with pytest.raises(InputError, match=message):
        load(*overrides)


def test_a_search_composed_in_python_is_checked_too(load):
    class Fussy(At):
        def check(self, problem):
            raise InputError("It lacks something.")

    search = load().search
    with pytest.raises(InputError, match="it needs Line"):
        attrs.evolve(search, local_search=Halve()).run(Circle())
    with pytest.raises(InputError, match="lacks something"):
        attrs.evolve(search, shake=Restart(Fussy())).run(Line())


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["stop={iterations:5, seconds: 1}"], "needs a space after the colon: iterations: 5"),
        (["stop.second=null"], "Did you mean 'seconds'"),
        (["stop=100"], "stopping rules such as {iterations: 100}"),
        (["iterations=5"], "as stop.iterations"),
        (["scale=5"], "as problem.scale"),
        (["shake=halve"], "of the kind `local_search`"),
        (["objective.power=2"], "@attrs.frozen"),
        (["shake=null", "neighbourhood=stride"], "Nothing explores"),
    ],
)
def test_a_newcomers_mistake_is_answered_with_what_to_write(load, overrides, message):
    with pytest.raises(InputError, match=message):
        load(*overrides)

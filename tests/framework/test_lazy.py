import vnsframe
from vnsframe.recipe import load_recipe


def test_lazy_names_are_listed_and_fetched_like_any_other():
    assert set(vnsframe.__all__) <= set(dir(vnsframe))
    assert vnsframe.load_recipe is load_recipe
    assert not hasattr(vnsframe, "load_nothing")

import re

import pytest

from tests.mutations import MUTATIONS, ROOT


def test_every_property_has_a_mutation():
    tests = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("tests/**/test_*.py"))
    properties = re.findall(r"^@given\(.*?^def test_(\w+)", tests, re.M | re.S)
    assert len(properties) >= len(MUTATIONS)
    assert [name for name in properties if not name.startswith(tuple(MUTATIONS))] == []


@pytest.mark.parametrize("name", MUTATIONS)
def test_a_mutation_still_finds_its_code(name):
    file, before, _ = MUTATIONS[name]
    assert before in (ROOT / file).read_text(encoding="utf-8")

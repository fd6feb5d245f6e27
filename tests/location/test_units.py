import pytest

from vnsframe_location.units import unit_named


@pytest.mark.parametrize(
    ("name", "unit"),
    [("drive_minutes", "min"), ("Length (km)", "km"), ("length", ""), ("speed_km_h", ""), ("cost per mile", "")],
)
def test_a_unit_is_the_last_word_of_a_name_that_is_not_a_rate(name, unit):
    assert unit_named(name) == unit

"""What the name of a column says of it. The patterns are for names as `words_of` gives them."""

import re

from vnsframe import InputError
from vnsframe.output import listed
from vnsframe_cluster.data.table import Table

_OWNERS = (
    "account|client|cust|customer|emp|employee|item|member|object|order|patient|product|record|row|site|store|user"
)
IDENTIFIER = re.compile(
    rf"(.* )?(id|uuid|guid|zip|plz|(zip|post|postal) ?code)|id .*|index level [0-9]|({_OWNERS})(id| no| number)"
    rf"|(({_OWNERS}) )?(sku|ean|upc|gtin|isbn|barcode)( ?(no|number|code|13))?"
)
# These name measurements too (a price index, a Reynolds number), so the values must look the part.
PERHAPS_IDENTIFIER = re.compile(r"|(.* )?(index|idx|key|no|nr|number|code|phone)|row|unnamed 0")
MEASURED_INDEX = re.compile(rf"(?!({_OWNERS}|sample|original|old) index).+ index")
CLASSES = re.compile(r"(true )?(class|cluster|label|target)( [0-9]+)?")
DATED = re.compile(r"(.* )?(date|dob|timestamp)|day|date .*|.*ed (at|on)")
LATITUDE = re.compile(r"(.* )?(lat|latitude)( .*)?")
LONGITUDE = re.compile(r"(.* )?(lon|long|lng|longitude)( .*)?")
_COORDINATE = re.compile(rf"{LATITUDE.pattern}|{LONGITUDE.pattern}|easting|northing")
_X, _Y = (re.compile(rf"((point|coord|geo|gps) ?)?{axis}( ?(coord|coordinate|wgs84))?") for axis in "xy")
UNIT = re.compile(r"[cmkn]?m|in|ft|px|[km]?g|lbs?|m?s|sec|mins?|minutes|h|hours|days|pct|percent|pp[mb]|usd|eur|gbp")


def words_of(name: str) -> str:
    """`CustomerID`, `customer_id` and `Customer Id` all give `customer id`. readr writes `...1` for no name."""
    name = re.sub(r"\.\.\.[0-9]+$", "", name)
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def are_coordinates(names: list[str]) -> bool:
    return all(_COORDINATE.fullmatch(words_of(name)) for name in names)


def is_longitude(name: str) -> bool:
    return bool(LONGITUDE.fullmatch(words_of(name)))


def matching(table: Table, columns: list[int], pattern: re.Pattern[str]) -> list[int]:
    return [column for column in columns if pattern.fullmatch(words_of(table.names[column]))]


def coordinate_columns(table: Table, among: list[int]) -> tuple[int, int, bool] | None:
    """The columns whose names say that they run east and north, and whether they say degrees."""
    for patterns in [(LONGITUDE, LATITUDE), (_X, _Y), (re.compile("easting"), re.compile("northing"))]:
        east, north = (matching(table, among, pattern) for pattern in patterns)
        if len(east) == len(north) == 1 and east != north:
            return east[0], north[0], patterns[0] is LONGITUDE
    return None


def latitude_and_longitude(table: Table, columns: list[int]) -> list[int]:
    """By name where the names say which is which, else in that order. X runs east, except in TSPLIB."""
    for patterns in [(LATITUDE, LONGITUDE), (_X, _Y) if table.coordinates else (_Y, _X)]:
        latitude, longitude = (matching(table, columns, pattern) for pattern in patterns)
        if len(columns) == 2 and len(latitude + longitude) == 1:
            other = [column for column in columns if column not in latitude + longitude]
            latitude, longitude = latitude or other, longitude or other
        if len(latitude) == len(longitude) == 1 and latitude != longitude:
            return latitude + longitude
    if len(columns) != 2:
        raise InputError(
            "The haversine metric needs a latitude and a longitude. Name them, in that order, with `columns`; "
            f"the columns are {listed(table.names)}."
        )
    return columns

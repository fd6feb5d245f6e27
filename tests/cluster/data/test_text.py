import bz2
import contextlib
import gzip
import io
import lzma
import tracemalloc
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings, strategies as st

from vnsframe import InputError
from vnsframe_cluster.data import TableOptions, load
from vnsframe_cluster.data.loading import load_like
from vnsframe_cluster.data.readers import unpacking
from vnsframe_cluster.metrics.lookup import as_metric


def zipped(members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


CLEAN = "name,x,y\nZürich,1.5,20\nBern,-2.25,1300\nSão Paulo,3,40.5\nOslo,0.125,7\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
VALUES = [[1.5, 20], [-2.25, 1300], [3, 40.5], [0.125, 7]]
FORMS = {
    "clean": CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "windows-1252": GERMAN.encode("cp1252"),
    "utf-16 tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zstandard": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "zip from a Mac": zipped({"a/": "", "a/b.csv": CLEAN, "__MACOSX/a/._b.csv": "x", "a/.DS_Store": "x"}),
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "quoted decimal commas": "".join(f'"{line}"\n'.replace(";", '","') for line in GERMAN.splitlines()),
    "padded quotes": "".join(f'"{line}"\n'.replace(",", '", "') for line in CLEAN.splitlines()),
    "thousands points": GERMAN.replace("1300", "1.300,0"),
    "thousands commas": CLEAN.replace("1300", '"1,300"'),
    "thousands spaces": GERMAN.replace("1300", "1\u00a0300"),
    "currency": 'name,x,y\nZürich,1.5,$20\nBern,-2.25,"$1,300.00"\nSão Paulo,3,$40.5\nOslo,0.125,$7\n',
    "units": "name;x;y\nZürich;150%;20 kg\nBern;-225%;1300 kg\nSão Paulo;300%;40,5 kg\nOslo;12,5%;7 kg\n",
    "aligned": 'name  x   y\n Zürich 1.5 20\nBern  -2.25\t1300 \n"São Paulo" 3 40.5\nOslo 0.125 7\n',
    "full-width digits": CLEAN.replace("40.5", "４０．５"),
    "a row of units": CLEAN.replace("y\n", "y\n,km/h,[N m]\n", 1),
    "two exports joined": CLEAN.replace("São", "\ufeffname,x,y\nSão"),
    "bars": CLEAN.replace(",", "|"),
    "title": "Sales, by city\n\n" + CLEAN,
    "title from a spreadsheet": "Sales 2024;;\n;;\n" + GERMAN,
    "export details": "Exported by,Ann\nYear,2024\n\n" + CLEAN,
    "separator line": "sep=;\n" + GERMAN,
    "group names": "Place,Values,\n" + CLEAN,
    "code fence": f"```csv\n{CLEAN}```\n",
    "blank lines": CLEAN.replace("\nBern", "\n\n  \nBern") + "\n\n",
    "empty rows below": CLEAN + ",,\n,,\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": CLEAN.replace("\n", ",\n").replace("y,", "y"),
    "total": CLEAN + "Total,2.375,1367.5\n",
    "row names from R": CLEAN.removeprefix("name,"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_reads_the_same_however_it_was_saved(read, form):
    dataset = read(FORMS[form])
    assert dataset.values.tolist() == VALUES
    assert dataset.schema.names == ["x", "y"]
    assert [name.strip() for name in dataset.table.columns[0].to_pylist()] == ["Zürich", "Bern", "São Paulo", "Oslo"]


@pytest.mark.parametrize("form", [CLEAN, GERMAN, FORMS["aligned"]])
@pytest.mark.parametrize("title", ["", "Cities\n\n"])
def test_the_first_row_is_data_when_there_is_no_header(read, form, title):
    assert read(title + form.split("\n", 1)[1]).values.tolist() == VALUES


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1,5;2,5\n3,25;4,5\n", [[1.5, 2.5], [3.25, 4.5]]),
        ("1,5 2,5\n3,25 4,5\n", [[1.5, 2.5], [3.25, 4.5]]),
        ("1, 5\n3, 25\n", [[1, 5], [3, 25]]),
        ("1,5,7\n3,25,2\n", [[1, 5, 7], [3, 25, 2]]),
        ("100 200\n300 400\n", [[100, 200], [300, 400]]),
        ("100,200,300\n400,500,650\n", [[100, 200, 300], [400, 500, 650]]),
        ("1.5,200\n2.5,400\n", [[1.5, 200], [2.5, 400]]),
        ("x\n1,5\n3,25\n", [[1.5], [3.25]]),
        ("x,y\n1,5\n3,25\n", [[1, 5], [3, 25]]),
        ("4,5\n12,30\n", [[4, 5], [12, 30]]),
        ("1,5\n2\n3,25\n", [[1.5], [2], [3.25]]),
        ("4\n4\n9\n", [[4], [4], [9]]),
        ("x\n1\n2\n3\n", [[1], [2], [3]]),
        ("1,2,3\n4,5,6\n7,8,9\n", [[1, 2, 3], [4, 5, 6], [7, 8, 9]]),
        ("x,y\n1.234,2\n5.678,3\n", [[1.234, 2], [5.678, 3]]),
        ("address,x\n12 High Street,3\n14 Low Street,4\n", [[3], [4]]),
        ("when,x\n2020-01-01 10:00,3\n2020-01-02 11:00,4\n", [[3], [4]]),
        ('note,x\n"a\nb, c",3\n"d ""e""",4\n', [[3], [4]]),
        ('"long\nname",x\n1.5,3\n2.5,4\n', [[1.5, 3], [2.5, 4]]),
        ("name;x\nDoe, Jo;3\nRoe, Al;4\n", [[3], [4]]),
        ("# x,y\n1.5,3\n2.5,4\n", [[1.5, 3], [2.5, 4]]),
        ("# x y\n1.5 3\n2.5 4\n", [[1.5, 3], [2.5, 4]]),
        ("country,2019,2020\nPeru,5,7\nChad,6,2\n", [[5, 7], [6, 2]]),
        (",0,1\n0,0.5,1.5\n1,2.5,0.25\n", [[0.5, 1.5], [2.5, 0.25]]),
        ("0,1,2\n0.5,1.5,7.5\n2.5,0.25,1.5\n", [[0.5, 1.5, 7.5], [2.5, 0.25, 1.5]]),
    ],
)
def test_small_tables_that_mislead_sniffers(read, text, values):
    assert read(text).values.tolist() == values


@pytest.mark.parametrize(
    ("text", "message", "options", "values"),
    [
        ("1,5\n3,25\n", "two columns or one number", {"sep": ","}, [[1, 5], [3, 25]]),
        ("1,5\n3,25\n", "two columns or one number", {"decimal": ","}, [[1.5], [3.25]]),
        ("x;y\n1.234;5\n987;6\n", "'1.234'.*thousands", {"decimal": ","}, [[1234, 5], [987, 6]]),
        ("x\ty\n1,234\t5\n987\t6\n", "'1,234'.*thousands", {"decimal": "."}, [[1234, 5], [987, 6]]),
        ("1,2,3,4\n0,5,1,9\n4,1,7,2\n", "names or data", {"header": True}, [[0, 5, 1, 9], [4, 1, 7, 2]]),
    ],
)
def test_two_readings_stop_until_an_option_settles_it(read, text, message, options, values):
    with pytest.raises(InputError, match=message):
        read(text)
    assert read(text, **options).values.tolist() == values


def test_the_header_can_be_given_by_its_row(read):
    assert read("5,6\n1.5,2.5\nx,y\n3,4\n", header=3).values.tolist() == [[3, 4]]


def test_a_decimal_comma_is_found_far_down_the_file(read):
    assert read("x;y\n" + "1;2\n" * 30_000 + "1,5;2\n").values[-1].tolist() == [1.5, 2]


def test_a_very_long_cell_is_carried(read):
    assert read(f'shape,x\n"{"a, b " * 40_000}",1\nc,2\n').values.tolist() == [[1], [2]]


def test_missing_cells_keep_their_rows(read):
    values = read("x,y\n?,1\n2,NA\n,\n n/a ,\n4,5\n").values
    np.testing.assert_array_equal(values, [[np.nan, 1], [2, np.nan], [np.nan] * 2, [np.nan] * 2, [4, 5]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\n\nx,y\n1,2\n\n3,about 4\n5,6\n", "row 6, column 'y': 'about 4' is not a number"),
        ("name,x\nAl,(D)\nBo,4\nCy,6\n", "row 2, column 'x': '.D.' is not a number"),
        ("name,x\nAl,none\nBo,4\nCy,6\n", "row 2, column 'x': 'none'"),
        ("x,y\n" + "tbc,1\n" * 9 + "".join(f"{n}.5,1\n" for n in range(6)), "row 2, column 'x': 'tbc'"),
        ("x,y\n5 k,2\n300,4\n20,6\n", "row 2, column 'x': '5 k'.*unit, flag"),
        ("oops,2\n3,4.5\n5,6\n", "row 1, column 'column_1': 'oops'"),
        ("x,y\ntbc,late\n1,2\n3,4\n", "row 2, column 'x': 'tbc'"),
        ("x,y\n1 kg,2\n3 g,4\n5 kg,6\n", "row 3, column 'x': '3 g'"),
        ("x;y\n1,5;2.5\n3,5;4,5\n2,5;1,5\n", "row 2, column 'y': '2.5'"),
        ("x,y\n1,inf\n3,4\n", "row 2, column 'y': 'inf' is infinite"),
        ("x,y\n1,2\n\n3,4,5\n6,7\n", "Line 4 has 3 cell"),
        ("x,y,z\n1,2,3\n4,5,6\n7,8", "Line 4 has 2 cell"),
        ("1.5,2\n3,4,5\n6,7,8\n9,1,2\n", "Line 1 has 2 cell"),
        ('x,y,note\n1,2,a\n3,4,"b\n5,6,c\n7,8,d\n', "quote"),
        ("x,y\n1,5,2,5\n3,5,4,5\n1,1,2,2\n", "2 column names, but the rows below have 4"),
        ("", "empty"),
        ("x,y\n1,-1.797e308\n3,4\n", "row 2, column 'y'.*too large.*`missing`"),
        (zipped({"a.csv": CLEAN, "b.csv": CLEAN}), "must hold one file, but has 2: a.csv, b.csv"),
        ("x,y\n", "no rows"),
        ("a,b\nx,y\nz,y\n", "No column is left"),
        (bytes(range(256)), "not text"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-10], "ended before"),
    ],
)
def test_a_fault_is_named_with_its_place(read, content, message):
    with pytest.raises(InputError, match=rf"data\.csv: .*{message}"):
        read(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv: No such file"):
        load(tmp_path / "absent.csv", TableOptions(), as_metric("euclidean"))


def test_another_encoding_can_be_named(read):
    assert read("город,x\nМосква,1\nТверь,2\n".encode("cp1251"), encoding="cp1251").table.names == ["город", "x"]


def test_a_dash_reads_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(GERMAN.encode())))
    assert load("-", TableOptions(), as_metric("euclidean")).values.tolist() == VALUES


def test_a_company_called_total_is_not_a_total(read):
    assert len(read("firm,x\nShell,4\nEni,2\nTotal,5\n").values) == 3


@settings(
    max_examples=150, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(
    seed=st.integers(0, 2**32),
    shape=st.tuples(st.integers(3, 30), st.integers(1, 5)),
    digits=st.integers(0, 4),
    dialect=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", " .", " ,", "|.", ",,"]),
    header=st.booleans(),
    names=st.booleans(),
)
def test_what_pandas_writes_is_read_exactly_or_called_ambiguous(read, seed, shape, digits, dialect, header, names):
    rng = np.random.default_rng(seed)
    values = (rng.normal(rng.choice([0, 3]), 1, shape) * 10.0 ** rng.integers(1, 4)).round(digits)
    frame = pd.DataFrame(values if digits else values.astype(int)).add_prefix("v")
    if names:
        frame.insert(0, "name", rng.choice(["Al", "Bo Li", "Doe, Jo", "a;b"], len(frame)))
    try:
        found = read(frame.to_csv(sep=dialect[0], decimal=dialect[1], header=header, index=False)).values
    except InputError as error:
        assert "could be" in str(error)
    else:
        np.testing.assert_array_equal(found, values)


def rows_below(header, cells, count=40):
    return header + "\n" + "".join(",".join(map(str, cells(row))) + "\n" for row in range(count))


def levels(row, columns=4):
    return [round(5 + (row * 7 + column * 3) % 10 / 10, 1) for column in range(columns)]


@pytest.mark.parametrize(
    "text",
    [
        rows_below("gene,0,15,30,60", lambda row: [f"g{row}", *levels(row)]),
        rows_below("gene,0,15,30,60", lambda row: [f"g{row}", *(row * step % 97 for step in (7, 11, 13, 17))]),
        rows_below("gene,0,24", lambda row: [f"g{row}", *levels(row, 2)]),
        rows_below("sample,400.5,401.2,403.8", lambda row: ["abc"[row % 3], *levels(row, 3)]),
        rows_below("city,307,101,205", lambda row: ["abc"[row % 3], *levels(row, 3)]),
        rows_below("1,2,5,10,20", lambda row: levels(row, 5)),
    ],
    ids=lambda text: text[:28],
)
def test_a_header_of_numbers_is_never_taken_for_a_row(read, text):
    try:
        dataset = read(text)
    except InputError as error:
        assert "`header=True`" in str(error)
        dataset = read(text, header=True)
    assert len(dataset.values) == 40
    assert dataset.schema.names[-1] == text.split("\n")[0].split(",")[-1]


@pytest.mark.parametrize("mark", [":", "..", ".", "-", "–", ": c", "#DIV/0!"])
def test_a_mark_among_numbers_is_a_missing_cell(read, mark):
    values = read(f"geo\t2019\t2020\nAA\t1.5\t{mark}\nBB\t2.5\t2.7\nCC\t8.5\t8\n").values
    np.testing.assert_array_equal(values, [[1.5, np.nan], [2.5, 2.7], [8.5, 8]])


def test_flags_are_dropped_and_named_but_a_letter_after_every_number_is_a_unit(read):
    dataset = read("x\tage\n2.0 b\t3 d\n2.7 ep\t4 d\n8\t9 d\n")
    assert dataset.values.tolist() == [[2, 3], [2.7, 4], [8, 9]]
    assert [feature.unit for feature in dataset.schema.features] == ["", "d"]
    assert ["'x'" in note for note in dataset.table.notes if "flags" in note] == [True]


def test_the_marks_that_an_error_advises_are_missing_by_text_or_by_value(read):
    text = "x,y\n1,Unknown\n-999.0,4\n3,NA\n5,6\n"
    with pytest.raises(InputError, match="`missing='Unknown'`"):
        read(text)
    for missing in ("Unknown,-999", ["unknown", -999]):
        np.testing.assert_array_equal(
            read(text, missing=missing).values, [[1, np.nan], [np.nan, 4], [3, np.nan], [5, 6]]
        )


@pytest.mark.parametrize(
    "text",
    [
        '"x" "y"\n"3" 1 2\n"7" 2 3\n"8" 8 9\n',
        "x\ty\n12\t1\t2\n3\t2\t3\n8\t8\t9\n",
        '"x","y"\n"12",1,2\n"3",2,3\n"8",8,9\n',
        ",x,y\n12,1,2\n3,2,3\n3,8,9\n",
        "#1.2\t\t\t\n3\t2\t\t\nName\tDescription\tx\ty\ng1\tfoo\t1\t2\ng2\tbar\t2\t3\ng3\tbaz\t8\t9\n",
        "#1.2\n3\t2\nName\tDescription\tx\ty\ng1\tfoo\t1\t2\ng2\tbar\t2\t3\ng3\tbaz\t8\t9\n",
        "postalcode,x,y\n10001,1,2\nW1 2AB,2,3\n75002,8,9\n",
    ],
)
def test_row_names_codes_and_lines_above_the_header_are_not_data(read, text):
    dataset = read(text)
    assert (dataset.schema.names, dataset.values.tolist()) == (["x", "y"], [[1, 2], [2, 3], [8, 9]])


def test_a_header_below_rows_of_numbers_is_pointed_at(read):
    text = "5,6\n1.5,2.5\nx,y\n3,4\n5,7\n8,1\n"
    with pytest.raises(InputError, match="`header=3`"):
        read(text)
    assert len(read(text, header=3).values) == 3


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", ["Москва", "Тверь"]),
        ("cp1250", ["Łódź", "Gdańsk", "Wrocław"]),
        ("shift_jis", ["東京", "大阪", "名古屋"]),
        ("cp1252", ["Besançon", "Nîmes", "Sète"]),
        ("cp1252", ["£", "€"]),
    ],
)
def test_a_code_page_is_guessed_among_many_numbers_and_named(read, encoding, names):
    text = "BMI,town\n" + "".join(f"1.5,{name}\n" for name in names) + "2.5,a\n" * 3000
    table = read(text.encode(encoding)).table
    assert table.columns[1][: len(names)].to_pylist() == names
    assert any("`encoding`" in note for note in table.notes)
    assert not any("`encoding`" in note for note in read(text).table.notes)


def test_a_gzip_past_the_limit_is_refused_without_being_held(read, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_BYTES", 64 << 20)
    monkeypatch.setattr(unpacking, "_HELD_ON_TRUST", 8)
    assert read(FORMS["gzip"]).values.tolist() == VALUES
    content = gzip.compress(b"1,2\n" * (1 << 20)) * 17
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="exceeds the limit"):
            read(content)
        assert tracemalloc.get_traced_memory()[1] < 16 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("text", ["n\tpop\na\t1.200\nb\t950\n", "n|pop\na|1.200\nb|950\n", "pop\n1.200\n950\n"])
def test_points_that_could_separate_thousands_stop_until_the_mark_is_given(read, text):
    with pytest.raises(InputError, match="`decimal="):
        read(text)
    assert read(text, decimal=",").values.tolist() == [[1200], [950]]


@pytest.mark.parametrize("cells", ["1.200 950.000", "1.200 0.950 950", "1.125 3", "1.200 0"])
def test_three_decimals_alone_raise_no_doubt(read, cells):
    text = "n\tx\n" + "".join(f"a\t{cell}\n" for cell in cells.split())
    assert read(text).values[:, 0].tolist() == list(map(float, cells.split()))


@pytest.mark.parametrize("header", ["2023,2022,2021", "2021,2022,2023", "25°C,30°C,20°C", "USD 2020,EUR 2020,n"])
def test_years_in_either_order_and_labels_with_units_name_columns(read, header):
    dataset = read(rows_below(header, lambda row: [20 + row * 7 % 31, row * 100.5, levels(row)[0]]))
    assert (len(dataset.values), dataset.schema.names) == (40, header.split(","))


@pytest.mark.parametrize("form", ["{}{}°C", "{}{}°", "EUR {}{}", "{}R$ {}", "{}US${}", "{}{} zł", "{}{} Kč", "{}{} m²"])
@pytest.mark.parametrize("header", ["name,x\n", ""])
def test_units_and_currencies_are_read(read, form, header):
    text = f"{header}Al,{form.format('', 812.5)}\nBo,{form.format('-', 3.25)}\nCy,{form.format('', 7.5)}\n"
    assert read(text).values.tolist() == [[812.5], [-3.25], [7.5]]


@pytest.mark.parametrize("form", ["ABC {}", "CAD{}", "{}°N", "Rs{}"])
def test_codes_are_not_amounts(read, form):
    assert read("code,x\n" + "".join(f"{form.format(n)},1.5\n" for n in (12, 47, 31))).schema.names == ["x"]


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%dT%H:%M:%SZ",
        "%d.%m.%Y %H:%M",
        "%m/%d/%Y %I:%M:%S %p",
        "%d %b %Y %H:%M",
        "%d-%b-%Y %I:%M%p",
        "%B %d, %Y, %I:%M %p",
        "%Y-%m-%d %H:%M:%S UTC",
    ],
)
def test_dates_and_times_are_days_however_they_are_written(read, form):
    moments = pd.to_datetime(["2024-01-31 00:30", "2023-09-02 12:30", "2024-05-17 19:05", "2024-01-31 00:30"])
    found = read("when;x\n" + "".join(f"{moment:{form}};1\n" for moment in moments) + ";1\n", columns="when").values
    np.testing.assert_allclose(found[:, 0], [*(moment.timestamp() / 86_400 for moment in moments), np.nan], 1e-12)


@pytest.mark.parametrize(
    "cells", [" $(7,804.00)| $-   | $6,095.50 ", "$ -| $ (7,804)|$     6,095.5", "$6,095.5|$-|($7,804)"]
)
def test_the_accounting_format_is_read(read, cells):
    text = "sales\tshop\n" + "".join(f"{cell}\tx\n" for cell in cells.split("|"))
    assert sorted(read(text).values[:, 0]) == [-7804, 0, 6095.5]


def test_durations_are_seconds_even_in_a_later_file_that_has_only_short_ones(read, write):
    dataset = read("who,time\na,26:10:05\nb,59:30.5\nc,\n")
    np.testing.assert_array_equal(dataset.values[:, 0], [94_205, 3570.5, np.nan])
    assert load_like(dataset, write("who,time\nd,10:05\n")).values.tolist() == [[605]]
    assert read("at,x\n10:30,1\n24:00,2\n").schema.names == ["x"]


@pytest.mark.parametrize("cells", ["1/15/24 3/5/50", "15.01.24 05.03.50", "15-Jan-24 5-Mar-50", "20240115 19500305"])
def test_short_forms_of_dates_are_days(read, cells):
    text = "x;date\n" + "".join(f"1;{cell}\n" for cell in cells.split())
    expected = np.array(["2024-01-15", "1950-03-05"], "datetime64[D]").astype(int)
    assert read(text, "gower").values[:, 1].tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("first", "later", "is_same"),
    [
        ("kg 1 2", "g 1 2", False),
        ("[kg] 1 2", "1.5 2", True),
        ("12% 15%", "12 15", False),
        ("12 15", "12% 15%", False),
        ("12% 15%", "0.12 0.15", True),
        ("0.12 0.15", "12% 15%", True),
    ],
)
def test_a_later_file_must_have_the_same_unit(read, write, first, later, is_same):
    first, later = ("x,id\n" + "".join(f"{cell},\n" for cell in own.split()) for own in (first, later))
    dataset = read(first)
    with contextlib.nullcontext() if is_same else pytest.raises(InputError, match="when it was clustered"):
        assert len(load_like(dataset, write(later)).values) == 2

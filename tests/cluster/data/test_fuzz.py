"""Damaged files and options end in a result or an InputError. `FUZZ_ROUNDS=50 pytest` makes fifty times the trials."""

import contextlib
import io
import json
import os
import random
import re
import zipfile

import attrs
import numpy as np
import pytest

from vnsframe import InputError
from vnsframe.output import to_json
from vnsframe_cluster import cluster
from vnsframe_cluster.analysis.k_values import parse_k
from vnsframe_cluster.analysis.stored_model import Model
from vnsframe_cluster.commands.cluster import parse_column_weights
from vnsframe_cluster.commands.limit_options import LimitOptions
from vnsframe_cluster.commands.reading_options import ReadingOptions
from vnsframe_cluster.data import TableOptions, load
from vnsframe_cluster.data.loading import load_with
from vnsframe_cluster.data.writing import table_csv, typed_columns
from vnsframe_cluster.metrics.lookup import as_metric

from . import test_formats, test_frames, test_margins, test_text

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 1))
PIECES = [
    *",;\t| \n\r\"'{}[]()%?#:.-+=/\\0159eE\0\x0b\x1c\x85\xa0\u2028\ufeffé²٣１−€",
    *[
        "\n\n",
        "..",
        "inf",
        "-inf",
        "nan",
        "NA",
        "1e308",
        "1e999",
        "1e-320",
        "-1",
        "0",
        "True",
        "Total",
        "Subtotal",
        "Average",
        "Source:",
        "[1, 2]",
        " kg",
        " p",
        " PM",
    ],
    *["9" * 30, "9" * 5000, "2024-02-30", "9999-12-31", "0000-00-00", "31/01/2024", "25:61", "@data", "EOF"],
]
ARFF, TSP = test_formats.ARFF, test_formats.TSP
EXPLICIT = "DIMENSION: 3\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {}\nEDGE_WEIGHT_SECTION\n{}\nEOF\n"
TABLE_OPTIONS = [{}, {}, {"metric": "gower"}, {"header": 2}, {"weight": -1}, {"columns": "1..2", "missing": "-1"}]
MATRIX = [{"metric": "precomputed"}]
TEXTS = {
    "delimited": ([form for form in test_text.FORMS.values() if isinstance(form, str)], TABLE_OPTIONS),
    "headers": (
        ["gene,0,15,30\na,1.5,2,3\nb,2,1,7\nc,4,4,1\n", "T\n\n,2019,2020\n--,--,--\n0,5,7\n1,6,2\n"],
        TABLE_OPTIONS,
    ),
    "margins": (
        [
            test_margins.HEAD + test_margins.BODY + "Total,20,1400\nAverage,4,280\n\nSource: ONS\n",
            *(test_margins.HEAD + test_margins.grouped(own) for own in ("Total|Total|Subtotal", "N|S|W")),
        ],
        TABLE_OPTIONS,
    ),
    "cells": (
        [
            "a;b;c;d;e\n$1,5;12%;5 kg;(1,50);2,7 p\n$1.200,5;3%;7 kg;2,5-;:\n-$3;0;9 kg;1;8\n",
            "a|b\nkg|\n$ (1.50)|26:10:05\n$ -|3:07\na|b\n",
            "v,t\n[1 2],true\n[3 4],false\n",
        ],
        TABLE_OPTIONS,
    ),
    "dates": (
        ["a;b;c;d\n2024-01-31T10:00+01:00;31/01/2024 1:05 PM;3 Jan 2024;10:30\n2023-05-01;01/02/23;May 1, 2020;9:05\n"],
        [{"metric": "gower"}, {"columns": "1..4"}],
    ),
    "arff": (
        [
            ARFF + "1.5,'x, y',9\n% c\n?,z,1,{2}\n{0 1.5, 1 'x'}\n{1 z, 2 '?'} {3}\n",
            '@relation r\n@attribute d date "MM/dd/yyyy"\n@attribute n real\n@data\n01/02/1970,1\n?,3\n',
        ],
        [{}, {"metric": "gower"}],
    ),
    "instances": (
        [
            TSP,
            TSP.replace("EUC_2D", "GEO"),
            EXPLICIT.format("UPPER_ROW", "1 2\n3"),
            EXPLICIT.format("FULL_MATRIX", "0 1 2 1 0 3 2 3 0"),
            "4 3 2\n1 2 1\n2 3 4\n3 4 5\n",
        ],
        [{}],
    ),
    "triangles": (
        [",A,B,C\nA,0\nB,1,0\nC,8,7,0\n", "0\n1 0\n8 7 0\n9 8 2 0\n", ",,\n1,,\n8,7,\n", ",A,B\nB,1,\nC,8,7\n"],
        MATRIX,
    ),
    "long": (
        [test_formats.LONG, "from,to,km,n\n1,2,1,4\n1,3,5,4\n2,3,7,2\n3,3,0,1\n"],
        [{"metric": "precomputed", "long": True, role: 4} for role in ("weight", "ignore", "label")],
    ),
}


def damaged(rng, text):
    """With a few characters, cells or lines dropped, repeated, moved or replaced."""
    for _ in range(rng.choice([1, 1, 2, 3, 6])):
        parts = re.findall(rng.choice([r"(?s).", r"[\w.]+|\W", r"[\w.]+|\W", r".*\n|.+"]), text) or [""]
        at, other = rng.randrange(len(parts)), rng.choice(parts)
        piece = rng.choice(PIECES)
        parts[at] = rng.choice(["", piece, piece, piece + parts[at], other, parts[at] * rng.choice([2, 7])])
        text = "".join(parts[: at + 1] if rng.random() < 0.05 else parts)
    return text


def damaged_bytes(rng, data):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 3])):
        at = rng.randrange(len(data))
        data[at : at + 1] = rng.choice([rng.randbytes(1), rng.randbytes(1), b"\xff", b"\0", b"", rng.randbytes(4)])
    return bytes(data[: rng.randrange(len(data))] if rng.random() < 0.1 else data)


def survives(trials, make, use):
    """Some of the inputs must still be usable, or the trials would say nothing of what follows the parser."""
    used = 0
    for seed in range(trials * ROUNDS):
        given = make(random.Random(seed))
        try:
            with contextlib.suppress(InputError):
                use(*given)
                used += 1
        except BaseException as error:
            error.add_note(f"Seed {seed}: {given!r:.2000}")
            raise
    assert used


def read_and_write(data, options):
    options = dict(options)
    metric = as_metric(options.pop("metric", "euclidean"))
    dataset = load(data, TableOptions(scale="auto", **options), metric)
    assert len(dataset.values) == len(dataset.table) > 0 and dataset.values.shape[1] == len(dataset.schema.features)
    assert dataset.is_matrix or not np.isinf(dataset.values).any()
    assert dataset.account() and dataset.row_names(np.arange(1))
    assert table_csv(dataset.table) and typed_columns(dataset.table, {})
    if not dataset.is_matrix:
        np.testing.assert_array_equal(load_with(dataset.schema, data, TableOptions()).values, dataset.values)


@pytest.mark.parametrize("parser", TEXTS)
def test_damaged_text(parser):
    texts, options = TEXTS[parser]
    survives(80, lambda rng: (damaged(rng, rng.choice(texts)).encode(), rng.choice(options)), read_and_write)


def test_damaged_archives_encodings_and_binary_files(write):
    files = [form for form in test_text.FORMS.values() if isinstance(form, bytes)]
    files += [test_formats.npy(np.eye(3)), test_frames.MIXED.to_parquet(), test_formats.merged_xlsx()]
    survives(200, lambda rng: (damaged_bytes(rng, rng.choice(files)),), lambda data: read_and_write(write(data), {}))


def test_damaged_sheets():
    books = [zipfile.ZipFile(io.BytesIO(make())) for make in (test_formats.merged_xlsx, test_formats.merged_ods)]

    def with_a_damaged_sheet(rng):
        book = rng.choice(books)
        members = {name: book.read(name) for name in book.namelist()}
        name = next(name for name in members if name.endswith(("sheet1.xml", "content.xml")))
        parts = re.split(r'(?<=[">])([\w:.]+)(?=["<])', members[name].decode())
        for at in rng.sample(range(1, len(parts), 2), rng.choice([1, 2])):
            parts[at] = rng.choice([*PIECES, *parts[1::2], "XFD1048576", "A1:XFD1048576", "C4:A1", "999999999"])
        return test_text.zipped(members | {name: "".join(parts)}), rng.choice(TABLE_OPTIONS)

    survives(120, with_a_damaged_sheet, read_and_write)


def test_damaged_options():
    table = b"a,b c,d,v\n1,2,3,[1 2]\n4,6,8,[3 5]\n"
    uses = {
        "2..20": parse_k,
        "a=2,b c=0.5": lambda text: read_and_write(table, {"column_weights": parse_column_weights([text])}),
        "a,2..-1": lambda text: read_and_write(table, {"columns": text}),
        "b c..v": lambda text: read_and_write(table, {"ignore": text, "categorical": text}),
        "5%": lambda text: (LimitOptions(outliers=text).fields(), LimitOptions(balance=text).fields()),
        "A=90,B=1e2": lambda text: LimitOptions(capacity=text).fields(),
        "1": lambda text: read_and_write(table, ReadingOptions(header=text).fields()),
        ",": lambda text: read_and_write(table, {"sep": text}),
        "utf-8": lambda text: read_and_write(table, {"encoding": text}),
        "-999,8": lambda text: read_and_write(table, {"missing": text}),
    }

    def make(rng):
        usual = rng.choice(list(uses))
        return usual, damaged(rng, usual)

    survives(300, make, lambda usual, text: uses[usual](text))


@pytest.mark.parametrize("option", attrs.fields_dict(TableOptions))
def test_options_of_any_type(option):
    table = b"a,b,c\n1,2,3\n4,6,8\n"
    for value in [None, True, 0, -1, 2.5, np.int64(2), "yes", b"a", [], [None], [[1]], {"a": "b"}, np.eye(2), object]:
        with contextlib.suppress(InputError):
            assert len(load(table, TableOptions(**{option: value}), as_metric("gower")).values)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_damaged_models(write):
    rows = write("a,b,c,d\n1,x,2024-01-31,5 kg\n2,y,2024-02-01,6 kg\n9,y,,9 kg\n8,x,2020-01-01,1 kg\n")
    answers = [cluster(rows, 2, **own) for own in ({}, {"method": "means"}, {"metric": "gower"}, {"metric": "dtw"})]
    models = [(rows, answer) for answer in answers]
    models.append((pairs := write(test_formats.LONG, "pairs.csv"), cluster(pairs, 2, long=True, weight=4)))
    values = [None, True, -1, 0, 7, 10**30, 1e99, float("nan"), "", "x", "precomputed", "day", [], [None], [[1]], {}]

    def places(node):
        for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
            yield from [(node, key), *places(node[key])]

    def make(rng):
        file, answer = rng.choice(models)
        model = json.loads(to_json(answer.model.document))
        node, key = rng.choice(list(places(model)))
        node.pop(key) if rng.random() < 0.2 else node.__setitem__(key, rng.choice(values))
        return {"format": answer.document["format"], "model": model}, file, answer.result.solution.problem

    def use(document, file, problem):
        model = Model.read(write(json.dumps(document), "result.json"))
        assigned = model.assign(file, TableOptions(), model.metric())
        assert table_csv(assigned.dataset.table, after={"cluster": assigned.labels}) and model.start_for(problem)

    survives(120, make, use)

"""Seeded fuzz tests: any k, and any stored result, ends in an answer or in a clear error."""

import contextlib
import copy
import json
import random

import numpy as np
import pandas as pd
import pytest

from vnsframe import InputError
from vnsframe.output import to_json
from vnsframe_cluster import cluster
from vnsframe_cluster.analysis.k_values import values_of_k
from vnsframe_cluster.analysis.stored_model import Model
from vnsframe_cluster.data import TableOptions

ODD_VALUES = [None, True, -1, 0, 2, 1.5, 1e308, np.inf, np.nan, 10**400, "", "x", "gower", "precomputed", "haversine"]
ODD_VALUES += [[], [None], [[]], [1, 2], ["a"], {}, {"a": 1}]
PIECES = ["", "0", "1", "2", "17", "9" * 18, "9" * 5000, "..", ".", "-", " ", ",", "e", "٣", "²", "\n", "\0", "+"]
NUMBERS = pd.DataFrame(np.random.default_rng(0).random((12, 2)) * [1, 100], columns=["a", "b"])
RESULTS = {
    "gower": (NUMBERS.assign(c=list("xyz") * 4), {"metric": "gower"}),
    "means": (NUMBERS, {"method": "means"}),
    "missing cells": (NUMBERS.mask(NUMBERS < 0.2), {}),
    "mahalanobis": (NUMBERS, {"metric": "mahalanobis"}),
    "matrix": (NUMBERS, {"metric": "precomputed"}),
}


def test_any_k_gives_rising_whole_numbers_or_a_clear_error():
    rng = random.Random(0)
    texts = ["".join(rng.choices(PIECES, k=rng.randint(0, 4))) for _ in range(3000)]
    others = [np.array(3), np.eye(2, dtype=int), np.arange(1, 4), b"5", *ODD_VALUES, *([own, 2] for own in ODD_VALUES)]
    accepted = 0
    for given in [*texts, *others]:
        with contextlib.suppress(InputError):
            ks = values_of_k(given, None)
            assert ks == sorted(set(ks)) and all(type(k) is int and k >= 1 for k in ks) and len(ks) <= 1000
            accepted += 1
    assert accepted > 100


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


@pytest.mark.parametrize("kind", RESULTS)
@pytest.mark.filterwarnings("ignore")
def test_a_damaged_result_labels_rows_or_is_refused(kind, tmp_path):
    (data, options), rng, path, refused = RESULTS[kind], random.Random(0), tmp_path / "result.json", 0
    whole = json.loads(to_json({"format": 1, "model": cluster(data, 2, **options).model.document}))
    for _ in range(150):
        document = copy.deepcopy(whole)
        node, key = rng.choice(list(places(document)))
        node[key] = rng.choice(ODD_VALUES)
        if rng.random() < 0.1:
            del node[key]
        path.write_text(json.dumps(document))
        try:
            model = Model.read(path)
            assert set(model.assign(data, TableOptions(), model.metric()).labels) <= {-1, 0, 1}
        except InputError:
            refused += 1
    assert 30 < refused < 150

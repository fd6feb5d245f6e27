"""The vector type, which leans on Numba's internals, against NumPy; here and on a processor with no wide registers."""

import os
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

from vnsframe_cluster.engine.compiler import lanes
from vnsframe_cluster.engine.compiler.lanes import WIDTH, load, store


@numba.njit(error_model="numpy")
def exercise(first, second, values, sums, masks):
    a, b = load(first), load(second)
    store(values[0], a + b * 2.0)
    store(values[1], (1.0 - a) / b)
    store(values[2], lanes.minimum(a, b))
    store(values[3], lanes.maximum(a, 0.5))
    store(values[4], lanes.sqrt(lanes.absolute(a)))
    store(values[5], lanes.where(a < b, a, 7.0))
    store(values[6], lanes.like(lanes.double(lanes.single(a)), first))
    store(values[7], lanes.spread(3.0, first))
    sums[0], sums[1], sums[2] = lanes.total(a), lanes.smallest(a), lanes.largest(a)
    masks[0], masks[1], masks[2], masks[3] = a < b, a <= b, a > b, a == b
    masks[4], masks[5] = lanes.first_lane(a > b), lanes.count_lanes(a > b)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_each_operation_equals_numpys(dtype):
    a, b = np.random.default_rng(0).normal(size=(2, WIDTH)).astype(dtype)
    b[::5], b[-1] = a[::5], np.inf
    values, sums, masks = np.empty((8, WIDTH), dtype), np.empty(3), np.empty(6, int)
    exercise(a, b, values, sums, masks)
    arithmetic = [a + b * 2, (1 - a) / b, np.minimum(a, b), np.maximum(a, 0.5), np.sqrt(np.abs(a))]
    others = [np.where(a < b, a, 7), a.astype(np.float32), np.full(WIDTH, 3)]
    np.testing.assert_allclose(values, arithmetic + others, rtol=4 * np.finfo(dtype).eps)
    np.testing.assert_allclose(sums, [a.sum(), a.min(), a.max()], rtol=WIDTH * np.finfo(dtype).eps)
    bits = [int(found @ 2 ** np.arange(WIDTH)) for found in (a < b, a <= b, a > b, a == b)]
    assert masks.tolist() == [*bits, np.argmax(a > b), np.sum(a > b)]


def test_the_kernels_hold_on_a_generic_processor():
    prices = Path(__file__).parents[1] / "model/test_drafts.py"
    tests = [
        f"{__file__}::test_each_operation_equals_numpys",
        f"{prices}::test_every_price_equals_the_recomputed_change",
    ]
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *tests]
    done = subprocess.run(command, env=os.environ | {"NUMBA_CPU_NAME": "generic"}, capture_output=True, text=True)
    assert "3 passed" in done.stdout, done.stdout

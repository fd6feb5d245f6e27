"""A million rows through `vnsframe cluster --out`, beside pandas; and what judging and describing them adds."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs

from vnsframe_cluster import cluster

from . import peers

ROWS, COLUMNS, K = 1_000_000, 8, 10
COMMAND = [sys.executable, "-c", "from vnsframe.cli import main; main()", "cluster"]


def whole_command(file, method, seed):
    options = f"-k {K} --method {method} --seed {seed} --force --out".split()
    line = [*COMMAND, file, *options, file.with_name("out")]
    return peers.timed(lambda: subprocess.run(line, check=True, capture_output=True))[0]


def additions(frame, method, seed):
    """The verdict, the stability, the gap, the marks, the profiles and the sentences, which are made on first use."""
    answer = cluster(frame, K, method=method, seed=seed)
    return peers.timed(lambda: (answer.clusters, answer.gap, answer._found.flags))[0]


def million_rows(data, seeds):
    """With four decimals, which pandas writes about twice as fast as it does all of them."""
    rows = make_blobs(ROWS, COLUMNS, centers=K, cluster_std=2, random_state=0)[0]
    numbers = pd.DataFrame(rows.round(4)).add_prefix("x")
    files = {"numbers": numbers, "mixed": as_people_save_it(numbers)}
    return [{"File": name} | row for name, frame in files.items() for row in beside_pandas(frame, seeds)]


def as_people_save_it(numbers):
    """An identifier, two columns of text, dates, and four columns of numbers, of which two have gaps."""
    rng = np.random.default_rng(0)
    frame = numbers.iloc[:, :4].mask(rng.random((ROWS, 4)) < [0, 0, 0.03, 0.05])
    return frame.assign(
        id=[f"C{row:07}" for row in range(ROWS)],
        city=rng.choice(["Zürich", "Paris, TX", "Oslo", "São Paulo"], ROWS),
        plan=rng.choice(["basic", "gold"], ROWS),
        joined=np.datetime64("2015-01-01") + rng.integers(0, 3000, ROWS),
    )


def beside_pandas(frame, seeds):
    table = []
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(file := Path(folder, "rows.csv"), index=False)
        copies = [
            peers.timed(lambda: pd.read_csv(file).to_csv(file.with_name("copy.csv"), index=False))[0] for _ in seeds
        ]
        for method in ["medoids"] if frame.isna().any(axis=None) else ["medoids", "means"]:
            repr(cluster(frame[:50_000], K, method=method))  # Loads the kernels.
            whole = np.median([whole_command(file, method, seed) for seed in seeds])
            added = np.median([additions(frame, method, seed) for seed in seeds])
            table.append(
                {
                    "Method": method,
                    "The command, s": f"{whole:.2f}",
                    "pandas, s": f"{np.median(copies):.2f}",
                    "Ratio": f"{whole / np.median(copies):.2f}",
                    "Judging and describing, s": f"{added:.2f}",
                }
            )
    return table

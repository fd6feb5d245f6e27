"""The examples' problems on the bundled recipes: `python -m tests.benchmarks.new_problems DATA [PARTS]`.

DATA holds nug30.dat, tai20a.dat and chr25a.dat of QAPLIB, G11.txt of Gset, and mknapcb5-01.txt of OR-Library.
PARTS are names of instances, `overhead` or `tuning`; the default is all. Each prints a row or a line for the manual.
"""

import statistics
import sys
from pathlib import Path

from tests.benchmarks import overhead
from vnsframe.experiments import compare, tune
from vnsframe.experiments.running.execution import machine

EXAMPLES = Path(__file__).parents[2] / "examples"
SEEDS, SECONDS = 10, 10
RECIPES = {
    "qap": {"recipe": "permutation-tabu", "problem": "qap", "objective": "flow_cost"},
    "max_cut": {"recipe": "bits-tabu", "problem": "max_cut", "objective": "cut"},
    "knapsack": {"recipe": "bits-tabu", "problem": "knapsack", "objective": "profit"},
}
INSTANCES = {  # The example, the file, the best known value, and how far below it the target may lie.
    "nug30": ("qap", "nug30.dat", 6124, 0),
    "tai20a": ("qap", "tai20a.dat", 703482, 0),
    "G11": ("max_cut", "G11.txt", 564, 0.01),
    "mknapcb5-01": ("knapsack", "mknapcb5-01.txt", 59187, 0.005),
}
POOR = {
    "problem": "qap",
    "objective": "flow_cost",
    "initial": "random",
    "shake": {"type": "swap", "times": 10},
    "neighbourhood": "swap",
    "local_search": {"type": "first_improvement", "steps": 3},
    "acceptance": "always",
}
PARAMETERS = {
    "shake.times": {"low": 1, "high": 10},
    "local_search": [
        {"type": "first_improvement", "steps": {"low": 1, "high": 100, "log": True}},
        {"type": "tabu", "patience": {"low": 10, "high": 1000, "log": True}},
    ],
    "acceptance": ["always", "better", "annealing"],
}


def race(data, name):
    example, file, best, slack = INSTANCES[name]
    instance = {"data": data / file, "best_known": best, "target": best * (1 - slack)}
    source = {"recipes": {example: RECIPES[example]}, "instances": {name: instance}, "seeds": SEEDS, "seconds": SECONDS}
    runs = compare(source, plugins=[EXAMPLES / f"{example}.py"]).runs
    times = runs["time to target"].fillna(float("inf"))
    lines = len((EXAMPLES / f"{example}.py").read_text(encoding="utf-8").splitlines())
    target = f"within {slack:.1%} of {best:,}" if slack else f"the optimum, {best:,}"
    reached = f"{runs['time to target'].count()} of {SEEDS}"
    return f"| {name} | {lines} | {target} | {reached} | {statistics.median(times):.1f} s | {times.max():.1f} s |"


def tuning(data):
    instances = {name: {"data": data / f"{name}.dat"} for name in ("tai20a", "nug30", "chr25a")}
    settings = {"parameters": PARAMETERS, "trials": 20, "test": ["nug30", "chr25a"]}
    source = {"recipes": {"poor": POOR}, "instances": instances, "seeds": 8, "seconds": 0.1, "tune": settings}
    tuned = tune(source, plugins=[EXAMPLES / "qap.py"])
    return f"{tuned.parameters}\n{tuned.comparison.summary.to_string()}\n{tuned.verdict}"


def loop():
    found = overhead.measure(repeats=15)
    return f"{found['vnsframe']:.2f} µs an iteration, against {found['alns']:.2f} µs for ALNS."


if __name__ == "__main__":
    folder, *parts = sys.argv[1:]
    print(machine())
    for part in parts or [*INSTANCES, "overhead", "tuning"]:
        others = {"overhead": loop, "tuning": lambda: tuning(Path(folder))}
        print(others[part]() if part in others else race(Path(folder), part), flush=True)

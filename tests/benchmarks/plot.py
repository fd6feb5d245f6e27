"""Cost against time, beside the peers."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

STYLES = {
    "FasterPAM": ("s", "#D55E00"),
    "OneBatchPAM": ("^", "#E69F00"),
    "Breathing": ("D", "#009E73"),
    "KMeans × 10": ("v", "#CC79A7"),
}


def draw(races, path, columns=4):
    figure = Figure(figsize=(2.9 * columns, 0.5 + 2.1 * -(-len(races) // columns)), layout="constrained")
    legend = {}
    for number, race in enumerate(races, 1):
        axes = figure.add_subplot(-(-len(races) // columns), columns, number)
        reference = next(iter(race.peers.values())).cost
        for history in race.histories:
            seconds = np.append(history["seconds"], max(race.ours.seconds, history["seconds"][-1]))
            excess = 100 * (np.append(history["cost"], history["cost"][-1]) / reference - 1)
            [legend["vnsframe, each seed"]] = axes.step(seconds, excess, where="post", color="#0072B2", linewidth=1)
        highest = 0.0
        for name, (seconds, cost) in ((name, found) for name, found in race.peers.items() if name in STYLES):
            highest = max(highest, excess := 100 * (cost / reference - 1))
            [legend[name]] = axes.plot(seconds, excess, STYLES[name][0], color=STYLES[name][1])
        axes.axhline(0, color="0.75", linewidth=0.6, zorder=0)
        top = max(3.0, 1.2 * highest)
        axes.set(xscale="log", ylim=(100 * (race.ours.cost / reference - 1) - 0.15 * top, top))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.set_xlim(left=0.8 * 10 ** np.floor(np.log10(min(history["seconds"][0] for history in race.histories))))
        axes.set_title(f"{'k-medoids' if 'FasterPAM' in race.peers else 'k-means'}: {race.title}", fontsize=9.5)
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(legend.values(), legend.keys(), loc="outside upper center", ncols=len(legend), frameon=False)
    figure.supxlabel("seconds", fontsize=10)
    figure.supylabel("cost above FasterPAM or breathing k-means, %", fontsize=10)
    figure.savefig(path, dpi=90)

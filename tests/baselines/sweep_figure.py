"""The figure of Q(C) and time against KN, for docs/paper.md."""

from matplotlib.figure import Figure

from vnsframe.output import PALETTE, styled

SCOPES = {"data": "Cost counted on all rows", "neighbours": "Cost counted on the neighbours"}
TICKS = {0.0625: "1/16", 0.125: "1/8", 0.25: "1/4", 0.5: "1/2", 1: "1", 2: "2", 4: "4"}


@styled()
def sweep_figure(runs, baseline, data):
    """Medians over the seeds, in bands between the quartiles, with K-means as a dashed line."""
    figure = Figure((10, 6), layout="constrained")
    grid = figure.subplots(2, 2, sharex=True, sharey="row")
    for column, (scope, title) in zip(grid.T, SCOPES.items(), strict=True):
        searchers = runs[runs["neighbourhood.scope"] == scope].groupby("local_search", sort=False)
        for axes, measure in zip(column, ["Q(C)", "seconds"], strict=True):
            for (name, own), colour, marker in zip(searchers, PALETTE, "os^v", strict=False):
                quartiles = own.groupby("neighbourhood.share")[measure].quantile([0.25, 0.5, 0.75]).unstack()
                axes.plot(quartiles[0.5], color=colour, marker=marker, markersize=4, label=name)
                axes.fill_between(quartiles.index, quartiles[0.25], quartiles[0.75], color=colour, alpha=0.12, lw=0)
            axes.axhline(baseline[measure].median(), color="black", linestyle="--", lw=1, label="classical K-means")
            axes.grid()
        column[0].set_title(title)
        column[1].set(xscale="log", yscale="log", xlabel="KN, as a multiple of N/K")
        column[1].set_xticks(list(TICKS), TICKS.values())
        column[1].yaxis.set_major_formatter("{x:g}")
        column[1].minorticks_off()
    grid[0, 0].set_ylabel("Q(C)")
    grid[1, 0].set_ylabel("seconds")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    figure.suptitle(f"HC_VNS against KN, on {data}", x=0.01, ha="left", fontweight="bold")
    return figure

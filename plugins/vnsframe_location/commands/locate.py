"""`vnsframe locate`."""

from typing import Annotated

from typer import Argument, Option

from vnsframe import cli
from vnsframe_cluster import ReadingOptions, SitingOptions, parse_k
from vnsframe_location.commands.place_options import AmountOptions, GisOptions, NetworkOptions, as_number, new_places
from vnsframe_location.report import FILES


def locate(
    file: Annotated[
        str | None,
        Argument(
            metavar="[CLIENTS]",
            help="A table, GeoJSON, GeoPackage, shapefile or GeoParquet; or costs. With --network, every node if none.",
        ),
    ] = None,
    *,
    k: Annotated[
        str | None, Option("-k", metavar="K|A..B", help="The number of sites, or a range for the trade-off curve.")
    ] = None,
    model: Annotated[
        str,
        Option(
            metavar="NAME",
            help="median: the shortest mean trip. centre: the shortest worst trip. max-cover: the most within the "
            "radius. set-cover: the fewest sites that cover all. fixed-charge: the least cost of opening and travel.",
        ),
    ] = "median",
    radius: Annotated[
        str | None,
        Option(metavar="TRIP", help="The longest trip that counts as covered, as in 5, 800m or 10min."),
    ] = None,
    metric: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="manhattan, precomputed and more. The default is the straight line, in km for places on the Earth.",
        ),
    ] = None,
    siting: SitingOptions,
    amounts: AmountOptions,
    network: NetworkOptions,
    gis: GisOptions,
    reading: ReadingOptions,
    source: Annotated[
        str | None, Option("--recipe", metavar="RECIPE", help="The search: a YAML file or a bundled recipe.")
    ] = None,
    options: cli.RunOptions,
) -> None:
    """Choose sites to serve clients: for short trips, for coverage, or for the least cost."""
    folder, counts = options.folder(FILES), parse_k(k)

    from vnsframe import read_yaml
    from vnsframe_location.questions import Question
    from vnsframe_location.report.briefing import Briefing

    places = new_places(file, metric, siting, amounts, network, gis, reading, options.registry)
    question = Question(places, model, counts if len(counts[:2]) > 1 else min(counts, default=None), as_number(radius))
    source, overrides = (source, ()) if source else (question.recipe_name, question.overrides)
    written = read_yaml(options.registry.find_recipe(source))
    seeded = isinstance(written, dict) and written.get("seed") is not None
    recipe = options.load(source, question.problem, overrides if seeded else [*overrides, "seed=0"])
    if folder:
        folder.protect(places.files)

    briefing = Briefing(question.answer(recipe, options.run))
    if folder:
        from vnsframe_location.report.plan_files import save_plan

        save_plan(briefing, folder)
    if options.json:
        from vnsframe_location.report.plan_files import plan_document

        cli.print_json(plan_document(briefing))
    else:
        from vnsframe_location.report.plan_text import plan_text

        print(plan_text(briefing))
        print(f"Saved in {folder.path}: open report.html." if folder else "To save it with a map, add --out FOLDER.")
    cli.exit_if_cancelled(briefing.plan.result)

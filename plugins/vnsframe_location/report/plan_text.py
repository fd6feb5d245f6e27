"""A plan in a terminal."""

from vnsframe.cli import format_table
from vnsframe.output import printable
from vnsframe_location.report.briefing import Briefing, Listing

MOST_SITES, MOST_LEFT_OUT = 25, 5


def plan_text(briefing: Briefing) -> str:
    plan = briefing.plan
    parts = [
        _lines(*briefing.scene.account),
        _lines(f"{briefing.title}.", briefing.assurance) + "\n" + format_table(briefing.headlines.items()),
        _table(briefing.shares),
        _table(briefing.sites(MOST_SITES)),
        _lines(briefing.on_left_out) + ("\n" + _table(briefing.left_out(MOST_LEFT_OUT)) if len(plan.left_out) else ""),
        _table(briefing.curve) + "\n" + briefing.on_curve if plan.curve else "",
        briefing.on_search,
    ]
    return "\n\n".join(filter(None, parts))


def _lines(*lines: str) -> str:
    return "\n".join(printable(line) for line in lines if line)


def _table(listing: Listing) -> str:
    numbers = [column for column in range(len(listing.header)) if column not in listing.text]
    rows = [[" ".join(cell.splitlines()) for cell in row] for row in listing.rows]
    table = format_table(rows, listing.header, numbers) if listing.rows else ""
    return table + f"\n... and {listing.more:,} more." * bool(listing.more)

"""Tables for a terminal."""

from collections.abc import Iterable, Sequence

from vnsframe.output.text import printable

PIPED_WIDTH = 120


def print_table(rows: Iterable[Sequence[object]], header: Sequence[str] = (), right: Iterable[int] = ()) -> None:
    """Print what `format_table` gives."""
    print(format_table(rows, header, right))


def format_table(rows: Iterable[Sequence[object]], header: Sequence[str] = (), right: Iterable[int] = ()) -> str:
    """Aligned columns, of which those numbered in `right` are flush right. Cells are never markup."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    rows, right = list(rows), set(right)
    titles = header or [""] * max(map(len, rows), default=0)
    columns = [
        Column(Text(t), justify="right" if n in right else "left", overflow="fold") for n, t in enumerate(titles)
    ]
    table = Table(*columns, box=None, show_header=bool(header), pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console(force_jupyter=False, color_system=None)
    if not console.is_terminal:
        console.width = PIPED_WIDTH
    with console.capture() as captured:
        console.print(table)
    return "\n".join(line.rstrip() for line in captured.get().splitlines())

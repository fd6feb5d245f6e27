"""Tables as text: for the terminal and the page, and as CSV, Markdown and LaTeX."""

import re
from typing import Any

import pandas as pd

from vnsframe.output.text import FORMULA, format_cell

PRECISE = ("best", "mean", "worst")
"""The columns in which recipes may differ only in late digits."""


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """The table with every cell formatted."""
    table = table.round({"gap %": 5})  # Finer gaps are the rounding of the best known value.
    cells = {
        name: [format_cell(None if pd.isna(value) else value, 7 if name in PRECISE else 4) for value in table[name]]
        for name in table
    }
    return pd.DataFrame(cells, dtype=object)


def numeric_columns(table: pd.DataFrame) -> list[int]:
    return [n for n, dtype in enumerate(table.dtypes) if pd.api.types.is_numeric_dtype(dtype)]


def to_csv(table: pd.DataFrame) -> str:
    """Numbers keep all their digits. An apostrophe goes before text that a spreadsheet would take for a formula."""

    def defused(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and re.match(FORMULA, cell) else cell

    words = {name: table[name].map(defused) for name in table.columns.delete(numeric_columns(table))}
    return table.assign(**words).rename(columns=defused).to_csv(index=False, lineterminator="\n")


def to_markdown(table: pd.DataFrame) -> str:
    def line(cells: Any) -> str:
        return "| " + " | ".join(map(escape_markdown, cells)) + " |\n"

    right = numeric_columns(table)
    rule = "|" + "".join(" ---: |" if n in right else " --- |" for n in range(table.shape[1])) + "\n"
    return line(table.columns) + rule + "".join(map(line, as_text(table).to_numpy()))


def escape_markdown(text: str) -> str:
    """On one line. An underscore inside a word is no markup, and stays as it is."""
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def to_latex(table: pd.DataFrame) -> str:
    """A `tabular` with the rules of the booktabs package."""
    right = numeric_columns(table)
    columns = "".join("r" if n in right else "l" for n in range(table.shape[1]))
    with pd.option_context("styler.render.max_elements", table.size + 1):
        return as_text(table).to_latex(index=False, escape=True, column_format=columns)

"""Tables as text: for the terminal and the page, and as CSV, Markdown and LaTeX."""

import itertools
import re
from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd

from vnsframe.output.text import FORMULA, format_cell

PRECISE = ("best", "mean", "worst", "best known", "found")
"""The columns in which recipes may differ only in late digits."""
ALIGNED = ("mean gap %", "time to best")
"""The columns of a paper's table, which have three decimals unless a time is too short for that."""
FITTED = r"""% With the package graphicx, a table that is wider than the line is scaled down.
\ifdefined\resizebox
\providecommand{\fitted}[1]{\noindent\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1\unskip}}
\else
\providecommand{\fitted}[1]{#1}
\fi
"""
LATEX = {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "–": "--",
    "−": "-",
    "×": r"$\times$",
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[*"},  # After the end of a row, they would be read as its options.
}


def heading(column: Any) -> str:
    """A column's name without its group."""
    return column[-1] if isinstance(column, tuple) else column


def groups(table: pd.DataFrame) -> list[tuple[str, int]]:
    """The headings above the columns' own, if there are any, and how many columns each spans."""
    names = table.columns.get_level_values(0) if table.columns.nlevels > 1 else []
    return [(name, len(list(columns))) for name, columns in itertools.groupby(names)]


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """The table with every cell formatted."""

    def cell(value: Any, name: str) -> str:
        if pd.isna(value):
            return format_cell(None)
        if name in ALIGNED and table.columns.nlevels > 1 and not (name == "time to best" and value < 0.01):
            return f"{round(value, 3) + 0.0:,.3f}"
        if name == "gap %":
            value = round(value, 5)  # Finer gaps are the rounding of the best known value.
        if name in PRECISE:
            return format_cell(value, 7)
        return format_cell(value, 2 if name in ALIGNED else 4)

    return pd.DataFrame({name: [cell(value, heading(name)) for value in table[name]] for name in table}, dtype=object)


def numeric_columns(table: pd.DataFrame) -> list[int]:
    return [n for n, dtype in enumerate(table.dtypes) if pd.api.types.is_numeric_dtype(dtype)]


def to_csv(table: pd.DataFrame) -> str:
    """Numbers keep all their digits. An apostrophe goes before text that a spreadsheet would take for a formula."""

    def defused(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and re.match(FORMULA, cell) else cell

    words = {name: table[name].map(defused) for name in table.columns.delete(numeric_columns(table))}
    return table.assign(**words).rename(columns=defused).to_csv(index=False, lineterminator="\n")


def marked_rows(
    table: pd.DataFrame, bold: pd.DataFrame | None, escape: Callable[[str], str], embolden: Callable[[str], str]
) -> list[list[str]]:
    """The formatted cells in some markup."""
    return [
        [embolden(escape(cell)) if bold is not None and bold.iat[i, j] else escape(cell) for j, cell in enumerate(row)]
        for i, row in enumerate(as_text(table).to_numpy())
    ]


def to_markdown(table: pd.DataFrame, bold: pd.DataFrame | None = None) -> str:
    def line(cells: Iterable[str]) -> str:
        return "| " + " | ".join(cells) + " |\n"

    right = numeric_columns(table)
    names = (": ".join(filter(None, name)) if isinstance(name, tuple) else name for name in table.columns)
    rule = ("---:" if n in right else "---" for n in range(table.shape[1]))
    rows = marked_rows(table, bold, escape_markdown, "**{}**".format)
    return "".join(map(line, [map(escape_markdown, names), rule, *rows]))


def escape_markdown(text: str) -> str:
    """On one line. An underscore inside a word is no markup, and stays as it is."""
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def to_latex(table: pd.DataFrame, bold: pd.DataFrame | None = None) -> str:
    """A `tabular` with the rules of the booktabs package."""

    def line(cells: Iterable[str]) -> str:
        return " & ".join(cells) + r" \\"

    right, spans = numeric_columns(table), groups(table)
    columns = "".join("r" if n in right else "l" for n in range(table.shape[1]))
    head = [line(escape_latex(heading(name)) for name in table.columns)]
    if spans:
        ends = itertools.accumulate(span for _, span in spans)
        rules = (rf"\cmidrule(lr){{{end - n + 1}-{end}}}" for (name, n), end in zip(spans, ends, strict=True) if name)
        head[:0] = line(rf"\multicolumn{{{n}}}{{c}}{{{escape_latex(name)}}}" for name, n in spans), " ".join(rules)
    rows = map(line, marked_rows(table, bold, escape_latex, r"\textbf{{{}}}".format))
    lines = rf"\begin{{tabular}}{{{columns}}}", r"\toprule", *head, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"
    return "\n".join(lines) + "\n"


def escape_latex(text: str) -> str:
    return re.sub(r"^-(?=\d)", "$-$", " ".join(text.split()).translate(str.maketrans(LATEX)))

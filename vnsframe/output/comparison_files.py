"""Which files of a folder are a comparison's."""

import base64
from pathlib import Path

JOURNAL_FILE = "journal.jsonl"
TABLES = ("runs.csv", "tables.md", "tables.tex")
TUNED = BEST_RECIPE, TRIALS = "best.yaml", "trials.csv"
PAGE = "report.html"
SIGNATURE = b"nor compiling is timed. Made by vnsframe"
"""From the foot of the page, as every release has written it."""
TUNED_SIGNATURE = "# Found by vnsframe tune"


def saved_comparison(folder: Path, tuning: bool = False) -> set[str]:
    """The files of an earlier comparison, with the pictures that its page embeds. Only a tuning replaces a tuning's."""
    page = (folder / PAGE).read_bytes() if (folder / PAGE).is_file() else b""
    if SIGNATURE in page:
        pictures = (file for file in folder.glob("*.png") if file.is_file() and 0 < file.stat().st_size < len(page))
        names = [*TABLES, PAGE, *(file.name for file in pictures if base64.b64encode(file.read_bytes()) in page)]
    elif (folder / JOURNAL_FILE).exists():
        names = [*TABLES] if (folder / "result.json").exists() else [*TABLES, PAGE]
    else:
        names = []
    if tuning and (best := folder / BEST_RECIPE).is_file() and best.read_bytes().startswith(TUNED_SIGNATURE.encode()):
        names += TUNED
    return {name for name in names if (folder / name).is_file()}

"""Putting measured figures on the pages of the manual."""

import platform
import re
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def processor():
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return found[1] if found else platform.processor()


def fill(path, blocks):
    """Replace what stands between each `<!-- name -->` and the next `<!-- end -->`."""
    page = path.read_text(encoding="utf-8")
    for name, text in blocks.items():
        before, mark, rest = page.partition(f"<!-- {name} -->\n")
        page = f"{before}{mark}\n{text}\n{rest[rest.index('<!-- end -->') :]}"
    path.write_text(page, encoding="utf-8")

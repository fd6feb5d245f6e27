"""Put real output and a picture on the manual: `python -m tests.cluster.report.manual`. It needs Chromium."""

import contextlib
import io
import os
import re
import shlex
import subprocess
import tempfile
from pathlib import Path
from unittest import mock

from tests.pages import DOCS, fill
from vnsframe.cli import main

PAGES = DOCS / "clustering-a-file.md", DOCS / "notebooks.md", DOCS / "facility-siting.md"
QUIET = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"


class Screen(io.StringIO):
    def isatty(self):
        return True


def printed(page):
    """What the blocks above the page's output print, in the current folder."""
    above = page.read_text(encoding="utf-8").partition("<!-- printed -->")[0]
    with contextlib.redirect_stdout(Screen()) as stream, mock.patch.dict(os.environ, COLUMNS="110"):
        exec(re.search(r"```python\n(.*?)```", above, re.S)[1], {})
        for line in re.findall(r"^\$ vnsframe (.*)", above, re.M):
            with contextlib.suppress(SystemExit):
                main(shlex.split(line))
    return stream.getvalue()


def photograph(page, picture, height=1480):
    flags = [*QUIET.split(), "disable-sync", "hide-scrollbars", f"user-data-dir={Path('profile').absolute()}"]
    flags += [f"window-size=1040,{height}", f"screenshot={picture}"]
    flags += ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    subprocess.run(["chromium", *(f"--{flag}" for flag in flags), page.absolute().as_uri()], check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for page in PAGES:
            fill(page, {"printed": f"```text\n{printed(page)}```\n"})
        photograph(Path("result/report.html"), DOCS / "images/report.png")
        photograph(Path("depots/report.html"), DOCS / "images/siting-report.png", 1800)

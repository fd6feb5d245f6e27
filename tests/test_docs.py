"""The manual's snippets and the examples run as written."""

import re
import runpy
import shlex
import sys
from pathlib import Path

import pytest

from vnsframe.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```$", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_the_snippets_of_a_page_run_in_an_empty_folder(page, tmp_path, monkeypatch, capsys):
    """A block that opens with a file's name is that file; other `python` and `console` blocks are run."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("vnsframe.cli.experiment_options.usable_cores", lambda: 1)  # Workers are slow to start.
    namespace = {"__name__": "__main__"}
    for language, text in blocks(page):
        if named := re.match(r"# (\S+\.\w+)\n", text):
            Path(named[1]).write_text(text, encoding="utf-8")
            sys.path_importer_cache.pop(str(tmp_path), None)
        elif language == "python":
            exec(text, namespace)
        elif language == "console":
            for line in re.findall(r"^\$ vnsframe (.*)", text, re.M):
                with pytest.raises(SystemExit) as ending:
                    main(shlex.split(line))
                assert ending.value.code == 0, (line, capsys.readouterr().err)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_tutorials_searcher_is_the_example_and_is_short():
    example = (ROOT / "examples/drop_add.py").read_text(encoding="utf-8")
    assert ("python", example) in blocks(ROOT / "docs/plugins.md")
    assert len(example.splitlines()) < 30


def test_the_words_example_puts_each_word_in_one_cluster(capsys):
    words = runpy.run_path(str(ROOT / "examples/cluster_words.py"))["words"]
    assert sorted(word for word in capsys.readouterr().out.split() if ":" not in word) == sorted(words)

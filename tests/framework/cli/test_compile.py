from vnsframe.registry import registry

ENTRIES = registry.entry_points(group="vnsframe")


def test_compile_runs_each_plugins_warm_ups(vnsframe, tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "entry_points", lambda group: [e for e in ENTRIES if e.name == "vnsframe"])
    (tmp_path / "mine.py").write_text(
        "from pathlib import Path\nfrom vnsframe import hookimpl\n"
        "def my_search():\n    Path('warm').touch()\n"
        "@hookimpl\ndef vnsframe_warm_ups():\n    return [my_search]\n"
    )
    assert vnsframe("compile --plugin mine.py").out.startswith("mine.py: my search, ")
    assert (tmp_path / "warm").exists()

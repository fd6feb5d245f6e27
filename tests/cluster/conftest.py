import json

import pytest

from vnsframe.cli import main


class Shell:
    """Runs `vnsframe` in this process. Arguments are split at spaces."""

    def __init__(self, capsys):
        self.capsys = capsys

    def __call__(self, line, status=0):
        with pytest.raises(SystemExit) as ending:
            main(line.split())
        captured = self.capsys.readouterr()
        assert ending.value.code == status, captured.err
        return captured

    def json(self, line):
        return json.loads(self(f"{line} --json").out)

    def error(self, line):
        return self(line, status=1).err


@pytest.fixture
def vnsframe(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Shell(capsys)

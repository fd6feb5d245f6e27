import json
import signal

import pytest
from hypothesis import HealthCheck, Phase, settings

from vnsframe.cli import main

settings.register_profile(
    "quick", max_examples=25, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=400)
settings.register_profile("unshrunk", settings.get_profile("quick"), phases=[Phase.generate])
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_is_heard():
    """A shell starts a background job with SIGINT ignored, which the tests' own processes would inherit."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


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

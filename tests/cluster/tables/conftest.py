import pytest

from vnsframe_cluster.tables import TableOptions, load


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(write):
    def read(content, metric="euclidean", name="data.csv", **options):
        return load(write(content, name), TableOptions(**options), metric)

    return read

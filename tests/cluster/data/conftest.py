import pytest

from vnsframe_cluster.data import TableOptions, load
from vnsframe_cluster.metrics.lookup import as_metric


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
        return load(write(content, name), TableOptions(**options), as_metric(metric))

    return read

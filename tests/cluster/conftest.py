import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def customers(tmp_path):
    """Three groups of 10, 30 and 20 rows, one after another, in unlike units."""
    rng, group = np.random.default_rng(0), np.repeat([0, 1, 2], [10, 30, 20])
    frame = pd.DataFrame(
        {
            "id": [f"{number:04}" for number in range(60)],
            "age": (np.array([20, 45, 70])[group] + rng.normal(size=60)).round(1),
            "spend": (np.array([9000, 50_000, 20_000])[group] + rng.normal(0, 900, 60)).round(),
            "plan": np.array(["basic", "gold", "basic"])[group],
        }
    )
    frame.to_csv(tmp_path / "customers.csv", index=False)
    return frame

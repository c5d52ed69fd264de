import numpy as np
import pytest

from regress_gui.core.data.sorting import compute_sort_order

GENERATORS = {
    "normal": lambda random, n: random.normal(size=n),
    "every magnitude": lambda random, n: (
        random.normal(size=n) * 10.0 ** random.integers(-320, 300, n)
    ),
    "few values": lambda random, n: random.integers(-2, 3, n) * random.choice([-1.0, 1.0], n),
    "last bits": lambda random, n: np.append(1 + random.integers(0, 99, n) * 2.0**-52, -1e300),
    "not finite": lambda random, n: random.choice([np.nan, -np.nan, np.inf, -np.inf, 1.0, 2], n),
    "descending": lambda _, n: -np.arange(n, dtype=float),
}


@pytest.mark.parametrize("n", [0, 1, 2, 17, 40_000])
@pytest.mark.parametrize("name", GENERATORS)
def test_order_equals_numpy_stable_sort(name, n):
    random = np.random.default_rng(1)
    values = GENERATORS[name](random, n)
    tie_breaks = random.integers(0, 5, len(values)).astype(float)
    assert np.array_equal(compute_sort_order(values), values.argsort(kind="stable"))
    assert np.array_equal(
        compute_sort_order(values, tie_breaks.take), np.lexsort((tie_breaks, values))
    )

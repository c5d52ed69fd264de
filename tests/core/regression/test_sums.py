from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from regress_gui.core.data.block import BLOCK_ROWS
from regress_gui.core.regression.sums import compute_exact_sums
from tests.documents import analyze_first_fit, fit_rational_line, make_document

ANY_FLOAT = st.floats(allow_nan=False, allow_infinity=False)
WIDE = st.builds(
    lambda m, e: m * 10.0**e, st.floats(1, 10) | st.floats(-10, -1), st.integers(-100, 99)
)
UNIX = st.floats(1.7e9, 1.7e9 + 1e4)


def compute_rational_sums(x, y, degree, weights):
    rows = [
        [Fraction(a) ** k for k in range(degree + 1)] + [Fraction(b)]
        for a, b in zip(x, y, strict=True)
    ]
    z = np.array(rows, object)
    return ((z.T * [Fraction(w) for w in weights]) @ z).tolist()


@given(st.lists(st.tuples(ANY_FLOAT, ANY_FLOAT), min_size=1, max_size=8), st.sampled_from([1, 30]))
def test_sums_are_exact_for_every_float(points, copies):
    x, y = np.array(points * copies).T
    assert compute_exact_sums([x], y).to_fractions().tolist() == compute_rational_sums(
        x, y, 1, [1] * len(x)
    )


@pytest.mark.parametrize("n", [5, 200])
@pytest.mark.parametrize("degree", [1, 2, 5])
def test_powers_and_weights_are_exact(n, degree):
    rng = np.random.default_rng(n + degree)
    x, y, weights = rng.normal(size=n) * 1e3, rng.standard_cauchy(n), rng.lognormal(0, 5, n)
    x[0] = 0
    actual = compute_exact_sums([x], y, degree, weights).to_fractions().tolist()
    assert actual == compute_rational_sums(x, y, degree, weights)


def test_full_blocks_of_largest_digits_do_not_overflow():
    value, n = 2.0**53 - 1, 2 * BLOCK_ROWS + 1
    x = np.full(n, value)
    sums = compute_exact_sums([x], -x, 2, x).to_fractions()
    assert (sums[2, 2], sums[2, 3]) == (n * int(value) ** 5, -n * int(value) ** 4)


@pytest.mark.parametrize(("xs", "ys"), [(UNIX, st.floats(-1e3, 1e3)), (WIDE, WIDE), (UNIX, UNIX)])
@given(data=st.data())
def test_line_has_bits_of_rational_arithmetic_in_any_order(xs, ys, data):
    points = data.draw(st.lists(st.tuples(xs, ys), min_size=2, max_size=40))
    x = [x for x, _ in points]
    assume(max(x) - min(x) > 1e-13 * max(map(abs, x)))
    for order in (points, data.draw(st.permutations(points))):
        x, y = np.array(order).T
        fit = analyze_first_fit(make_document({"x": x, "y": y})).fit
        assert (fit.slope, fit.intercept) == fit_rational_line(points)

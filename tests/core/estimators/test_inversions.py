import numpy as np
import pytest
from scipy import stats

from regress_gui.core.estimators.inversions import count_inversions, iterate_inversions


def generate_permutation(n, noise):
    return (
        (np.arange(n) + np.random.default_rng(n).standard_t(2, n) * noise)
        .argsort()
        .astype(np.int32)
    )


def list_sorted_pairs(permutation, fraction, seed=0):
    batches = iterate_inversions(permutation, fraction, np.random.default_rng(seed))
    return sorted(tuple(sorted(pair)) for batch in batches for pair in np.transpose(batch).tolist())


@pytest.mark.parametrize("noise", [0, 2, 1e6])
@pytest.mark.parametrize("n", [2, 15, 16, 17, 100, 513])
def test_inversions_equal_those_of_all_pairs(n, noise):
    permutation = generate_permutation(n, noise)
    expected = list(map(tuple, np.argwhere(np.triu(permutation[:, None] > permutation)).tolist()))
    assert count_inversions(permutation, lambda: None) == len(expected)
    assert list_sorted_pairs(permutation, 1) == expected


def test_count_of_a_long_permutation_matches_kendalls_tau():
    n = 300_001
    permutation = generate_permutation(n, 1e5)
    tau = stats.kendalltau(np.arange(n), permutation).statistic
    assert count_inversions(permutation, lambda: None) == round((1 - tau) * n * (n - 1) / 4)


def test_every_inversion_is_sampled_equally_often():
    permutation = generate_permutation(30, 5)
    pairs = [pair for seed in range(1_000) for pair in list_sorted_pairs(permutation, 0.2, seed)]
    distinct_pairs, counts = np.unique(pairs, axis=0, return_counts=True)
    assert len(distinct_pairs) == count_inversions(permutation, lambda: None)
    assert np.abs(counts - 200).max() < 4.5 * 200**0.5

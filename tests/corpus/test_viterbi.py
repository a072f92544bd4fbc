from itertools import pairwise, product

import numpy as np
import pytest

from kouji.corpus.viterbi import best_path


@pytest.mark.parametrize("seed", range(20))
def test_equals_brute_force(seed):
    random = np.random.default_rng(seed)
    scores = random.normal(size=(7, 5)).astype(np.float32)
    optional = np.array([False, seed % 2, False, seed % 3, False], bool)

    def total(path):
        if path[-1] != 4 or any(b - a == 2 and not optional[a + 1] for a, b in pairwise(path)):
            return -np.inf
        return scores[range(7), path].sum() - 0.5 * optional[np.unique(path)].sum()

    paths = [np.cumsum([0, *steps]) for steps in product(range(3), repeat=6)]
    np.testing.assert_array_equal(best_path(scores, optional, 0.5), max(paths, key=total))

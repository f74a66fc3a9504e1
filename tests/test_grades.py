import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import unit

from logo_embed.grades import Grader


@given(st.lists(st.integers(1, 4), min_size=1, max_size=6), st.integers(0, 99))
def test_a_brands_similarity_is_that_of_its_nearest_reference(counts, seed):
    rng = np.random.default_rng(seed)
    brands = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    references, features = unit(rng.normal(size=(len(brands), 5))), unit(rng.normal(size=(3, 5)))

    found = Grader(references=references, brands=brands).resemble(features)

    for row, brand in np.ndindex(3, len(counts)):
        wanted = max(features[row] @ each for each in references[brands == brand])
        assert found[row, brand] == pytest.approx(wanted, abs=1e-6)


def test_one_long_list_of_references_costs_only_its_own_memory():
    rng, brands = np.random.default_rng(0), np.r_[np.arange(300), np.zeros(1699, int)]
    grader = Grader(references=unit(rng.normal(size=(len(brands), 8))), brands=brands)
    features = unit(rng.normal(size=(100, 8)))

    tracemalloc.start()
    grader.resemble(features)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert peak < 5 * len(features) * len(brands) * features.itemsize
